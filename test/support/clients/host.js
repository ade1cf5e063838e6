// An official TypeScript SDK client that behaves like a host: it lists, calls and then stays.
// Usage: host.js <1|2|2-auto> <listens|deaf> <url | command…>
const [sdk, ears, ...target] = process.argv.slice(2);
const first = sdk === "1";

const parts = first
  ? ["sdk/client/index.js", "sdk/client/stdio.js", "sdk/client/streamableHttp.js", "sdk/types.js"]
  : ["client", "client/stdio"];
const modules = await Promise.all(parts.map((part) => import(`@modelcontextprotocol/${part}`)));
const { Client, StdioClientTransport, StreamableHTTPClientTransport, ...types } = Object.assign(
  {},
  ...modules,
);

const onChanged = () => {};
const client = new Client(
  { name: `typescript-sdk-${sdk}`, version: "1.0.0" },
  {
    capabilities: { roots: {}, sampling: {}, elicitation: { form: { applyDefaults: true } } },
    ...(sdk === "2-auto" && { versionNegotiation: { mode: "auto" } }),
    ...(ears === "listens" && {
      listChanged: { tools: { onChanged }, prompts: { onChanged }, resources: { onChanged } },
    }),
  },
);
const handle = (method, schema, result) =>
  client.setRequestHandler(first ? types[schema] : method, () => result);
handle("roots/list", "ListRootsRequestSchema", { roots: [{ uri: "file:///project" }] });
handle("elicitation/create", "ElicitRequestSchema", { action: "accept", content: {} });
handle("sampling/createMessage", "CreateMessageRequestSchema", {
  role: "assistant",
  content: { type: "text", text: "ok" },
  model: "none",
});

await client.connect(
  /^https?:/.test(target[0])
    ? new StreamableHTTPClientTransport(new URL(target[0]))
    : new StdioClientTransport({ command: target[0], args: target.slice(1) }),
);
process.on("SIGTERM", () => client.close().finally(() => process.exit()));

const tools = [];
let cursor;
do {
  const page = await client.listTools(cursor === undefined ? undefined : { cursor });
  tools.push(...page.tools);
  cursor = page.nextCursor;
} while (cursor !== undefined);
await client.listPrompts();
await client.listResources();

for (const { name, inputSchema } of tools) {
  const defaults = Object.entries(inputSchema.properties ?? {}).map(([key, p]) => [key, p.default]);
  const params = { name, arguments: Object.fromEntries(defaults) };
  if (name === "probe_schema") params.arguments.schema_as_json = JSON.stringify(inputSchema);
  const options = { onprogress() {}, ...(name === "probe_cancel" && { timeout: 300 }) };
  const call = first
    ? client.callTool(params, undefined, options)
    : client.callTool(params, options);
  await call.catch((error) => console.error(`${name}: ${error.message}`));
}
setInterval(() => {}, 60_000);
