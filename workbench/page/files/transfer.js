// Files to and from the user's computer, as the bytes that the command line reads.

import { ask } from "../shell/engine.js";
import { source } from "./game.js";

export function download(name, content) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(content instanceof Blob ? content : new Blob([content]));
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

/** These files with their edits: one as it is, or several as a zip. */
export async function downloadFiles(keys) {
  const reply = await ask("files/pack", { ...source.value, keys });
  if (reply.data !== undefined) {
    download(reply.name, new Blob([Uint8Array.from(atob(reply.data), (letter) => letter.charCodeAt(0))]));
  }
  return reply;
}

export const base64Of = (file) =>
  new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result.replace(/^[^,]*,?/, ""));
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(file);
  });
