/** What a server is free to offer or leave out, and how it may list it. */
import { paginationClauses } from "../../../spec/clauses/features/pagination.ts";
import { toolClauses } from "../../../spec/clauses/features/tools.ts";
import { iconClauses } from "../../../spec/clauses/protocol/icons.ts";
import { jsonSchemaClauses } from "../../../spec/clauses/protocol/json-schema.ts";
import { jsonrpcClauses } from "../../../spec/clauses/protocol/jsonrpc.ts";
import { has, span } from "../../../spec/revisions.ts";
import { isObject, type JsonObject } from "../../../wire/json.ts";
import { textResult } from "../../kit/definition.ts";
import { PIXEL } from "../orders/index.ts";
import type { Freedom } from "../switches.ts";
import { addTool, onMethod } from "../wrap.ts";

const LISTS = /^(tools|prompts|resources|resources\/templates)\/list$/;
const link = { type: "resource_link", uri: "orders://order/A-1001", name: "An unlisted order" };

const onlyFeature = (name: string, summary: string, capabilities: JsonObject): Freedom => ({
  name: `features/${name}`,
  summary,
  permittedBy: [jsonrpcClauses.componentsOptional],
  setup: (definition) => void (definition.capabilities = { ...capabilities }),
});

export const offeringFreedoms: Freedom[] = [
  onlyFeature("none", "Declares no capability, and offers nothing.", {}),
  onlyFeature("tools-only", "Offers tools and nothing else.", { tools: {} }),
  {
    name: "lists/changing",
    summary: "Gains a tool half a second after it starts, and says so.",
    permittedBy: [toolClauses.setFree],
    fresh() {
      let timer: NodeJS.Timeout | undefined;
      return {
        method(call, next) {
          const grow = () => {
            const listing = { name: "latecomer", inputSchema: { type: "object" } };
            call.server.definition.tools.push({ listing, run: () => textResult("Here.") });
            call.server.listChanged("tools");
          };
          timer ??= setTimeout(grow, 500).unref();
          return next(call);
        },
      };
    },
  },
  {
    name: "pagination/none",
    summary: "Puts each list on one page.",
    setup: (definition) => void (definition.pageSize = Infinity),
  },
  {
    name: "pagination/one-by-one",
    summary: "Puts one item on each page.",
    setup: (definition) => void (definition.pageSize = 1),
  },
  {
    name: "pagination/empty-cursor",
    summary: "Starts each list with an empty page, whose cursor is the empty string.",
    advisories: ["pagination/empty-cursor"],
    permittedBy: [paginationClauses.anyString],
    ...onMethod(LISTS, async (call, proceed) => {
      const { cursor, ...params } = call.params;
      if (cursor === "") return proceed({ ...call, params });
      const page = await proceed();
      if (cursor !== undefined) return page;
      const [member = ""] = Object.keys(page);
      return { [member]: [], nextCursor: "" };
    }),
  },
  {
    name: "tools/draft-07",
    summary: "Has a tool whose schema names draft 7 as its dialect.",
    advisories: ["tools/schema-dialect"],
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
    ...addTool({ name: "dump" }, () => textResult("order ".repeat(350_000))),
  },
];
