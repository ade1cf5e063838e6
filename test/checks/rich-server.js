// A stdio server on the official SDK (argument 1 or 2) that uses as many features as it can.
import { z } from "zod";

const second = process.argv[2] === "2";
const modules = second
  ? ["server", "server/stdio"]
  : ["sdk/server/mcp.js", "sdk/server/completable.js", "sdk/server/stdio.js"];
const sdk = Object.assign(
  {},
  ...(await Promise.all(modules.map((name) => import(`@modelcontextprotocol/${name}`)))),
);

const object = (shape) => (second ? z.object(shape) : shape);
const annotations = { readOnlyHint: true };
const text = (value) => ({ type: "text", text: value });
const read = (uri) => ({ contents: [{ uri: uri.href, text: "Paid." }] });

const tree = z.object({
  name: z.string(),
  get parts() {
    return z.array(tree);
  },
});
const inputSchema = object({
  query: z.string(),
  limit: z.number().int().optional(),
  range: z.tuple([z.string(), z.number()]).optional(),
  filter: z.record(z.string(), z.unknown()).optional(),
  tree: tree.optional(),
});
const outputSchema = object({
  mail: z.email(),
  at: z.iso.datetime(),
  price: z.number().multipleOf(0.01),
  state: z.discriminatedUnion(
    "kind",
    ["open", "held"].map((kind) => z.object({ kind: z.literal(kind) })),
  ),
  note: z.string().nullable(),
  tree,
});
const order = {
  mail: "nobody@example.com",
  at: "2026-01-01T00:00:00Z",
  price: 19.99,
  state: { kind: "open" },
  note: null,
  tree: { name: "box", parts: [{ name: "lid", parts: [] }] },
};

function build() {
  const server = new sdk.McpServer(
    { name: "rich", version: "1" },
    { capabilities: { logging: {} } },
  );
  server.registerTool("find", { annotations, inputSchema, outputSchema }, () => ({
    content: [text(JSON.stringify(order, null, 1))],
    structuredContent: order,
  }));
  server.registerTool("ask", { annotations }, async () => {
    const requestedSchema = { type: "object", properties: { weight: { type: "number" } } };
    await server.server.elicitInput({ message: "How heavy?", requestedSchema });
    return { content: [] };
  });
  server.registerResource("receipt", "shop://receipt", { mimeType: "text/plain" }, read);
  const template = new sdk.ResourceTemplate("shop://order/{id}", { complete: { id: () => ["1"] } });
  server.registerResource("order", template, {}, read);
  const argsSchema = object({ id: sdk.completable(z.string(), () => ["1"]) });
  server.registerPrompt("sum_up", { argsSchema }, () => ({
    messages: [{ role: "user", content: text("Sum it up.") }],
  }));
  return server;
}

if (second) sdk.serveStdio(build);
else await build().connect(new sdk.StdioServerTransport());
