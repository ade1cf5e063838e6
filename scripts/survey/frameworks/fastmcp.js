import { FastMCP } from "fastmcp";
import { z } from "zod";

const server = new FastMCP({ name: "on-fastmcp", version: "1.0.0" });
server.addTool({
  name: "shout",
  description: "Gives a text in capitals.",
  annotations: { readOnlyHint: true },
  parameters: z.object({ text: z.string() }),
  execute: async ({ text }) => text.toUpperCase(),
});
server.addResource({ uri: "note://motto", name: "motto", load: async () => ({ text: "Onward" }) });
server.addPrompt({
  name: "greet",
  arguments: [{ name: "whom", required: true }],
  load: async ({ whom }) => `Greet ${whom}.`,
});

await server.start(
  process.argv[2] === "http"
    ? { transportType: "httpStream", httpStream: { port: Number(process.env.PORT) } }
    : { transportType: "stdio" },
);
