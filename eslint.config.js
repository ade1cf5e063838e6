import js from "@eslint/js";
import globals from "globals";
import ts from "typescript-eslint";

// The rows of docs/architecture.md. A folder imports only from rows above its own.
const rows = [
  ["spec"],
  ["wire"],
  ["json-schema"],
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

const layering = rows.flatMap((row, index) =>
  row.map((folder) => {
    const barred = rows
      .slice(index)
      .flat()
      .filter((other) => other !== folder);
    return {
      files: [`src/${folder}/**`],
      rules: {
        "no-restricted-imports": [
          "error",
          {
            patterns: [
              {
                regex: "^@modelcontextprotocol/",
                message: "The SDKs are under test, so the product never uses one.",
              },
              {
                regex: `^(\\.\\./)+(${[...barred, "index\\.ts"].join("|")})(/|$)`,
                message: `src/${folder} imports only from the rows above its own.`,
              },
            ],
          },
        ],
      },
    };
  }),
);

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
  ...layering,
);
