/** What the pages on tools, resources, prompts and the client's features leave a server free to do. */
import { cachingClauses } from "../../../spec/clauses/features/caching.ts";
import { elicitationClauses } from "../../../spec/clauses/features/elicitation.ts";
import { loggingClauses } from "../../../spec/clauses/features/logging.ts";
import { paginationClauses } from "../../../spec/clauses/features/pagination.ts";
import { promptClauses } from "../../../spec/clauses/features/prompts.ts";
import { resourceClauses } from "../../../spec/clauses/features/resources.ts";
import { toolClauses } from "../../../spec/clauses/features/tools.ts";
import { ERROR } from "../../../spec/names.ts";
import { MODERN, span } from "../../../spec/revisions.ts";
import { arrayAt } from "../../../wire/json.ts";
import { structuredResult, textResult } from "../../kit/definition.ts";
import { ask } from "../../kit/input.ts";
import type { Freedom } from "../switches.ts";
import { addTool, editResult, onMethod, RpcError } from "../wrap.ts";

const LINK = { type: "resource_link", uri: "orders://order/A-1001", name: "order" };
const EMBEDDED = { type: "resource", resource: { uri: "orders://receipt", text: "Paid." } };
const PAYMENT = {
  mode: "url",
  elicitationId: "pay",
  message: "Pay first.",
  url: "https://pay.example.invalid/",
};
const PAGE_2 = ' ?&=/+"\\ ü 💡';

const FORM = {
  message: "How should it be packed?",
  requestedSchema: {
    type: "object",
    properties: {
      weight: { type: "number", default: 1.5 },
      box: { type: "string", oneOf: [{ const: "s", title: "Small" }] },
      extras: { type: "array", items: { type: "string", enum: ["card", "ribbon"] } },
    },
  },
};

const COMPOSED = {
  type: "object",
  properties: { range: { $ref: "#/$defs/range" }, type: { enum: ["open", null] } },
  $defs: { range: { type: "array", prefixItems: [{ type: "integer" }], items: false } },
  if: { required: ["range"] },
  then: { required: ["type"] },
  "x-vendor": { type: 7 },
};

export const featuresFreedoms: Freedom[] = [
  {
    name: "empty-lists",
    summary: "Declares tools, prompts and resources, and has none.",
    permittedBy: [toolClauses.setFree, promptClauses.setFree, resourceClauses.setFree],
    setup: (definition) =>
      void Object.assign(definition, { tools: [], prompts: [], resources: [], templates: [] }),
  },
  {
    name: "odd-cursors",
    summary:
      "Opens its prompts with an empty page, whose cursor holds spaces, quotes and an emoji.",
    permittedBy: [paginationClauses.anyString],
    ...onMethod("prompts/list", (call, proceed) => {
      const { cursor } = call.params;
      if (cursor === undefined) return { prompts: [], nextCursor: PAGE_2 };
      return cursor === PAGE_2 ? proceed({ ...call, params: {} }) : proceed();
    }),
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
  {
    name: "linked-resources",
    summary:
      "Embeds and links resources that it does not list, in a tool's result and in a prompt.",
    permittedBy: [
      toolClauses.resourceLinks,
      toolClauses.embeddedResources,
      promptClauses.resourceLinks,
    ],
    revisions: span("2025-06-18"),
    ...addTool({}, () => ({ content: [LINK, EMBEDDED] })),
    ...editResult("prompts/get", (result) =>
      arrayAt(result, "messages").push({ role: "user", content: LINK }),
    ),
  },
  {
    name: "directory-resource",
    summary: "Lists a directory, and returns several files when it is read.",
    permittedBy: [resourceClauses.severalContents, resourceClauses.xdgTypes],
    setup: ({ resources }) =>
      void resources.unshift({
        listing: { uri: "file:///receipts/", name: "receipts", mimeType: "inode/directory" },
        read: () => ({ text: "" }),
      }),
    ...onMethod("resources/read", ({ params: { uri } }, proceed) =>
      uri === "file:///receipts/"
        ? { contents: ["a", "b%20c"].map((name) => ({ uri: uri + name, text: "Paid." })) }
        : proceed(),
    ),
  },
  {
    name: "rich-templates",
    summary: "Lists a template with path, query and prefix expressions.",
    permittedBy: [resourceClauses.templatesOffered],
    setup: ({ templates }) =>
      void templates.push({
        listing: { uriTemplate: "orders://search{/path*}{?region,item.name:3}", name: "search" },
        read: () => undefined,
      }),
  },
  {
    name: "varied-ttls",
    summary: "Gives each page its own ttlMs, and declares no listChanged.",
    permittedBy: [cachingClauses.hintsFree],
    revisions: MODERN,
    setup: ({ capabilities }) => void (capabilities.prompts = {}),
    ...editResult(/\/list$/, (result) => (result.ttlMs = result.nextCursor ? 86_400_000 : 1)),
  },
  {
    name: "input-everywhere",
    summary: "Asks the user to fill in a form before a read, a prompt or a call returns.",
    permittedBy: [
      toolClauses.inputRequired,
      promptClauses.inputRequired,
      resourceClauses.inputRequired,
      elicitationClauses.asked,
      elicitationClauses.modeOptional,
    ],
    revisions: MODERN,
    ...onMethod(/^(tools\/call|prompts\/get|resources\/read)$/, async (call, proceed) => {
      if (!call.session && call.params.name !== "quote_delivery")
        await ask(call, "packing", "elicitation/create", FORM);
      return proceed();
    }),
  },
  {
    name: "url-elicitation",
    summary: "Has a tool that first answers -32042, and later says that the elicitation is over.",
    permittedBy: [elicitationClauses.requiredError, elicitationClauses.completionSent],
    revisions: ["2025-11-25"],
    fresh() {
      const sent = new WeakSet<object>();
      return addTool({}, (_args, call) => {
        const { session } = call;
        if (session && !sent.has(session)) {
          sent.add(session);
          throw new RpcError(ERROR.urlElicitationRequired, "Pay first.", {
            data: { elicitations: [PAYMENT] },
          });
        }
        if (session) call.notify("notifications/elicitation/complete", { elicitationId: "pay" });
        return textResult("Paid.");
      });
    },
  },
  {
    name: "unprompted-logs",
    summary: "Logs, with null as the data, to a legacy client that has set no level.",
    permittedBy: [loggingClauses.sent],
    ...onMethod(/\/list$/, (call, proceed) => {
      const unset = call.session && !call.session.logLevel;
      if (unset) call.notify("notifications/message", { level: "notice", data: null });
      return proceed();
    }),
  },
];
