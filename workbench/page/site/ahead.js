// Runs in Node for `houserule site`: compiles the engine, and answers the page's first questions.

import { readFileSync, writeFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { askOpening } from "./opening.js";
import { startEngine } from "./python.js";

const [job, indexURL, input, output] = process.argv.slice(2);
const { loadPyodide } = await import(pathToFileURL(`${indexURL}/pyodide.mjs`));
// The default is this script's path.
const options = { indexURL, _sysExecutable: "python" };

async function compile() {
  const pyodide = await loadPyodide(options);
  pyodide.mountNodeFS("/sources", input);
  pyodide.mountNodeFS("/compiled", output);
  pyodide.runPython("import runpy; runpy.run_path('/sources/compiling.py', run_name='__main__')");
}

async function open() {
  const { site, engine: paths } = JSON.parse(readFileSync(input));
  const pyodide = await loadPyodide({ ...options, stdLibURL: paths["libraries.zip"] });
  const engine = await startEngine(pyodide, site, (name) => new Uint8Array(readFileSync(paths[name])));
  const needed = [];
  const onWanted = (name) => needed.push(name);
  const opening = await askOpening(site, (route, body) => engine.answer(route, JSON.stringify(body), { onWanted }));
  writeFileSync(output, JSON.stringify({ ...opening, needed }));
}

await { compile, open }[job]().catch((error) => {
  console.error(error.message);
  process.exitCode = 1;
});
