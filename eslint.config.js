import js from "@eslint/js";
import globals from "globals";
import ts from "typescript-eslint";
import { layers } from "./scripts/lint-layers.js";

// The rows of docs/architecture.md. A folder imports only from rows above its own.
export const rows = [
  ["spec"],
  ["wire"],
  ["json-schema"],
  ["host-profiles"],
  ["capture"],
  ["results"],
  ["client"],
  ["config"],
  ["server"],
  ["script"],
  ["engine"],
  ["checks"],
  ["report"],
  ["api"],
  ["login"],
  ["record"],
  ["hosts"],
  ["replay", "settle", "view", "diff", "workarounds", "fleet", "assert"],
  ["cli"],
];

export const layering = {
  files: ["src/**/*.{ts,tsx,cts}"],
  languageOptions: { parser: ts.parser },
  plugins: { project: { rules: { layers: layers(rows) } } },
  rules: { "project/layers": "error" },
};

export default ts.config(
  { ignores: ["dist", ".interop", "**/node_modules"] },
  js.configs.recommended,
  { languageOptions: { globals: globals.node } },
  {
    files: ["src/**/*.{ts,tsx}"],
    extends: [ts.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: { "@typescript-eslint/no-non-null-assertion": "error" },
  },
  layering,
);
