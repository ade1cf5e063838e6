// LangChain's MCP adapter as an agent would use it: it lists, calls each tool, and stays.
import { MCPAdapter } from "@langchain/mcp-adapters";
import { defaultsOf, stay } from "./agent.js";

const adapter = new MCPAdapter({ servers: { probe: { url: process.argv[2] } } });
for (const tool of await adapter.listTools()) {
  const signal = tool.name.endsWith("probe_cancel") ? AbortSignal.timeout(300) : undefined;
  await tool.invoke(defaultsOf(tool.schema), { signal }).catch(console.error);
}
stay();
