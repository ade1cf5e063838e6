// Plays a host that is set up as opencode is. It drops the tool `unlucky` and strips `maximum`.
// The first argument is its behaviour, and the second a file for what it was given.
import { spawn } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

const [behaviour, log, first] = process.argv.slice(2);
if (first === "--version") {
  console.log("99.0.0");
  process.exit(0);
}
if (behaviour === "hangs") {
  const child = spawn(process.execPath, ["-e", "setInterval(() => {}, 1000)"], { detached: true });
  writeFileSync(log, JSON.stringify({ pids: [process.pid, child.pid] }));
  await new Promise(() => setInterval(() => {}, 1000));
}

const { mcp, provider } = JSON.parse(readFileSync("opencode.json", "utf8"));
const [[server, { url, command }]] = Object.entries(mcp);
const client = new Client({ name: "scripted", version: "1" });
await client.connect(
  url
    ? new StreamableHTTPClientTransport(new URL(url))
    : new StdioClientTransport({ command: command[0] }),
);
const { tools: listed } = await client.listTools().catch(() => ({ tools: [] }));
const tools = listed
  .filter(({ name }) => name !== "unlucky")
  .map(({ name, description, inputSchema }) => ({
    function: { name: `${server}_${name}`, description, parameters: inputSchema },
  }));
tools.push({ function: { name: "bash", parameters: { type: "object" } } });

const messages = [];
const called = [];
for (;;) {
  const body = JSON.stringify({ tools, messages }, (key, value) =>
    key === "maximum" ? undefined : value,
  );
  const answer = await fetch(`${provider.mock.options.baseURL}/chat/completions`, {
    method: "POST",
    body,
  });
  const [call] =
    JSON.parse(/^data: (.*)/.exec(await answer.text())[1]).choices[0].delta.tool_calls ?? [];
  if (!call) break;
  called.push(call.function.name);
  const name = call.function.name.slice(server.length + 1);
  const { content } = await client
    .callTool({
      name,
      arguments: JSON.parse(call.function.arguments),
    })
    .catch(({ message }) => ({ content: [{ text: message }] }));
  messages.push({ role: "tool", tool_call_id: call.id, content: content[0].text.slice(0, 100) });
}
const unasked = await client.callTool({ name: "wipe", arguments: {} }).catch(() => {});
writeFileSync(log, JSON.stringify({ env: process.env, called, unasked, messages }));
await client.close();
