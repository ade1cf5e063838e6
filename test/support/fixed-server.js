// A server with given tools, whose answers a test can bend. It speaks Streamable HTTP.
import { setTimeout as sleep } from "node:timers/promises";
import { onTestFinished } from "vitest";
import { listen } from "../../src/server/listen.ts";

export const toolsOf = (count) =>
  Array.from({ length: count }, (_, at) => ({
    name: `tool_${at}`,
    title: `Tool ${at}`,
    description: `Looks up record ${at}.`,
    inputSchema: {
      type: "object",
      properties: {
        query: { type: "string", description: "What to look for.", minLength: 1 },
        limit: { type: "integer", description: "How many.", minimum: 1, maximum: 100 },
        tags: { type: "array", items: { type: "string" } },
      },
      required: ["query"],
      additionalProperties: false,
    },
    annotations: { readOnlyHint: true },
  }));

/** `results` replace the usual ones by method. `frame` writes a response as an SSE stream, in one piece or two. */
export async function fixedServer({
  tools = toolsOf(2),
  results,
  frame,
  type,
  errors = {},
  delays = {},
} = {}) {
  const seen = [];
  const handle = async (request, response) => {
    if (request.method !== "POST") return void response.writeHead(405, { Allow: "POST" }).end();
    const { id, method, params } = JSON.parse(Buffer.concat(await request.toArray()));
    seen.push(method);
    if (id === undefined) return void response.writeHead(202).end();
    const result = {
      initialize: {
        protocolVersion: params?.protocolVersion,
        capabilities: { tools: {} },
        serverInfo: { name: "fixed", version: "1.0.0" },
      },
      "tools/list": { tools },
      "tools/call": { content: [{ type: "text", text: "Found it." }] },
      ...results,
    }[method];
    const error =
      errors[method] ?? (result ? undefined : { code: -32601, message: "No such method" });
    const text = JSON.stringify({ jsonrpc: "2.0", id, ...(error ? { error } : { result }) });
    await sleep(delays[method] ?? 0);
    response.setHeader("Content-Type", type ?? (frame ? "text/event-stream" : "application/json"));
    const [first, later] = [frame ? frame(text, method) : text].flat();
    if (later === undefined) return void response.end(first);
    response.write(first);
    await sleep(1000);
    response.end(later);
  };
  const { url, close } = await listen(handle, { path: "/mcp" });
  onTestFinished(close);
  return { url, seen, handle };
}
