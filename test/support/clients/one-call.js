// The TypeScript SDK 1.x client: lists the tools at a URL, and calls the first.
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

const client = new Client({ name: "one-call", version: "1.0.0" });
await client.connect(new StreamableHTTPClientTransport(new URL(process.argv[2])));
const { tools } = await client.listTools();
await client.callTool({ name: tools[0].name, arguments: {} });
await client.close();
