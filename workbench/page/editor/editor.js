// The one CodeMirror view. Each file has a state of its own, and so its own history.

import { defaultKeymap, history, historyKeymap, indentWithTab, isolateHistory } from "@codemirror/commands";
import { bracketMatching } from "@codemirror/language";
import { setDiagnostics } from "@codemirror/lint";
import { highlightSelectionMatches, searchKeymap } from "@codemirror/search";
import { Annotation, Compartment, EditorState } from "@codemirror/state";
import { EditorView, highlightActiveLine, keymap, lineNumbers } from "@codemirror/view";
import { signal } from "@preact/signals";
import { edit, textOf } from "../files/drafts.js";
import { game } from "../files/game.js";
import { isYaml } from "../files/keys.js";
import { assistance } from "./assistance.js";
import { ruleset } from "./language.js";
import { difference, spanOf } from "./places.js";

const states = new Map();
const locking = new Compartment();
const isFollowing = Annotation.define();
let file = null;

/** Where the last edit was made. A click must not move the list of problems under the pointer. */
export const editedLine = signal(0);
export const editor = new EditorView();
// Tab passes through until the writer types or clicks here, and again after Esc.
editor.setTabFocusMode(true);
editor.dom.addEventListener("focusout", () => editor.setTabFocusMode(true));
for (const name of ["pointerdown", "beforeinput"]) editor.dom.addEventListener(name, () => editor.setTabFocusMode(false));

// A phone's keyboard, or a longer list of problems, must not push the line being edited out of sight.
let height = 0;
new ResizeObserver(([{ contentRect }]) => {
  if (editor.hasFocus && contentRect.height < height) {
    editor.dispatch({ effects: EditorView.scrollIntoView(editor.state.selection.main.head, { yMargin: 24 }) });
  }
  height = contentRect.height;
}).observe(editor.dom);

const newState = (key, doc) =>
  EditorState.create({
    doc,
    extensions: [
      isYaml(key) ? [ruleset, assistance(key), bracketMatching()] : [],
      history(),
      lineNumbers(),
      highlightActiveLine(),
      highlightSelectionMatches(),
      locking.of(EditorState.readOnly.of(false)),
      keymap.of([...defaultKeymap, ...historyKeymap, ...searchKeymap, indentWithTab]),
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({ "aria-label": "The file's text", "aria-describedby": "keys" }),
      EditorView.updateListener.of(({ transactions, state }) => {
        if (transactions.some((one) => one.docChanged && !one.annotation(isFollowing))) {
          editedLine.value = state.doc.lineAt(state.selection.main.head).number;
          edit(key, state.doc.toString(), key === game.peek() ? { isGame: true } : {});
        }
      }),
    ],
  });

/** Show a file with this text. A change from elsewhere is one step of its history. */
export function display(key, text, isLocked) {
  if (key !== file) {
    states.set(file, { state: editor.state, scroll: editor.scrollSnapshot() });
    for (const one of states.keys()) if (textOf(one) === undefined) states.delete(one);
    const kept = states.get(key);
    file = key;
    editor.setState(kept?.state ?? newState(key, text));
    editor.dispatch({ effects: kept?.scroll ?? EditorView.scrollIntoView(0) });
  }
  if (editor.state.readOnly !== isLocked) {
    editor.dispatch({ effects: locking.reconfigure(EditorState.readOnly.of(isLocked)) });
  }
  const old = editor.state.doc.toString();
  if (old !== text) {
    editor.dispatch({ changes: difference(old, text), annotations: [isFollowing.of(true), isolateHistory.of("full")] });
  }
}

export function reveal(place, { takesFocus = true } = {}) {
  const { from } = spanOf(editor.state.doc, place);
  const effects = EditorView.scrollIntoView(from, takesFocus ? { y: "center" } : { y: "start", yMargin: 12 });
  editor.dispatch(takesFocus ? { effects, selection: { anchor: from } } : { effects });
  if (takesFocus) editor.focus();
}

export function underline(problems) {
  const { doc } = editor.state;
  const diagnostics = problems.map((problem) => ({
    ...spanOf(doc, problem),
    severity: problem.isWarning ? "warning" : "error",
    message: `${problem.message}\n${problem.hint ?? ""}`.trim().replaceAll("`", ""),
  }));
  editor.dispatch(setDiagnostics(editor.state, diagnostics));
}
