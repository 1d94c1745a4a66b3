// Bundles the page into ../static, or into the folder given.

import { rmSync } from "node:fs";
import { build } from "esbuild";

const outdir = process.argv[2] ?? "../static";
rmSync(outdir, { recursive: true, force: true });
await build({
  entryPoints: ["main.jsx", "index.html", "die.svg"],
  loader: { ".html": "copy", ".svg": "copy" },
  outdir,
  bundle: true,
  splitting: true,
  format: "esm",
  minify: true,
  jsx: "automatic",
  jsxImportSource: "preact",
  logLevel: "warning",
});
