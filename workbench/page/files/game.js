// The open game: its files, and what Python makes of them with their unsaved edits.

import { batch, computed, effect, signal } from "@preact/signals";
import { ask } from "../shell/engine.js";
import { view } from "../shell/view.js";
import { disk, drafts, edit, inTurn, isOnDisk, read, recall, write } from "./drafts.js";
import { isBundled, shipsWith, stemOf, suffixOf } from "./keys.js";
import { folder } from "./memory.js";

export { folder };

const POLL = 800; // milliseconds between looks at the folder
const NO_FILES = { own: [], beside: [], missing: [] };

/** The key of the open game's main file, and of the file in the editor. */
export const game = signal(null);
export const shown = signal(null);
export const listing = signal({ own: [], games: [], examples: [], first: null, stamp: "" });
/** The open game's forms, from the last text that loaded. */
export const outline = signal(null);
/** Why the text does not load, if it does not. */
export const faults = signal([]);
/** The `source` of which `faults` and `outline` tell. */
export const judged = signal(null);
/** The game's `own` files, others `beside` it that it uses or could, and those that are `missing`. */
export const files = signal(NO_FILES);
/** The place that the editor has yet to show. */
export const wanted = signal(null);

/** A bundled file can be tried out only in its own game, since a variant gets it as it ships. */
export const isEditable = (key) => !isBundled(key) || shipsWith(key, game.value);
export const gameFiles = computed(() =>
  [...files.value.own, ...files.value.beside].map((key) => ({ key, isEditable: isEditable(key) })),
);
export const ownGames = computed(() => {
  const unsaved = Object.keys(drafts.value).filter((key) => drafts.value[key].isGame);
  return [...new Set([...listing.value.own, ...unsaved, game.value])].filter((key) => key && !isBundled(key));
});

const sourceText = computed(() => {
  const counted = Object.keys(drafts.value).filter(isEditable).sort();
  const texts = Object.fromEntries(counted.map((key) => [key, drafts.value[key].text]));
  return JSON.stringify({ game: game.value, drafts: texts, stamp: listing.value.stamp });
});
/** Part of every question about the game. It changes when any file or draft does. */
export const source = computed(() => JSON.parse(sourceText.value));

export function open(key) {
  batch(() => {
    if (key !== game.value) {
      [outline.value, faults.value, wanted.value] = [null, [], null];
      files.value = { ...NO_FILES, own: [key] };
    }
    game.value = key;
    show(key);
  });
  const address = new URL(location);
  address.searchParams.set("game", key);
  history.replaceState(history.state, "", address);
}

export function show(key) {
  shown.value = key;
  inTurn(() => read(key));
}

/** Show a place in the editor: `file`, `line` and `column`. */
export function goTo(place) {
  const file = place.file ?? game.value;
  batch(() => {
    if (!document.getElementById("source")?.offsetParent) view.value = "edit";
    if (file !== shown.value) show(file);
    wanted.value = { ...place, file };
  });
}

/** Puts texts in as unsaved drafts, in place of any of the same keys, and opens a game. */
export function propose(texts, gameKey) {
  batch(() => {
    for (const [key, text] of Object.entries(texts)) edit(key, text, key === gameKey ? { isGame: true } : {});
    if (gameKey) open(gameKey);
  });
}

/**
 * Writes all of the files or none, and never over a newer one. A version of null makes a new file.
 * The reply has `problems`, or the new `versions`.
 */
export const saveFiles = (texts, versions) => inTurn(() => write(texts, versions).finally(look));

/** The edited files that Save would write. */
export const edited = computed(() => {
  const keys = new Set([...gameFiles.value.map((one) => one.key), shown.value]);
  return [...keys].filter((key) => key in drafts.value && isEditable(key));
});

export const saveEdits = () =>
  inTurn(async () => {
    const keys = edited.value.filter((key) => !isBundled(key));
    const texts = Object.fromEntries(keys.map((key) => [key, drafts.value[key].text]));
    const reply = keys.length ? await write(texts, {}, { areDrafts: true }) : {};
    await (reply.problems ? Promise.all(keys.map(read)) : look());
    return reply;
  });

/** A key like this one that no game and no draft has. */
export function unusedKey(key) {
  const used = [...ownGames.value, ...Object.keys(drafts.value), ...Object.keys(disk.value).filter(isOnDisk)];
  const stems = new Set(used.filter((one) => !isBundled(one)).map((one) => stemOf(one).toLowerCase()));
  let stem = stemOf(key);
  for (let count = 2; stems.has(stem.toLowerCase()); count++) stem = `${stemOf(key)}-${count}`;
  return key.replace(/[^/]*$/, () => stem + suffixOf(key));
}

/** Follow what other programs did to the folder. */
async function look() {
  const before = listing.value;
  const failed = disk.value[shown.value]?.problems;
  const found = await ask("files/list", { stamp: failed ? "" : before.stamp });
  if (!found.own) return;
  const [key, was] = [game.value, disk.value[game.value]];
  const watched = new Set([key, shown.value, ...edited.value]);
  await Promise.all([...watched].map(read));
  if (was?.version && !isOnDisk(key)) await follow(was, found.own.filter((one) => !before.own.includes(one)));
  listing.value = found;
}

/** The open game's file is gone. Unless it was only renamed, its text stays as an unsaved edit. */
async function follow({ key, text, version }, arrivals) {
  await Promise.all(arrivals.map(read));
  const renamed = arrivals.find((one) => disk.value[one].version === version);
  if (renamed && !(key in drafts.value)) return game.value === key && open(renamed);
  if (!(key in drafts.value)) edit(key, text, { isGame: true, rescued: text });
}

async function judge(asked, cancel) {
  const reply = await ask("outline/rules", asked, cancel);
  if (!reply) return;
  batch(() => {
    faults.value = reply.problems ?? [];
    judged.value = asked;
    if (!reply.problems) outline.value = reply;
  });
  const found = await ask("files/game", asked, cancel);
  if (!found?.own) return;
  // A fault hides the files that are named after it.
  const kept = reply.problems ? files.value : NO_FILES;
  const own = [...new Set([...kept.own, ...found.own])].filter((key) => !found.missing.includes(key));
  files.value = { ...found, own, beside: reply.problems ? kept.beside.filter((k) => !own.includes(k)) : found.beside };
}

export async function start() {
  const found = await ask("files/list");
  if (!found.own) return setTimeout(start, POLL);
  [folder.value, listing.value] = [found.folder, found];
  recall();
  const asked = new URLSearchParams(location.search).get("game");
  open([...ownGames.value, ...found.games, ...found.examples].includes(asked) ? asked : found.first);
  effect(() => {
    const controller = new AbortController();
    judge(source.value, controller.signal);
    return () => controller.abort();
  });
  addEventListener("storage", recall);
  addEventListener("pageshow", recall);
  addEventListener("focus", recall);
  const poll = () => inTurn(() => document.hidden || look()).finally(() => setTimeout(poll, POLL));
  setTimeout(poll, POLL);
}
