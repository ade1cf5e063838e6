import { MCPServer } from "mcp-framework";

const [type = "stdio"] = process.argv.slice(2);
await new MCPServer({
  name: "on-mcp-framework",
  version: "1.0.0",
  basePath: import.meta.dirname,
  transport: { type, options: { port: Number(process.env.PORT) } },
}).start();
