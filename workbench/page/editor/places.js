// Python counts lines and characters from 1. JavaScript counts halves of some characters.

const within = (text, characters) => [...text].slice(0, characters).join("").length;

export function spanOf(doc, { line, column = 1, length = 0 }) {
  const { from, text } = doc.line(Math.min(Math.max(1, line), doc.lines));
  return { from: from + within(text, column - 1), to: from + within(text, column - 1 + length) };
}

export function placeOf(doc, offset) {
  const { from, text, number } = doc.lineAt(offset);
  return { line: number, column: [...text.slice(0, offset - from)].length + 1 };
}

/** The one change that turns a text into another, leaving their common ends alone. */
export function difference(old, text) {
  const most = Math.min(old.length, text.length);
  let [from, tail] = [0, 0];
  while (from < most && old[from] === text[from]) from++;
  while (tail < most - from && old.at(-1 - tail) === text.at(-1 - tail)) tail++;
  return { from, to: old.length - tail, insert: text.slice(from, text.length - tail) };
}
