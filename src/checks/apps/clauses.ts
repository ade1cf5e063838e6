/** MCP Apps, as far as it binds a server, or a host in what it sends to one. */
import { defineClauses } from "../../spec/define.ts";

export const appClauses = defineClauses("apps", {
  uiScheme: { binds: "server", at: "jf2xyp", summary: "The URI of an app starts with `ui://`." },
  htmlType: {
    binds: "server",
    at: "zctd5x",
    summary: "An app's contents have the type `text/html;profile=mcp-app`.",
  },
  textOrBlob: {
    binds: "server",
    at: "7l5jhd",
    summary: "An app's contents come as `text`, or in Base64 as `blob`.",
  },
  htmlDocument: { binds: "server", at: "pppsds", summary: "An app is a valid HTML5 document." },
  resourceExists: {
    binds: "server",
    at: "6q1yxd",
    summary: "The server has the resource that a tool links to.",
  },
  unlisted: {
    binds: "server",
    at: "r1awrj",
    summary: "A server can leave an app out of its list of resources.",
  },
  nestedLink: {
    binds: "server",
    at: "jso366 4xnje6",
    level: "MAY",
    summary:
      "A tool's link belongs in `_meta.ui`. The flat key `ui/resourceUri` is on its way out.",
  },
  toolMeta: {
    binds: "server",
    at: "nyt4y4 n5x659",
    level: "SHOULD",
    summary:
      "A tool's `_meta.ui` is an object, whose `visibility` is a list of `model` and `app`. Only a type says so.",
  },
  resourceMeta: {
    binds: "server",
    at: "exhfjc",
    level: "SHOULD",
    summary:
      "An app's contents carry its policy in `_meta.ui`: lists of origins, and an object for each permission. Only a type says so.",
  },
  capabilityChecked: {
    binds: "server",
    at: "f4ry2a",
    declaredBy: [],
    summary: "A server looks at the client's capabilities before it offers tools that need an app.",
  },
  textFallback: {
    binds: "server",
    at: "3pvrsi",
    declaredBy: [],
    summary: "A tool with an app also works with text alone.",
  },
  contentKept: {
    binds: "server",
    at: "yo84ab",
    summary: "A tool's result has useful `content`, also for a host that shows its app.",
  },
  toolVariants: {
    binds: "server",
    at: "i4narf",
    summary: "A server can offer other tools to a host that shows apps than to one that does not.",
  },
  mimeTypesDeclared: {
    binds: "client",
    at: "0moycm",
    summary: "A host that declares the extension lists the types that it can show, in `mimeTypes`.",
  },
});
