// Lets a script use modules of src/ that the package does not export.
import { build } from "esbuild";
import { mkdirSync, rmSync } from "node:fs";
import { fileURLToPath, pathToFileURL } from "node:url";

export const root = fileURLToPath(new URL("..", import.meta.url));
export const specDir = process.env.MCP_WITNESS_SPEC_DIR ?? `${root}../shared/spec`;

/** The exports of these files of src/, together. */
export async function importSource(...files) {
  const outfile = `${root}dist/source-${process.pid}.js`;
  mkdirSync(`${root}dist`, { recursive: true });
  await build({
    stdin: {
      contents: files.map((file) => `export * from "./${file}";`).join("\n"),
      resolveDir: `${root}src`,
    },
    outfile,
    bundle: true,
    format: "esm",
    platform: "node",
    packages: "external",
  });
  try {
    return await import(pathToFileURL(outfile).href);
  } finally {
    rmSync(outfile);
  }
}
