// Which of the game's files is in the editor, and whether it is saved.

import { useEffect, useState } from "preact/hooks";
import { copyBundledGame, copyFile, revert, takeNewer } from "../files/actions.jsx";
import { dialog } from "../files/Dialog.jsx";
import { disk, drafts, isOnDisk, isOvertaken } from "../files/drafts.js";
import { edited, files, game, isEditable, outline, saveEdits, show, shown } from "../files/game.js";
import { isBundled, nameOf, suffixOf } from "../files/keys.js";
import { Problems } from "../shell/Problems.jsx";
import { isSite } from "../site/site.js";

const fileName = (key) => nameOf(key) + (nameOf(key).toLowerCase().endsWith(suffixOf(key)) ? "" : ".yaml");

function standing(key) {
  if (!isEditable(key)) return "Bundled, read-only";
  if (edited.value.length > 1) return `${edited.value.length} files not saved`;
  if (edited.value.length) return "Not saved";
  return isBundled(key) ? "Bundled" : isOnDisk(key) ? "Saved" : "";
}

function FileMenu() {
  const { own, beside } = files.value;
  const loose = Object.keys(drafts.value).filter((key) => !isBundled(key) && !drafts.value[key].isGame);
  const others = [...new Set([...beside, ...loose, shown.value])].filter((key) => !own.includes(key));
  if (own.length + others.length < 2) return <h2 id="file">{fileName(shown.value)}</h2>;
  const option = (key) => <option key={key} value={key}>{fileName(key) + (key in drafts.value ? " •" : "")}</option>;
  return (
    <select id="file" aria-label="File" value={shown.value} onChange={(event) => show(event.target.value)}>
      <optgroup label="This game">{own.map(option)}</optgroup>
      {others.length > 0 && <optgroup label="Other files">{others.map(option)}</optgroup>}
    </select>
  );
}

function Conflict({ file }) {
  return (
    <div class="banner conflict" role="alert">
      <p>{isSite ? "The site has a newer" : "Another program has changed"} {fileName(file)}, and you have unsaved edits of it here.</p>
      <button onClick={() => takeNewer(file)}>Load the newer file</button>
      <button onClick={() => copyFile(file)}>Save mine as a copy</button>
    </div>
  );
}

export function FileBar() {
  const key = shown.value;
  const title = isSite && outline.value?.title;
  const isEdited = edited.value.length > 0;
  const needsCopy = edited.value.some(isBundled) || (isBundled(game.value) && !isEdited);
  // A refusal holds only for the drafts and the game that were refused.
  const [refusal, setRefusal] = useState(null);
  const refused = refusal?.drafts === drafts.value && refusal.game === game.value ? refusal.problems : [];

  async function save() {
    if (needsCopy) return copyBundledGame();
    const { problems } = await saveEdits();
    setRefusal(problems && { problems, drafts: drafts.value, game: game.value });
  }

  useEffect(() => {
    document.title = `${isEdited ? "• " : ""}${title || nameOf(game.value)} – houserule`;
    function onKey(event) {
      if (!(event.ctrlKey || event.metaKey) || event.altKey || event.key?.toLowerCase() !== "s") return;
      event.preventDefault();
      if (!dialog.value) save();
    }
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  });

  return (
    <>
      <div class="bar file-bar">
        <FileMenu />
        <span id="saved" class="faint" role="status">{standing(key)}</span>
        {key in drafts.value && isEditable(key) && !isOvertaken(key) && (
          <button onClick={() => revert(key)}>{isOnDisk(key) ? "Revert" : "Discard"}</button>
        )}
        <button id="save" class={isEdited && "primary"} title="Ctrl+S" disabled={!isEdited && !needsCopy} onClick={save}>
          {needsCopy ? "Save a copy" : "Save"}
        </button>
      </div>
      {edited.value.filter(isOvertaken).map((file) => <Conflict file={file} />)}
      <Problems problems={refused.length ? refused : (disk.value[key]?.problems ?? [])} />
    </>
  );
}
