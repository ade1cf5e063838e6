// Bundles src/ into dist/. Each command is its own chunk, so it loads only what it needs.
import { build } from "esbuild";
import { rmSync, readdirSync, mkdirSync } from "node:fs";
import { basename } from "node:path";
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

/** Empties the other commands and the demo's switches, which `check` never loads. */
const checkAlone = {
  name: "check-alone",
  setup({ onLoad, onResolve }) {
    onLoad({ filter: /cli[/\\]commands[/\\]/ }, ({ path }) =>
      basename(path) === "check.ts" ? undefined : { contents: "" },
    );
    onResolve({ filter: /^\.\/(faults|freedoms)\.ts$/ }, ({ kind }) =>
      kind === "dynamic-import" ? { external: true } : undefined,
    );
  },
};

/** From Node 22, an `import` of node:http also loads its WebSocket client, which takes 50 ms. */
const httpByRequire = {
  name: "http-by-require",
  setup({ onLoad, onResolve }) {
    onResolve({ filter: /^node:http$/ }, () => ({ path: "http", namespace: "required" }));
    onLoad({ filter: /./, namespace: "required" }, () => ({
      contents: `import { createRequire } from "node:module";
        const http = createRequire(import.meta.url)("node:http");
        export const { createServer } = http;
        export default http;`,
    }));
  },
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
  // Sharing chunks with every command cuts `check` into over a hundred files, which load slowly.
  build({
    ...settings,
    entryPoints: { check: "src/cli/main.ts" },
    chunkNames: "check/[name]-[hash]",
    splitting: true,
    minifyWhitespace: true,
    plugins: [checkAlone, httpByRequire],
  }),
  // A server in production imports this one, so it is a single file that shares no chunk.
  build({ ...settings, entryPoints: { workarounds: "src/workarounds/runtime.ts" } }),
]);
