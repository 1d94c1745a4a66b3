// Bundles the page into ../static, or into the folder given.

import { readFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { build } from "esbuild";

const outdir = process.argv[2] ?? "../static";
rmSync(outdir, { recursive: true, force: true });
const { metafile } = await build({
  entryPoints: ["main.jsx", "index.html", "die.svg"],
  entryNames: "[name]",
  loader: { ".html": "copy", ".svg": "copy" },
  outdir,
  bundle: true,
  splitting: true,
  format: "esm",
  minify: true,
  jsx: "automatic",
  jsxImportSource: "preact",
  logLevel: "warning",
  metafile: true,
});

function notice(folder) {
  const read = (file) => readFileSync(`${folder}/${file}`, "utf8").trim();
  const { name, version } = JSON.parse(read("package.json"));
  const licence = readdirSync(folder).find((file) => /^licen[cs]e/i.test(file));
  if (!licence) throw new Error(`${name} has no licence file to pass on.`);
  return `${name} ${version}\n\n${read(licence)}\n`;
}

const packages = Object.keys(metafile.inputs).flatMap((file) => file.match(/^.*node_modules\/(?:@[^/]+\/)?[^/]+/) ?? []);
writeFileSync(`${outdir}/licences.txt`, [...new Set(packages)].map(notice).sort().join(`\n${"-".repeat(80)}\n\n`));
