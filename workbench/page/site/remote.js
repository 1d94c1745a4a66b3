// The page's end of the worker: starts it, gives it one question, and starts it again if it must.

import { signal } from "@preact/signals";

const PATIENCE = 4000; // milliseconds that cancelled work may go on, before the worker is ended
const NAMES = { numpy: "NumPy", flint: "FLINT" };

/** What the visitor is waiting for, if it is not just the answer. */
export const awaited = signal("");
/** Why the engine did not start, if it did not. */
export const stalled = signal(null);
/** The packages that have been loaded since the page was. */
export const admitted = signal([]);

function problemOf(failure, wanted) {
  if (failure === "unfetched") {
    const what = wanted ? `This question needs ${NAMES[wanted]}, which` : "The engine";
    return { message: `${what} could not be fetched.`, hint: "Go online, and reload the page. Your work is kept." };
  }
  if (failure === "unfit") return { message: "The engine cannot run in this browser.", hint: "Try a newer one." };
  const hint = "Your work is kept. Try a smaller question, or download the game and ask it on your computer.";
  return { message: "This browser could not work that out.", hint };
}

export class Remote {
  #worker = null;
  #started = null;
  #revision = 0; // of the visitor's files that the worker holds

  constructor(site) {
    this.site = site;
  }

  /** Resolves to the worker's last word on the message. */
  #send(message, onNews) {
    return new Promise((resolve) => {
      this.#worker.onmessage = ({ data }) => (data.wanted || data.admitted ? onNews(data) : resolve(data));
      this.#worker.onerror = () => resolve({ failure: message.site ? "unfetched" : "crash" });
      this.#worker.postMessage(message);
    });
  }

  #end() {
    this.#worker.terminate();
    this.#started = null;
  }

  /** Resolves to a `failure`, if there is one. */
  start() {
    return (this.#started ??= (async () => {
      awaited.value = "Starting the engine…";
      this.#worker = new Worker("static/worker.js", { type: "module" });
      this.#revision = 0;
      let { failure } = await this.#send({ site: { ...this.site, answers: null } });
      awaited.value = "";
      // Only a failed fetch is worth trying again.
      if (failure === "unfetched") this.#end();
      else failure &&= "unfit";
      stalled.value = failure && problemOf(failure);
      return { failure };
    })());
  }

  /** Resolves to the `reply`, and the files that were `written`. With `stop`, it may have neither. */
  async answer(route, body, own, stop) {
    let { failure, reply, written } = await this.start();
    let wanted, timer;
    if (!failure && !stop.aborted) {
      const blob = URL.createObjectURL(new Blob([]));
      const { promise: ignored, resolve } = Promise.withResolvers();
      const wait = () => {
        clearTimeout(timer);
        if (stop.aborted && !wanted) timer = setTimeout(resolve, PATIENCE, { failure: "crash" });
      };
      stop.onabort = () => wait(URL.revokeObjectURL(blob));
      const message = { route, body, blob, own: own.revision !== this.#revision && own.files };
      const answered = this.#send(message, (news) => {
        wanted = news.wanted;
        awaited.value = wanted ? `Loading ${NAMES[wanted]}…` : "";
        if (!wanted) admitted.value = [...admitted.value, news.admitted];
        wait();
      });
      ({ failure, reply, written } = await Promise.race([answered, ignored]));
      stop.onabort = null;
      clearTimeout(timer);
      URL.revokeObjectURL(blob);
      awaited.value = "";
      this.#revision = route === "files/save" ? null : own.revision;
      if (failure === "crash") this.#end();
    }
    return { reply: failure ? { problems: [problemOf(failure, wanted)] } : reply, written: written ?? {} };
  }
}
