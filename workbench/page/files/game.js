// The open game: its unsaved edits, and what Python makes of them.

import { computed, effect, signal } from "@preact/signals";
import { ask } from "../shell/engine.js";

/** The key of the open game's main file. */
export const game = signal(null);
export const folder = signal("");
export const drafts = signal({});
const stamp = signal("");

/** Part of every question about the game. It changes when any file or draft does. */
export const source = computed(() => ({ game: game.value, drafts: drafts.value, stamp: stamp.value }));
/** The open game's forms, from the last text that loaded. */
export const outline = signal(null);
/** Why the text does not load, if it does not. */
export const faults = signal([]);

/** Show a place in the editor: `file`, `line` and `column`. */
export function goTo(place) {}

export async function start() {
  const listing = await ask("files/list");
  folder.value = listing.folder;
  game.value = listing.first;
  effect(() => {
    const controller = new AbortController();
    ask("outline/rules", source.value, controller.signal).then((reply) => {
      if (!reply) return;
      faults.value = reply.problems ?? [];
      if (!reply.problems) outline.value = reply;
    });
    return () => controller.abort();
  });
}
