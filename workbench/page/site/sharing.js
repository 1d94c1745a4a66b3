// What a link takes from the page, and what it puts there.

import { edit, read, write } from "../files/drafts.js";
import { game, outline, source } from "../files/game.js";
import { isBundled } from "../files/keys.js";
import { memory } from "../files/memory.js";
import { askQuestion, sharedQuestion } from "../odds/question.js";
import { ask } from "../shell/engine.js";
import { view } from "../shell/view.js";
import { fragmentOf } from "./links.js";
import { stalled } from "./remote.js";

/** Only what the site lacks of the open game, and of the visitor's characters only those asked about. */
export async function makeLink(shelf) {
  const question = sharedQuestion();
  const characters = Object.values(outline.value?.characters ?? {}).flat();
  const isWanted = (key) => !characters.includes(key) || JSON.stringify(question?.inputs ?? "").includes(key);
  const { own = [game.value], beside = [] } = await ask("files/game", source.value);
  const keys = [...own, ...beside].filter(isWanted);
  const { files } = await shelf.read();
  const shared = { game: game.value, saved: {}, drafts: {}, question, view: view.value };
  for (const key of keys) {
    if (key in files) shared.saved[key] = (await ask("files/read", { key })).text;
    if (key in source.value.drafts) shared.drafts[key] = source.value.drafts[key];
  }
  const address = location.origin + location.pathname + (await fragmentOf(shared));
  return { address, keys: Object.keys({ ...shared.saved, ...shared.drafts }) };
}

/**
 * A link has a folder of its own. It is filled once, before any game is opened, and keeps what the
 * visitor then does there. Tells if it was filled just now.
 */
export async function fillFolder(shared) {
  if (memory.get("link")) return false;
  // An edit must know which version of its file it started from.
  await Promise.all(Object.keys({ ...shared.saved, ...shared.drafts }).map(read));
  if (stalled.value) return false;
  const saved = Object.fromEntries(Object.entries(shared.saved).filter(([key]) => !isBundled(key)));
  const isUnsaved = Object.keys(saved).length && (await write(saved)).problems;
  for (const [key, text] of Object.entries({ ...(isUnsaved && saved), ...shared.drafts })) {
    edit(key, text, { isGame: key === shared.game });
  }
  if (shared.question.rule) askQuestion(shared.game, shared.question);
  memory.set("link", true);
  return true;
}
