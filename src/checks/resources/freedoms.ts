import type { Freedom } from "../../server/demo/switches.ts";
import { addTool, editResult, onMethod } from "../../server/demo/wrap.ts";
import { span } from "../../spec/revisions.ts";
import { arrayAt } from "../../wire/json.ts";
import { promptClauses } from "../prompts/clauses.ts";
import { toolClauses } from "../tools/clauses.ts";
import { resourceClauses } from "./clauses.ts";

const LINK = { type: "resource_link", uri: "orders://order/A-1001", name: "order" };
const EMBEDDED = { type: "resource", resource: { uri: "orders://receipt", text: "Paid." } };

export const freedoms: Freedom[] = [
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
];
