// What the browser keeps between visits, apart for each folder.

import { signal } from "@preact/signals";

export const folder = signal("");
/** The names that could not be kept, because the browser's storage is full or blocked. */
export const unkept = signal([]);

const prefix = () => `houserule:${folder.peek()}:`;
const held = new Map(); // what could not be kept lasts as long as the page

export const memory = {
  get(name) {
    if (held.has(name)) return held.get(name);
    try {
      return JSON.parse(localStorage.getItem(prefix() + name));
    } catch {
      return null;
    }
  },

  /** Null forgets it. Tells if it will outlast the page. */
  set(name, value) {
    held.delete(name);
    try {
      if (value == null) localStorage.removeItem(prefix() + name);
      else localStorage.setItem(prefix() + name, JSON.stringify(value));
    } catch {
      if (value != null) held.set(name, value);
    }
    if (held.size || unkept.peek().length) unkept.value = [...held.keys()];
    return !held.has(name);
  },

  /** The rest of each name that starts so. */
  names(start) {
    let stored = [];
    try {
      stored = Object.keys(localStorage).filter((one) => one.startsWith(prefix()));
    } catch {
      // Storage is blocked.
    }
    const names = new Set([...stored.map((one) => one.slice(prefix().length)), ...held.keys()]);
    return [...names].filter((one) => one.startsWith(start)).map((one) => one.slice(start.length));
  },
};

addEventListener("beforeunload", (event) => held.size && event.preventDefault());
