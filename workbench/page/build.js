// Bundles the page into ../static, or into the folder given.

import { readFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { build } from "esbuild";

const outdir = process.argv[2] ?? "../static";
rmSync(outdir, { recursive: true, force: true });
const shared = { outdir, entryNames: "[name]", bundle: true, minify: true, logLevel: "warning", metafile: true };
const { metafile } = await build({
  ...shared,
  entryPoints: ["main.jsx", "index.html", "die.svg"],
  loader: { ".html": "copy", ".svg": "copy" },
  splitting: true,
  format: "esm",
  jsx: "automatic",
  jsxImportSource: "preact",
});
// These run outside the page, so each is one file.
await build({ ...shared, entryPoints: ["site/worker.js", "site/offline.js"], format: "esm" });
await build({ ...shared, entryPoints: ["site/ahead.js"], format: "esm", platform: "node", outExtension: { ".js": ".mjs" } });

function notice(folder) {
  const read = (file) => readFileSync(`${folder}/${file}`, "utf8").trim();
  const { name, version } = JSON.parse(read("package.json"));
  const licence = readdirSync(folder).find((file) => /^licen[cs]e/i.test(file));
  if (!licence) throw new Error(`${name} has no licence file to pass on.`);
  return `${name} ${version}\n\n${read(licence)}\n`;
}

const packages = Object.keys(metafile.inputs).flatMap((file) => file.match(/^.*node_modules\/(?:@[^/]+\/)?[^/]+/) ?? []);
writeFileSync(`${outdir}/licences.txt`, [...new Set(packages)].map(notice).sort().join(`\n${"-".repeat(80)}\n\n`));
