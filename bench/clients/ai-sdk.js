// The AI SDK's MCP client as an agent would use it: it lists, calls each tool, and stays.
import { createMCPClient, ElicitationRequestSchema } from "@ai-sdk/mcp";
import { defaultsOf, stay } from "./agent.js";

const client = await createMCPClient({
  transport: { type: "http", url: process.argv[2] },
  capabilities: { elicitation: {} },
  name: "@ai-sdk/mcp",
});
client.onElicitationRequest(ElicitationRequestSchema, () => ({ action: "decline" }));

const tools = await client.tools();
await client.experimental_listPrompts();
await client.listResources();
for (const [name, tool] of Object.entries(tools)) {
  const abortSignal = name === "probe_cancel" ? AbortSignal.timeout(300) : undefined;
  await tool.execute(defaultsOf(tool.inputSchema.jsonSchema), { abortSignal }).catch(console.error);
}
stay();
