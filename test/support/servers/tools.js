// What the small SDK servers offer: a tool that reads, one that writes, a resource and a prompt.
import { appendFileSync } from "node:fs";
import { z } from "zod";

const text = (value) => ({ content: [{ type: "text", text: value }] });

/** With a last argument "mended", a server uses every setting that mends a fault of its SDK. */
export const mended = process.argv[3] === "mended";

/** `shape` turns zod fields into what this SDK takes as a schema. */
export function furnish(server, shape) {
  const noted = (name, answer) => (args) => {
    if (process.env.CALL_LOG) appendFileSync(process.env.CALL_LOG, `${name}\n`);
    return answer(args);
  };
  const region = z.string().meta({ "x-mcp-header": "Region" });
  const limit = z.number().int().meta({ "x-mcp-header": "Limit" }).optional();
  server.registerTool(
    "find",
    { inputSchema: shape({ region, limit }), annotations: { readOnlyHint: true } },
    noted("find", (args) => text(`Nothing in ${args.region}.`)),
  );
  server.registerTool(
    "erase",
    { inputSchema: shape({ id: z.string() }) },
    noted("erase", () => text("Erased.")),
  );
  server.registerResource("motto", "shop://motto", { mimeType: "text/plain" }, (uri) => ({
    contents: [{ uri: uri.href, text: "Open all hours." }],
  }));
  server.registerPrompt("greet", { argsSchema: shape({ name: z.string() }) }, ({ name }) => ({
    messages: [{ role: "user", content: { type: "text", text: `Greet ${name}.` } }],
  }));
  return server;
}

export function announce(http) {
  http.listen(0, "127.0.0.1", () => console.log(`http://127.0.0.1:${http.address().port}/mcp`));
}
