// A file's key is `bundled:NAME`, or its path from the folder.

export const isBundled = (key) => key.startsWith("bundled:");
export const nameOf = (key) => key.replace(/^bundled:/, "");
export const suffixOf = (key) => /\.\w+$/.exec(key)?.[0].toLowerCase() ?? ".yaml";
export const stemOf = (key) => nameOf(key).replace(/^.*\/|\.\w+$/g, "");
export const folderOf = (key) => (isBundled(key) ? "" : key.replace(/[^/]*$/, ""));
export const isYaml = (key) => [".yaml", ".yml"].includes(suffixOf(key));
export const isSpreadsheet = (key) => [".csv", ".tsv"].includes(suffixOf(key));
/** Whether it is a bundled game's own file, and not one of its base's. */
export const shipsWith = (key, game) => key === game || key.startsWith(`${game}/`);
