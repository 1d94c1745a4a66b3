// The Web Worker that a site's Python runs in. It is sent the site, and then one question at a time.

import { Unfetched, startEngine } from "./python.js";

const LOOK_EVERY = 40; // milliseconds

async function fetched(address) {
  try {
    const response = await fetch(new URL(`../${address}`, location), { priority: "low" });
    if (!response.ok) throw new Error(response.statusText);
    return await response.blob();
  } catch {
    throw new Unfetched();
  }
}

/** From a blob, since some hosts do not give a module its right type. */
const addressOf = async (file, type) => URL.createObjectURL(new Blob([await fetched(file)], { type }));
const moduleOf = async (file) => import(await addressOf(file, "text/javascript"));

async function start(site) {
  const files = site.engine;
  // Three at a time, which leaves connections free for the page's own files.
  const [squeezed, stdLibURL, own] = await Promise.all([
    fetched(files["pyodide.bin"]),
    addressOf(files["libraries.zip"]),
    fetched(files["houserule.zip"]),
  ]);
  const [loader, runtime, lock] = await Promise.all([
    moduleOf(files["loader.js"]),
    moduleOf(files["pyodide.js"]),
    fetched(files["lock.json"]),
  ]);
  const wasm = await new Response(squeezed.stream().pipeThrough(new DecompressionStream("gzip"))).arrayBuffer();
  if (!WebAssembly.validate(wasm)) throw new Error("This browser is too old."); // Pyodide would wait for ever.
  // Pyodide takes its WebAssembly only from `fetch`.
  const ordinary = fetch;
  const response = new Response(wasm, { headers: { "Content-Type": "application/wasm" } });
  self.fetch = async (address, ...rest) => (`${address}`.endsWith(".wasm") ? response : ordinary(address, ...rest));
  const pyodide = await loader.loadPyodide({
    indexURL: new URL("../engine/", location).href,
    createPyodideModule: runtime.default,
    lockFileContents: await lock.text(),
    stdLibURL,
  });
  const read = async (name) => (name === "houserule.zip" ? own : await fetched(files[name])).arrayBuffer();
  return startEngine(pyodide, site, read);
}

/**
 * A busy worker gets no messages, and shared memory needs special headers. It can still read a
 * blob, though, so the page cancels a question by revoking that question's blob.
 */
function watching(blob) {
  let [isCancelled, looked] = [false, performance.now()];
  return () => {
    if (isCancelled || performance.now() < looked + LOOK_EVERY) return isCancelled;
    try {
      const request = new XMLHttpRequest();
      request.open("GET", blob, false);
      request.send();
    } catch {
      isCancelled = true;
    }
    looked = performance.now();
    return isCancelled;
  };
}

let engine;

async function handle({ site, route, body, own, blob }) {
  if (site) {
    engine = await start(site);
    return {};
  }
  if (own) engine.hold(own);
  const onWanted = (wanted) => postMessage({ wanted });
  const onAdmitted = (admitted) => postMessage({ admitted });
  const reply = await engine.answer(route, body, { isCancelled: watching(blob), onWanted, onAdmitted });
  return { reply, written: route === "files/save" ? engine.written() : {} };
}

onmessage = ({ data }) =>
  handle(data).then(postMessage, (error) => {
    // A fault in Python leaves the engine fit for the next question. Any other may not.
    const isUnfetched = error instanceof Unfetched;
    if (!isUnfetched) console.error(error);
    postMessage({ failure: isUnfetched ? "unfetched" : error.name === "PythonError" ? "fault" : "crash" });
  });
