// What the buttons do to files. Nothing is lost without a question.

import { batch } from "@preact/signals";
import { askedRule, handOver } from "../odds/question.js";
import { ask } from "../shell/engine.js";
import { Dialog, Naming, dialog } from "./Dialog.jsx";
import { discard, isOnDisk, textOf } from "./drafts.js";
import { edited, game, goTo, listing, open, propose, saveFiles, show, source, unusedKey } from "./game.js";
import { folderOf, isBundled, nameOf, stemOf, suffixOf } from "./keys.js";

const mine = (key) => stemOf(unusedKey(`my-${stemOf(key).replace(/^my-/, "")}${suffixOf(key)}`));

export function makeHouseRule() {
  const rule = askedRule.value?.name;
  const ignored = isBundled(game.value) && edited.value.length ? " It starts without your edits." : "";
  const about = `A house rule says only what differs from ${nameOf(game.value)}${
    rule ? `, starting with the rule ${rule}` : ""
  }. Nothing is written until you save.${ignored}`;

  async function use(name) {
    const reply = await ask("files/variant", { ...source.value, name, rule });
    if (reply.problems) return reply;
    handOver(name);
    propose({ [name]: reply.text }, name);
    const lines = reply.text.trimEnd().split("\n");
    const last = lines.findLastIndex((line) => !line.trim().startsWith("#"));
    return { afterwards: () => goTo({ file: name, line: last + 1, column: lines[last].length + 1 }) };
  }

  const name = isBundled(game.value) ? mine(game.value) : stemOf(unusedKey(`${stemOf(game.value)}-house-rule.yaml`));
  dialog.value = <Naming title="Make a house rule" about={about} verb="Start" name={name} use={use} />;
}

/** Writes a new game's `texts`, and opens it, with the file `shown` in the editor. */
export async function saveNewGame({ key, texts, shown = key, problems }, replaced = []) {
  if (problems) return { problems };
  const reply = await saveFiles(texts, Object.fromEntries(Object.keys(texts).map((one) => [one, null])));
  if (reply.problems) return reply;
  if (replaced.length) handOver(key);
  batch(() => {
    open(key);
    if (shown !== key) show(shown);
    replaced.forEach(discard);
  });
}

export function copyBundledGame() {
  const about = "A bundled game is never changed. The copy is yours, with all of its parts and characters.";
  const use = async (name) =>
    saveNewGame(await ask("files/copy", { ...source.value, name }), edited.value.filter(isBundled));
  dialog.value = <Naming title="Save a copy" about={about} verb="Save" name={mine(game.value)} use={use} />;
}

export function copyFile(key) {
  if (isBundled(key)) return copyBundledGame();

  async function use(name) {
    const texts = { [name]: textOf(key) };
    if (key === game.value) return saveNewGame({ key: name, texts }, [key]);
    const reply = await saveFiles(texts, { [name]: null });
    if (!reply.problems) discard(key);
    return reply;
  }

  const where = { name: mine(key), within: folderOf(key), suffix: suffixOf(key) };
  dialog.value = <Naming title="Save a copy" about="The other file stays as it is." verb="Save" use={use} {...where} />;
}

export function takeNewer(key) {
  const about = `Your unsaved edits of ${nameOf(key)} will be dropped.`;
  dialog.value = <Dialog title="Load the newer file?" about={about} verb="Drop my edits" onSubmit={() => discard(key)} />;
}

/** Undo brings back what was reverted, but a file that is saved nowhere is gone for good. */
export function revert(file) {
  if (isOnDisk(file)) return discard(file);
  // A new house rule and the characters in its folder are no use apart, so they go together.
  const isPart = (one) => !isOnDisk(game.value) && one.startsWith(`${stemOf(game.value)}/`) && !isOnDisk(one);
  const key = isPart(file) ? game.value : file;
  const parts = key === game.value ? edited.value.filter(isPart) : [];

  function drop() {
    batch(() => {
      const { own, games, first } = listing.value;
      if (key !== game.value) show(game.value);
      else open(isBundled(first) ? first : (own.find((one) => one !== key) ?? games[0]));
      [key, ...parts].forEach(discard);
    });
  }

  dialog.value = <Dialog title={`Discard ${key}?`} about="It is not saved anywhere." verb="Discard" onSubmit={drop} />;
}
