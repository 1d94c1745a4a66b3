// A value in a form is a text, or else a list or a map of such values. A blank is the default.

export const spoken = (name) => name.replaceAll("_", " ");
export const titled = (name) => spoken(name).replace(/^./, (first) => first.toUpperCase());
export const plain = (name) => name.toLowerCase().replace(/[ -]/g, "_");
export const isMap = (value) => typeof value === "object" && value !== null && !Array.isArray(value);
export const own = (map, key) => (Object.hasOwn(map, key) ? map[key] : undefined);

const NESTING = ["list", "pool", "map", "sheet"];
const isTree = (value) => typeof value === "string" || (value instanceof Object && Object.values(value).every(isTree));

/** An input travels as one text. What does not read as a tree stays as it was typed. */
export function asTree(text, shape) {
  if (!NESTING.includes(shape.kind) || !/^[[{]/.test(text)) return text;
  try {
    const tree = JSON.parse(text);
    return isTree(tree) ? tree : text;
  } catch {
    return text;
  }
}

export const asText = (tree) => (typeof tree === "string" ? tree : JSON.stringify(tree));

const quoted = (text) => (/^[\p{L}\d_+-][\p{L}\d_ +./'-]*(?<! )$/u.test(text) ? text : JSON.stringify(text));

/** A value as someone would type it. */
export function written(value) {
  if (typeof value === "string") return quoted(value);
  return Array.isArray(value) ? `[${value.map(written).join(", ")}]` : `{${entriesOf(value).join(", ")}}`;
}

export const entriesOf = (map) => Object.entries(map).map(([key, item]) => `${quoted(key)}: ${written(item)}`);

/** What a new item of a list or a map starts as. */
export function fresh(shape) {
  const number = String(Math.min(Math.max(1, shape.low ?? 1), shape.high ?? Infinity));
  return { int: number, number, word: shape.words?.[0], bool: "false", list: [], map: {}, sheet: {} }[shape.kind] ?? "";
}

/** The names that a sheet's own maps are keyed by, such as its skills. */
export const namesOn = (fields, slots) =>
  slots
    .filter((slot) => slot.key?.kind === "text" && isMap(own(fields, slot.name)))
    .flatMap((slot) => Object.keys(fields[slot.name]));
