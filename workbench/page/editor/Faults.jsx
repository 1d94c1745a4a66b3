// The list of problems under the text, each with its mends.

import { Text } from "@codemirror/state";
import { edit, inTurn, read, textOf } from "../files/drafts.js";
import { files, goTo, isEditable, propose, shown, source } from "../files/game.js";
import { isSpreadsheet, nameOf, suffixOf } from "../files/keys.js";
import { Worded } from "../shell/Problems.jsx";
import { editedLine } from "./editor.js";
import { spanOf } from "./places.js";
import { isCurrent, problems } from "./review.js";

async function apply(mend) {
  const asked = source.value;
  if (mend.file !== shown.value) await inTurn(() => read(mend.file));
  if (asked !== source.value || !isCurrent.value) return;
  // Python's places count an accented letter as one, however it was typed.
  const text = textOf(mend.file).normalize();
  const doc = Text.of(text.split("\n"));
  const [from, to] = [spanOf(doc, mend).from, spanOf(doc, mend.end).from];
  edit(mend.file, text.slice(0, from) + mend.text + text.slice(to));
  goTo({ ...mend, column: mend.column + [...mend.text].length });
}

function create(key) {
  propose({ [key]: isSpreadsheet(key) ? `name${suffixOf(key) === ".tsv" ? "\t" : ","}value\n` : "" });
  goTo({ file: key, line: 1 });
}

function Fault({ problem, missing }) {
  const { file, line, message, hint, elsewhere, isWarning } = problem;
  const mends = (problem.mends ?? []).filter((mend) => isEditable(mend.file));
  const where = file ? file !== shown.value && nameOf(file) : elsewhere;
  return (
    <div class={`problem ${isWarning ? "warning" : ""}`}>
      {line && <button onClick={() => goTo(problem)}>Line {line}</button>}
      <div>
        <p><Worded text={message} /></p>
        {hint && <p class="hint"><Worded text={hint} /></p>}
        {where && <p class="hint">In {where}</p>}
        <p class="mends">
          {mends.map((mend) => <button onClick={() => apply(mend)}>Write <code>{mend.label}</code></button>)}
          {missing.map((key) => <button onClick={() => create(key)}>Create <code>{key}</code></button>)}
        </p>
      </div>
    </div>
  );
}

/** Those at the last edit come first, since a phone has room for one. */
export function Faults() {
  const isNear = (one) => one.file === shown.value && Math.abs(one.line - editedLine.value) <= 1;
  const listed = problems.value.toSorted((a, b) => isNear(b) - isNear(a));
  return (
    <div id="problems" aria-live="polite">
      {listed.map((one, at) => <Fault problem={one} missing={at ? [] : files.value.missing} />)}
    </div>
  );
}
