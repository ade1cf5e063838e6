// A short session by an official TypeScript SDK client. It prints what it got, as JSON.
// Usage: typescript.js <1|2|2-auto> <tool> <arguments as JSON> <url | command…>
const [sdk, name, args, ...target] = process.argv.slice(2);

async function load() {
  if (sdk !== "1") {
    return {
      ...(await import("@modelcontextprotocol/client")),
      ...(await import("@modelcontextprotocol/client/stdio")),
    };
  }
  return {
    ...(await import("@modelcontextprotocol/sdk/client/index.js")),
    ...(await import("@modelcontextprotocol/sdk/client/stdio.js")),
    ...(await import("@modelcontextprotocol/sdk/client/streamableHttp.js")),
  };
}

const { Client, StdioClientTransport, StreamableHTTPClientTransport } = await load();
const transport = /^https?:/.test(target[0])
  ? new StreamableHTTPClientTransport(new URL(target[0]))
  : new StdioClientTransport({ command: target[0], args: target.slice(1) });
const client = new Client(
  { name: `typescript-sdk-${sdk}`, version: "1.0.0" },
  sdk === "2-auto" ? { versionNegotiation: { mode: "auto" } } : {},
);

await client.connect(transport);
const { tools } = await client.listTools();
const params = { name, arguments: JSON.parse(args) };
const options = { onprogress: () => {} };
const { content } = await (sdk === "1"
  ? client.callTool(params, undefined, options)
  : client.callTool(params, options));
if (client.getServerCapabilities()?.resources) await client.listResources();
await transport.terminateSession?.();
await client.close();
console.log(JSON.stringify({ tools: tools.map((tool) => tool.name), text: content[0].text }));
