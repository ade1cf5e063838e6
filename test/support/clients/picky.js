// A quick client with one weakness, for putting on trial. It lists the tools and calls the first.
// Usage: picky.js <weakness> <url | command>
import { spawn } from "node:child_process";
import { request } from "node:http";
import { createInterface } from "node:readline";

const [weakness, target] = process.argv.slice(2);
const refuse = (why) => (console.error(`Error: ${why}`), process.exit(1));

function overHttp() {
  let session = {};
  return async (message) => {
    const headers = {
      "Content-Type": "application/json",
      Accept: "application/json, text/event-stream",
      ...session,
    };
    const response = await new Promise((resolve) =>
      request(target, { method: "POST", headers }, resolve).end(JSON.stringify(message)),
    );
    let text = "";
    for await (const piece of response.setEncoding("utf8")) {
      if (weakness === "one-read" && text !== "") refuse("Unexpected end of JSON input");
      text += piece;
      if (weakness === "priming" && /^data: ?$/m.test(text)) refuse("Unexpected end of JSON input");
    }
    if (response.headers["mcp-session-id"])
      session = { "Mcp-Session-Id": response.headers["mcp-session-id"] };
    if (response.statusCode >= 300) refuse(`status ${response.statusCode}`);
    if (message.id === undefined) return undefined;
    const type = response.headers["content-type"];
    if (weakness === "charset" && type.includes(";")) refuse("unknown content type");
    if (weakness === "size" && text.length > 5000) refuse("the answer is too large");
    if (!type.startsWith("text/event-stream")) return JSON.parse(text);
    if (weakness === "unended" && !text.endsWith("\n\n")) refuse("the stream ended early");
    if (weakness === "renamed" && /^event: (?!message)/m.test(text)) refuse("no response");
    const events = text.split(/\r?\n\r?\n/).filter((event) => /^data: ?\S/m.test(event));
    const taken = events.filter((event) => weakness !== "unnamed" || /^event:/m.test(event));
    const found = taken
      .map((event) => JSON.parse(/^data:(.*)/m.exec(event)[1]))
      .find(({ id }) => id === message.id);
    return found ?? new Promise(() => setInterval(() => {}, 1000));
  };
}

function overStdio() {
  const server = spawn(target, { stdio: ["pipe", "pipe", "ignore"] });
  const lines = createInterface(server.stdout)[Symbol.asyncIterator]();
  return async (message) => {
    server.stdin.write(`${JSON.stringify(message)}\n`);
    if (message.id !== undefined) return JSON.parse((await lines.next()).value);
  };
}

const send = target.startsWith("http") ? overHttp() : overStdio();
// Ids differ from run to run, as a real client's may.
let id = process.pid;
async function ask(method, params) {
  const timer =
    weakness === "impatient" && method === "tools/call" && setTimeout(refuse, 1500, "timed out");
  const { result, error } = await send({ jsonrpc: "2.0", id: ++id, method, params });
  clearTimeout(timer);
  return result ?? refuse(error.message);
}

await ask("initialize", {
  protocolVersion: "2025-11-25",
  capabilities: {},
  clientInfo: { name: "picky", version: "1" },
});
await send({ jsonrpc: "2.0", method: "notifications/initialized" });
const { tools, nextCursor } = await ask("tools/list", {});
if (weakness === "keyword" && JSON.stringify(tools).includes('"multipleOf"')) process.exit(1);
if (weakness === "logs" && JSON.stringify(tools).includes('"multipleOf"'))
  console.log("skipped a tool");
if (weakness === "count" && tools.length > 40) refuse("too many tools");
if (weakness === "wants-more" && !tools.some(({ name }) => name === "absent"))
  refuse("no such tool");
if (weakness === "strict" && nextCursor === null) refuse("nextCursor must be a string");
if (weakness === "strict" && tools.some((tool) => !tool.inputSchema))
  refuse("inputSchema is required");
if (tools[0]) await ask("tools/call", { name: tools[0].name, arguments: {} });
process.exit(0);
