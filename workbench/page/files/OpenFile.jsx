// Bring files in from the user's computer. One that is here already is replaced only as an edit.

import { useRef } from "preact/hooks";
import { ask } from "../shell/engine.js";
import { Problems } from "../shell/Problems.jsx";
import { Dialog, dialog } from "./Dialog.jsx";
import { disk, drafts, edit, inTurn, read } from "./drafts.js";
import { game, goTo, open, saveFiles, source } from "./game.js";
import { base64Of } from "./transfer.js";

const MOST_BYTES = 5_000_000;

const refusal = (message) => ({ problems: [{ message }] });

async function unpack(chosen) {
  if (chosen.reduce((sum, file) => sum + file.size, 0) > MOST_BYTES) return refusal("That is more than 5 MB.");
  const entries = await Promise.all(chosen.map(async (file) => [file.name, await base64Of(file)])).catch(() => null);
  if (!entries) return refusal("The browser could not read that file.");
  return ask("files/unpack", { ...source.value, uploads: Object.fromEntries(entries) });
}

async function take({ texts, fresh, game: main }) {
  const pick = (isFresh) => Object.entries(texts).filter(([key]) => fresh.includes(key) === isFresh);
  if (fresh.length) {
    const reply = await saveFiles(Object.fromEntries(pick(true)), Object.fromEntries(fresh.map((key) => [key, null])));
    if (reply.problems) return reply;
  }
  for (const [key, text] of pick(false)) {
    await inTurn(() => read(key));
    edit(key, text, { base: disk.value[key].version ?? null, isGame: key === main });
  }
  if (main) open(main);
  return { afterwards: () => main || goTo({ file: Object.keys(texts)[0], line: 1, column: 1 }) };
}

async function bring(chosen) {
  let reply = await unpack(chosen);
  if (!reply.problems) {
    const isEdited = (key) => key in drafts.value && drafts.value[key].text !== reply.texts[key];
    const found = { ...reply, fresh: reply.fresh.filter((key) => !(key in drafts.value)) };
    const clashes = Object.keys(found.texts).filter((key) => found.differing.includes(key) || isEdited(key));
    if (clashes.length) {
      const about = `You have another ${clashes.join(", ")}. The opened text takes its place in the editor,
        over any unsaved edits. What is saved stays until you press Save.`;
      dialog.value = <Dialog key="clash" title="Replace?" about={about} verb="Replace" onSubmit={() => take(found)} />;
      return;
    }
    reply = await take(found);
  }
  dialog.value = reply.problems && (
    <Dialog key="refused" title="That was not opened" verb="OK" onSubmit={() => {}}>
      <Problems problems={reply.problems} />
    </Dialog>
  );
  reply.afterwards?.();
}

export function OpenFile(props) {
  const input = useRef();

  function chosen({ target }) {
    if (target.files.length) bring([...target.files]);
    target.value = "";
  }

  return (
    <>
      <button type="button" disabled={!game.value} onClick={() => input.current.click()} {...props}>Open file</button>
      <input ref={input} type="file" hidden multiple accept=".yaml,.yml,.csv,.tsv,.md,.json,.zip" onChange={chosen} />
    </>
  );
}
