// A spreadsheet's cells by their places, so that an edit leaves every other character as it is.

function rowsOf(text, mark) {
  const cell = new RegExp(`( *"((?:[^"]|"")*)"(?= *(?:[${mark}\n]|$)) *|[^${mark}\n]*)([^]|$)`, "y");
  const rows = [[]];
  for (;;) {
    const { 1: raw, 2: quoted, 3: end, index } = cell.exec(text);
    const isQuoted = quoted !== undefined;
    const from = index + /^ */.exec(raw)[0].length;
    const value = isQuoted ? quoted.replaceAll('""', '"') : text.slice(from, index + raw.length);
    rows.at(-1).push({ from, to: index + raw.length, value, isQuoted });
    if (!end || (end === "\n" && cell.lastIndex === text.length)) return rows;
    if (end === "\n") rows.push([]);
  }
}

export class Spreadsheet {
  /** `mark` is its delimiter. */
  constructor(text, mark) {
    this.text = text;
    this.mark = mark;
    this.rows = rowsOf(text, this.mark);
    this.width = this.rows.reduce((most, row) => Math.max(most, row.length), 0);
  }

  /** Each of these gives a change for CodeMirror. */
  setCell(row, column, value) {
    const cells = this.rows[row];
    const { from, to, isQuoted } = cells[column] ?? { from: cells.at(-1).to, to: cells.at(-1).to };
    const needsQuotes = isQuoted || /^ |["\n]/.test(value) || value.includes(this.mark);
    const lacking = this.mark.repeat(Math.max(0, column - cells.length + 1));
    return { from, to, insert: lacking + (needsQuotes ? `"${value.replaceAll('"', '""')}"` : value) };
  }

  addRow() {
    const ending = this.text.endsWith("\n") ? "" : "\n";
    return { from: this.rows.at(-1).at(-1).to, insert: `\n${this.mark.repeat(this.width - 1)}${ending}` };
  }

  addColumn() {
    return this.rows.map((row) => ({ from: row.at(-1).to, insert: row.length === this.width ? this.mark : "" }));
  }

  removeRow(row) {
    const from = row ? this.rows[row - 1].at(-1).to + 1 : 0;
    return { from, to: Math.min(this.text.length, this.rows[row].at(-1).to + 1) };
  }
}
