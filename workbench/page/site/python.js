// houserule in Pyodide. The worker runs this, and so does Node while a site is built.

/** A failure to fetch a part of the engine. */
export class Unfetched extends Error {}

/** `read(name)` gives the bytes of one of the engine's files. */
export async function startEngine(pyodide, site, read) {
  const extractDir = pyodide.runPython("import sys; sys.path[-1]");
  const unpack = (bytes) => pyodide.unpackArchive(bytes, "zip", { extractDir });
  unpack(await read("houserule.zip"));
  const fetches = new Map();

  /** Null if the question is cancelled first. The fetch then goes on, for the next that needs it. */
  async function fetched(name, isCancelled) {
    if (!fetches.has(name)) {
      fetches.set(name, Promise.resolve(read(`${name}.zip`)));
      fetches.get(name).catch(() => fetches.delete(name));
    }
    const fetching = fetches.get(name);
    while (!isCancelled()) {
      const bytes = await Promise.race([fetching, new Promise((resolve) => setTimeout(resolve, 50))]);
      if (bytes) return fetches.delete(name) && bytes;
    }
    return null;
  }

  const { game, folder, folders, files, packages } = site;
  const engine = pyodide.pyimport("boot").Engine(JSON.stringify({ game, folder, folders, files, packages }));
  return {
    hold: (own) => engine.hold(JSON.stringify(own)),
    written: () => JSON.parse(engine.written()),
    /** `body` is JSON. The hooks are told before and after a package that it needs is loaded. */
    async answer(route, body, { isCancelled = () => false, onWanted, onAdmitted }) {
      for (;;) {
        const { reply, wanted } = JSON.parse(engine.answer(route, body, isCancelled));
        if (reply) return reply;
        onWanted?.(wanted);
        const bytes = await fetched(wanted, isCancelled);
        if (!bytes) return null;
        unpack(bytes);
        engine.admit(wanted);
        onAdmitted?.(wanted);
      }
    },
  };
}
