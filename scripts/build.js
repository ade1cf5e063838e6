// Bundles src/ into dist/. Each command is its own chunk, so it loads only what it needs.
import { build } from "esbuild";
import { rmSync, readdirSync, mkdirSync } from "node:fs";
import { fileURLToPath } from "node:url";

const root = fileURLToPath(new URL("..", import.meta.url));

mkdirSync(`${root}dist`, { recursive: true });
for (const entry of readdirSync(`${root}dist`)) {
  if (entry !== "types") rmSync(`${root}dist/${entry}`, { recursive: true });
}

const settings = {
  absWorkingDir: root,
  outdir: "dist",
  chunkNames: "chunks/[name]-[hash]",
  bundle: true,
  format: "esm",
  platform: "node",
  target: "node20",
  packages: "external",
  logLevel: "warning",
};

await Promise.all([
  build({
    ...settings,
    entryPoints: {
      cli: "src/cli/main.ts",
      index: "src/index.ts",
      assert: "src/assert/assert.ts",
      "schema-worker": "src/json-schema/worker/main.ts",
      "assert-worker": "src/assert/worker.ts",
    },
    splitting: true,
  }),
  build({
    ...settings,
    entryPoints: { assert: "src/assert/require.ts" },
    format: "cjs",
    outExtension: { ".js": ".cjs" },
  }),
  // The script of the page that `view` writes.
  build({
    ...settings,
    entryPoints: { viewer: "src/view/browser/main.tsx" },
    format: "iife",
    platform: "browser",
    target: "es2022",
    packages: "bundle",
    minify: true,
  }),
  // A server in production imports this one, so it is a single file that shares no chunk.
  build({ ...settings, entryPoints: { workarounds: "src/workarounds/runtime.ts" } }),
]);
