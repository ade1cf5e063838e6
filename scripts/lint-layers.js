// An ESLint rule: a folder of src/ imports only from the rows above its own. Unlike
// no-restricted-imports it resolves each path, and it sees import() too.
import { dirname, relative, resolve, sep } from "node:path";
import { fileURLToPath } from "node:url";

const src = fileURLToPath(new URL("../src", import.meta.url));

/** The files at the top of src/ serve every folder, except index.ts, which is the library. */
function placeOf(path, rows) {
  const [folder, ...rest] = relative(src, path).split(sep);
  if (rest.length === 0) return { folder, row: folder === "index.ts" ? rows.length : -1 };
  const row = rows.findIndex((folders) => folders.includes(folder));
  return { folder, row: row === -1 ? undefined : row };
}

export const layers = (rows) => ({
  create(context) {
    const own = placeOf(context.filename, rows);
    const problemWith = (path) => {
      if (path.startsWith("@modelcontextprotocol/")) {
        return "The SDKs are under test, so the product never uses one.";
      }
      if (!path.startsWith(".") || path.endsWith("/package.json")) return undefined;
      const other = placeOf(resolve(dirname(context.filename), path), rows);
      if (other.folder === own.folder || other.row === -1 || other.row < own.row) return undefined;
      return `src/${own.folder} may not import src/${other.folder}, which is not in a row above it.`;
    };
    const check = (node) => {
      const path = (node.source ?? node.argument?.literal)?.value;
      const message = typeof path === "string" && problemWith(path);
      if (message) context.report({ node, message });
    };
    if (own.row === undefined) {
      const message = `Give src/${own.folder} a row in eslint.config.js and docs/architecture.md.`;
      return { Program: (node) => context.report({ node, message }) };
    }
    return {
      ImportDeclaration: check,
      ImportExpression: check,
      ExportAllDeclaration: check,
      ExportNamedDeclaration: check,
      TSImportType: check,
    };
  },
});
