// Files as they are on disk, and the unsaved edits of them. All tabs share one draft of each file.

import { batch, signal } from "@preact/signals";
import { ask } from "../shell/engine.js";
import { memory } from "./memory.js";

/** By key, as last read: `text` and `version`, which is null with no such file, or else `problems`. */
export const disk = signal({});
/** By key: `text`, the `base` version that it started from, and whether it `isGame`. */
export const drafts = signal({});

export const textOf = (key) => drafts.value[key]?.text ?? disk.value[key]?.text;
export const isOnDisk = (key) => !!disk.value[key]?.version;
export const isOvertaken = (key) =>
  key in drafts.value && isOnDisk(key) && drafts.value[key].base !== disk.value[key].version;

function put(files, key, value) {
  const { [key]: _, ...others } = files.value;
  files.value = value ? { ...files.value, [key]: value } : others;
}

function keep(key, draft) {
  memory.set(`draft:${key}`, draft);
  put(drafts, key, draft);
}

export function edit(key, text, about = {}) {
  const draft = { base: disk.value[key]?.version ?? null, ...drafts.value[key], ...about, text };
  keep(key, isOnDisk(key) && text === disk.value[key].text ? null : draft);
}

export function discard(key) {
  batch(() => {
    keep(key, null);
    if (!isOnDisk(key)) put(disk, key, null);
  });
}

/** Take in the drafts of an earlier visit, or of another tab. */
export function recall() {
  const found = memory.names("draft:").sort().map((key) => [key, memory.get(`draft:${key}`)]);
  drafts.value = Object.fromEntries(found.filter(([, draft]) => typeof draft?.text === "string"));
}

let last = Promise.resolve();

/** Reads and saves take turns, so that neither acts on what the other has outdated. */
export function inTurn(work) {
  const turn = last.then(work);
  last = turn.catch(() => {});
  return turn;
}

export async function read(key) {
  const file = await ask("files/read", { key });
  batch(() => {
    put(disk, key, file.problems ? { ...disk.value[key], ...file } : file);
    // A text that was only `rescued` when its file vanished gives way when that comes back.
    const draft = drafts.value[key];
    if (file.version && draft && [file.text, draft.rescued].includes(draft.text)) keep(key, null);
  });
}

/** An overtaken draft keeps its older version, so that Python refuses to save it. */
const versionOf = (key) => {
  if (disk.value[key]?.version === null) return null;
  return key in drafts.value ? drafts.value[key].base : (disk.value[key]?.version ?? null);
};

/** With `areDrafts`, whatever is typed during the save stays, as an edit of the saved text. */
export async function write(texts, versions = {}, { areDrafts = false } = {}) {
  const known = Object.fromEntries(Object.keys(texts).map((key) => [key, versionOf(key)]));
  const reply = await ask("files/save", { texts, versions: { ...known, ...versions } });
  batch(() => {
    for (const [key, version] of Object.entries(reply.versions ?? {})) {
      const typed = areDrafts ? textOf(key) : drafts.value[key]?.text;
      put(disk, key, { key, text: texts[key], version });
      if (typed !== undefined) edit(key, typed, areDrafts ? { base: version } : {});
    }
  });
  return reply;
}
