// A spreadsheet as a grid. Its edits go through the editor, and so share the text's history.

import { redo, undo } from "@codemirror/commands";
import { useEffect, useMemo, useRef } from "preact/hooks";
import { shown, wanted } from "../files/game.js";
import { useAnswer } from "../shell/answers.js";
import { editor } from "./editor.js";
import { spanOf } from "./places.js";
import { Spreadsheet } from "./spreadsheet.js";

export const MOST_CELLS = 6000;

/** Python tells the delimiter, so the grid has the cells that the game has. It is null until then. */
export function useSpreadsheet(file, text) {
  const { reply } = useAnswer("editing/delimiter", text === null ? null : { file, text }, { pause: 0 });
  const mark = text !== null && reply?.file === file && reply.delimiter;
  return useMemo(() => (mark ? new Spreadsheet(text, mark) : null), [text, mark]);
}

const change = (changes) => editor.dispatch({ changes, userEvent: "input.type" });

function onKeyDown(event) {
  const key = event.key.toLowerCase();
  const step = { arrowup: -1, arrowdown: 1, enter: 1 }[key];
  const cell = event.target.closest("td");
  if ((event.ctrlKey || event.metaKey) && (key === "z" || key === "y")) {
    (key === "y" || event.shiftKey ? redo : undo)(editor);
  } else if (step && cell && event.target.matches("textarea") && !event.shiftKey) {
    const { rows } = cell.closest("table");
    rows[cell.parentNode.rowIndex + step]?.cells[cell.cellIndex].firstChild.select();
  } else return;
  event.preventDefault();
}

export function Grid({ sheet, problems, isLocked }) {
  const [table, place] = [useRef(), wanted.value];
  useEffect(() => {
    if (place?.file !== shown.value) return;
    wanted.value = null;
    const { from } = spanOf(editor.state.doc, place);
    const at = sheet.rows.flatMap((cells, row) => cells.map(({ to }, column) => ({ row, column, to })));
    const { row, column } = at.find(({ to }) => to >= from) ?? at.at(-1);
    table.current.rows[row].cells[column + 1].firstChild.focus();
  }, [place]);
  const faulty = problems.map((problem) => spanOf(editor.state.doc, problem).from);
  const columns = Array.from({ length: sheet.width }, (_, column) => {
    const longest = sheet.rows.reduce((most, row) => Math.max(most, row[column]?.value.length ?? 0), 3);
    return { name: sheet.rows[0][column]?.value || `Column ${column + 1}`, width: Math.min(longest, 36) + 3 };
  });
  return (
    <div class="grid" onKeyDown={onKeyDown}>
      <table ref={table}>
        {sheet.rows.map((cells, row) => (
          <tr>
            <th scope="row">{row + 1}</th>
            {columns.map(({ name, width }, column) => (
              <td>
                <textarea
                  rows="1"
                  wrap="off"
                  style={{ width: `${width}ch` }}
                  aria-label={`${name}, row ${row + 1}`}
                  aria-invalid={faulty.some((at) => at >= cells[column]?.from && at <= cells[column]?.to)}
                  value={cells[column]?.value ?? ""}
                  readOnly={isLocked}
                  spellcheck={false}
                  onInput={(event) => change(sheet.setCell(row, column, event.target.value))}
                />
              </td>
            ))}
            <td hidden={isLocked}>
              <button class="quiet" aria-label={`Remove row ${row + 1}`} onClick={() => change(sheet.removeRow(row))}>
                ✕
              </button>
            </td>
          </tr>
        ))}
      </table>
      <p class="inline" hidden={isLocked}>
        <button onClick={() => change(sheet.addRow())}>Add a row</button>
        <button onClick={() => change(sheet.addColumn())}>Add a column</button>
      </p>
    </div>
  );
}
