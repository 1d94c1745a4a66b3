// The files that a visitor has saved, kept in the browser. They stand in front of the site's own.

import { signal } from "@preact/signals";
import { createStore, get, update } from "idb-keyval";

/** `files` are in base 64, by key. `bases` has the site's file that each of them took the place of. */
const EMPTY = { revision: 0, files: {}, bases: {} };

export const isBlocked = signal(false);
/** Pairs of keys: a file that a new build replaced, and where the visitor's own version went. */
export const setAside = signal([]);

export class Shelf {
  #store = createStore("houserule", "folders");

  constructor(name, published) {
    Object.assign(this, { name, published });
  }

  /** Another tab may have changed them at any time. */
  async read() {
    try {
      this.last = (await get(this.name, this.#store)) ?? EMPTY;
    } catch {
      isBlocked.value = true;
    }
    return this.last ?? EMPTY;
  }

  /** Tells if they were still as `before`. It throws if storage is full or blocked. */
  async #replace(before, { files, bases }) {
    let isAsBefore;
    const change = (now = EMPTY) => {
      isAsBefore = now.revision === before.revision;
      return isAsBefore ? { revision: now.revision + 1, files, bases } : now;
    };
    await update(this.name, change, this.#store);
    return isAsBefore;
  }

  write(before, written) {
    const bases = Object.fromEntries(Object.keys(written).map((key) => [key, this.published[key]]));
    return this.#replace(before, { files: { ...before.files, ...written }, bases: { ...before.bases, ...bases } });
  }

  /** Where a new build has changed a file that the visitor changed too, both are kept. */
  async catchUp() {
    const before = await this.read();
    const [files, bases, moved] = [{ ...before.files }, { ...before.bases }, []];
    const outdated = Object.keys(files).filter((key) => key in this.published && this.published[key] !== bases[key]);
    for (const key of outdated) {
      // Into the top folder, where no game takes it for one of its characters.
      const named = (count) => key.replace(/^.*\//, "").replace(/(\.\w+)?$/, `-yours${count > 1 ? `-${count}` : ""}$&`);
      let count = 1;
      while (named(count) in files || named(count) in this.published) count++;
      if (files[key] !== this.published[key]) {
        files[named(count)] = files[key];
        moved.push([key, named(count)]);
      }
      delete files[key];
      delete bases[key];
    }
    // If that cannot be stored, the visitor's files simply stay in front.
    if (outdated.length && (await this.#replace(before, { files, bases }).catch(() => false))) setAside.value = moved;
  }
}
