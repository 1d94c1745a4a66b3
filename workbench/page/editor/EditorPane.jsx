// The text of the game's files, with what is wrong with it underneath.

import { redo, undo } from "@codemirror/commands";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { textOf } from "../files/drafts.js";
import { files, game, isEditable, shown, wanted } from "../files/game.js";
import { isSpreadsheet } from "../files/keys.js";
import { OpenFile } from "../files/OpenFile.jsx";
import { downloadFiles } from "../files/transfer.js";
import { askedRule } from "../odds/question.js";
import { isOffline } from "../shell/engine.js";
import { Problems } from "../shell/Problems.jsx";
import { view } from "../shell/view.js";
import "./editor.css";
import { display, editor, reveal, underline } from "./editor.js";
import { Faults } from "./Faults.jsx";
import { FileBar } from "./FileBar.jsx";
import { Grid, MOST_CELLS, useSpreadsheet } from "./Grid.jsx";
import { isCurrent, problems, verdict } from "./review.js";

const FIRST_SCREEN = 25; // lines

function Text({ file, text, marked, isHidden }) {
  const [parent, followed] = [useRef(), useRef()];
  const [isLocked, place, rule] = [!isEditable(file), wanted.value, askedRule.value];
  useLayoutEffect(() => parent.current.append(editor.dom), []);
  // The text is read afresh, since a key may have been pressed after this render began.
  useLayoutEffect(() => display(file, textOf(file) ?? text, isLocked), [file, text, isLocked]);
  useLayoutEffect(() => void (isCurrent.value && underline(marked)), [file, problems.value, isCurrent.value]);
  // Scroll to the rule that is asked about, once the text is on screen.
  useLayoutEffect(() => {
    const subject = `${game.value} ${rule?.name}`;
    if (!rule || followed.current === subject || !parent.current.offsetParent) return;
    followed.current = subject;
    const isFar = rule.line > FIRST_SCREEN || editor.scrollDOM.scrollTop;
    if (file === game.value && rule.line && isFar && !editor.hasFocus) reveal(rule, { takesFocus: false });
  }, [file, rule?.name, view.value]);
  useLayoutEffect(() => {
    if (place?.file !== file || isHidden) return;
    wanted.value = null;
    requestAnimationFrame(() => reveal(place)); // by when the editor is on screen
  }, [file, place]);
  return <div id="editor" ref={parent} hidden={isHidden} />;
}

function Footer({ isGrid, setGrid }) {
  const [refused, setRefused] = useState([]);
  const [own, isUnread] = [files.value.own, textOf(shown.value) === undefined];
  const fetched = (keys) => async () => setRefused((await downloadFiles(keys)).problems ?? []);
  useLayoutEffect(() => setRefused([]), [shown.value, problems.value]);
  return (
    <>
      <Problems problems={refused} />
      <footer>
        <span id="verdict" class={verdict.value.isBad ? "bad" : "good"}>{verdict.value.text}</span>
        <span id="keys" hidden>Tab indents. Press Escape, then Tab, to leave.</span>
        <span class="tools">
          {setGrid && <button class="quiet" onClick={() => setGrid(!isGrid)}>{isGrid ? "As text" : "As a grid"}</button>}
          <button class="quiet" disabled={isUnread} onClick={() => undo(editor)}>Undo</button>
          <button class="quiet" disabled={isUnread} onClick={() => redo(editor)}>Redo</button>
          <button class="quiet" onClick={fetched([shown.value])}>Download</button>
          {own.length > 1 && (
            <button class="quiet" title="The whole game, as a zip" onClick={fetched(own)}>Download all</button>
          )}
          <OpenFile class="quiet" />
        </span>
      </footer>
    </>
  );
}

export function EditorPane() {
  const [wantsGrid, setGrid] = useState(true);
  const file = shown.value;
  const text = file && textOf(file);
  const sheet = useSpreadsheet(file, file && isSpreadsheet(file) ? (text ?? null) : null);
  if (!file) return null;
  const fitsGrid = sheet && sheet.rows.length * sheet.width <= MOST_CELLS;
  const isGrid = fitsGrid && wantsGrid;
  // A place that is wanted waits for the grid, and is not spent on the text that the grid will hide.
  const isAwaited = wantsGrid && isSpreadsheet(file) && !sheet && !isOffline.value;
  const marked = problems.value.filter((problem) => problem.file === file);
  return (
    <>
      <FileBar />
      {text === undefined ? <div id="editor" /> : <Text {...{ file, text, marked }} isHidden={isGrid || isAwaited} />}
      {isGrid && <Grid key={file} sheet={sheet} problems={marked} isLocked={!isEditable(file)} />}
      <Faults />
      <Footer isGrid={isGrid} setGrid={fitsGrid && setGrid} />
    </>
  );
}
