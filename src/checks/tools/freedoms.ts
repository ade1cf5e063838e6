import { PIXEL } from "../../server/demo/orders/index.ts";
import type { Freedom } from "../../server/demo/switches.ts";
import { addTool } from "../../server/demo/wrap.ts";
import { structuredResult, textResult } from "../../server/kit/definition.ts";
import { has, MODERN, span } from "../../spec/revisions.ts";
import { isObject } from "../../wire/json.ts";
import { iconClauses } from "../icons/clauses.ts";
import { toolClauses } from "./clauses.ts";
import { jsonSchemaClauses } from "./json-schema-clauses.ts";

const link = { type: "resource_link", uri: "orders://order/A-1001", name: "An unlisted order" };

const COMPOSED = {
  type: "object",
  properties: { range: { $ref: "#/$defs/range" }, type: { enum: ["open", null] } },
  $defs: { range: { type: "array", prefixItems: [{ type: "integer" }], items: false } },
  if: { required: ["range"] },
  then: { required: ["type"] },
  "x-vendor": { type: 7 },
};

export const freedoms: Freedom[] = [
  {
    name: "tools/draft-07",
    summary: "Has a tool whose schema names draft 7 as its dialect.",
    advisories: ["tools/schema-dialect", "hosts/tuple-items"],
    permittedBy: [jsonSchemaClauses.dialectNamed],
    ...addTool({
      name: "older_dialect",
      inputSchema: {
        $schema: "http://json-schema.org/draft-07/schema#",
        type: "object",
        properties: { pair: { type: "array", items: [{ type: "string" }, { type: "integer" }] } },
        additionalProperties: false,
      },
    }),
  },
  {
    name: "tools/extra-arguments",
    summary: "Lets its tools take arguments that they do not know, and ignores those.",
    advisories: ["tools/misspelt-argument"],
    permittedBy: [toolClauses.extraArguments],
    setup({ tools }) {
      for (const { inputSchema } of tools.map(({ listing }) => listing)) {
        if (isObject(inputSchema)) delete inputSchema.additionalProperties;
      }
    },
  },
  {
    name: "tools/no-annotations",
    summary: "Says of no tool whether it only reads.",
    setup: ({ tools }) => tools.forEach(({ listing }) => delete listing.annotations),
  },
  {
    name: "tools/every-content",
    summary: "Has a tool that returns each kind of content of the revision.",
    permittedBy: [toolClauses.resourceLinks, toolClauses.embeddedResources],
    ...addTool({ name: "show_everything" }, (_args, { revision }) => ({
      content: [
        { type: "text", text: "", annotations: { audience: ["user"], priority: 0.5 } },
        { type: "image", data: PIXEL, mimeType: "image/png" },
        {
          type: "resource",
          resource: { uri: "orders://logo", mimeType: "image/png", blob: PIXEL },
        },
        ...(span("2025-03-26").includes(revision)
          ? [{ type: "audio", data: "UklGRg==", mimeType: "audio/wav" }]
          : []),
        ...(has(revision, "structuredContent") ? [link] : []),
      ],
    })),
  },
  {
    name: "tools/icons",
    summary: "Gives a tool two icons, one of them over plain http, which no client shows.",
    permittedBy: [iconClauses.safeSchemeOffered],
    advisories: ["icons/usable-scheme"],
    revisions: span("2025-11-25"),
    ...addTool({
      name: "pictured",
      icons: [{ src: `data:image/png;base64,${PIXEL}` }, { src: "http://shop.invalid/icon.png" }],
    }),
  },
  {
    name: "tools/large-result",
    summary: "Has a tool that returns 2 MB of text.",
    advisories: ["hosts/result-size"],
    ...addTool({ name: "dump" }, () => textResult("order ".repeat(350_000))),
  },
  {
    name: "composed-schemas",
    summary: "Has a tool whose schemas use $ref, prefixItems, if and a vendor's keyword.",
    permittedBy: [toolClauses.schemaFree, toolClauses.extraArguments],
    revisions: span("2025-11-25"),
    advisories: ["tools/misspelt-argument"],
    ...addTool({ inputSchema: COMPOSED, outputSchema: COMPOSED }, () =>
      structuredResult({ range: [1], type: null }),
    ),
  },
  {
    name: "array-output",
    summary: "Has a tool whose structured result is an array, and prints it with indents.",
    revisions: MODERN,
    ...addTool({ outputSchema: { type: "array", items: { type: "integer" } } }, () => ({
      ...textResult(JSON.stringify([1, 2], null, 2)),
      structuredContent: [1, 2],
    })),
    fresh: () => ({ setup: (definition) => void (definition.revisions = MODERN) }),
  },
];
