// Public bug reports, re-created at the wire. Each name is an issue or a pull request on GitHub.
// The right answers are model-labelled.
import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { expect, test } from "vitest";
import { settle } from "../../src/index.ts";
import { bin, root, run, scratch } from "../support/command.js";
import { recorded } from "../support/disputes/client.js";
import { sdkOne } from "../support/disputes/deployments.js";
import { plainCommand, plainHandler, respond, serving } from "../support/plain-server.js";

const CLIENT = join(root, "test/support/clients/reported.js");
const JSON_TYPE = { "content-type": "application/json" };
const price = (item = { type: "string" }) => ({
  name: "price",
  inputSchema: { type: "object", properties: { item } },
  annotations: { readOnlyHint: true },
});
const TOOLS = [price()];

const reply = (response, status, body, headers) =>
  response.writeHead(status, { ...JSON_TYPE, ...headers }).end(JSON.stringify(body));
const refusal = (message) => ({ jsonrpc: "2.0", id: null, error: { code: -32000, message } });
const http =
  (first, tools = TOOLS) =>
  async () => ({ url: await serving(plainHandler({ tools, first })) });
const sdk = (options) => async () => ({ url: await sdkOne(options) });
const stdio = (each) => () => ({ command: plainCommand({ each }) });
const onStdio = (method, answer) =>
  stdio(`if (message.method === "${method}")
    return console.log(JSON.stringify({ jsonrpc: "2.0", id: message.id, ...${JSON.stringify(answer)} }));`);
const isNotification = (message) => message?.method && message.id === undefined;

function forgetsIdleSessions() {
  const lastSeen = new Map();
  return http((message, response, { headers }) => {
    const opens = message?.method === "initialize";
    const id = opens ? randomUUID() : headers["mcp-session-id"];
    if (!opens && !(Date.now() - lastSeen.get(id) < 1000))
      return reply(response, 400, refusal("No valid session ID"));
    lastSeen.set(id, Date.now());
    return opens && reply(response, 200, respond(message), { "mcp-session-id": id });
  })();
}

async function dropsResponseHeaders() {
  const direct = await sdkOne();
  const url = await serving(async (request, response) => {
    const { method, headers } = request;
    const body = method === "POST" ? Buffer.concat(await request.toArray()) : undefined;
    const passed = Object.entries(headers).filter(([name]) =>
      /^(accept$|content-t|mcp-)/.test(name),
    );
    const answer = await fetch(direct, { method, body, headers: passed });
    const type = answer.headers.get("content-type");
    response.writeHead(answer.status, type ? { "content-type": type } : {});
    response.end(await answer.text());
  });
  return { url, direct };
}

// A row is settled from a recording. With `inFile` it is also settled without the server. With
// `onTrial` the client is put on trial too, or "only" that, since a trial takes many runs.
const REPORTS = {
  "zai-org/zai-coding-plugins#38": {
    server: http((message, response) => isNotification(message) && response.writeHead(200).end()),
    habit: "needs-202-or-type",
    party: "server",
    cause: /202/,
  },
  "modelcontextprotocol/java-sdk#748": {
    server: http(
      (message, response) =>
        isNotification(message) && response.writeHead(202, { "content-type": "text/plain" }).end(),
    ),
    habit: "knows-two-types",
    party: "client",
    cause: /text\/plain/,
    needsClient: true,
    onTrial: true,
  },
  "springfall2008/batpred#3496": {
    server: sdk({ edit: ({ capabilities }) => capabilities && (capabilities.tools = TOOLS) }),
    party: "server",
    cause: /capabilities\.tools/,
  },
  "democratize-technology/vikunja-mcp#31": {
    server: onStdio("tools/list", { error: { code: -32603, message: "No property _zod" } }),
    party: "server",
    cause: /-32603/,
    onTrial: "only",
  },
  "gensecaihq/Wazuh-MCP-Server#59": {
    server: http(
      (message, response) =>
        message?.method === "tools/list" &&
        reply(response, 200, [{ ...respond(message, TOOLS), error: null }]),
    ),
    party: "server",
    cause: /array of messages|error/,
    inFile: true,
  },
  "Anil-matcha/awesome-gpt-6-astra#11": {
    server: onStdio("tools/list", {
      result: { tools: [price(), { ...price(), name: "keys", outputSchema: { type: "array" } }] },
    }),
    party: "server",
    cause: /outputSchema/,
  },
  "esengine/DeepSeek-Reasonix#7525": {
    server: stdio(`const text = JSON.stringify(respond(message));
      if (text) return process.stdout.write("Content-Length: " + text.length + "\\r\\n\\r\\n" + text);`),
    party: "server",
    cause: /Content-Length/,
    inFile: true,
  },
  "stripe/ai#339": {
    server: http((message) => message?.params?.protocolVersion === "2025-11-25"),
    party: "server",
    cause: /protocolVersion.*2025-11-25/,
    timeoutMs: 3000,
  },
  "modelcontextprotocol/python-sdk#2432": {
    server: http((_, response) =>
      response.writeHead(200, { "content-type": "text/plain" }).end("Service is up"),
    ),
    party: "server",
    cause: /text\/plain/,
    inFile: true,
  },
  "DAWNCR0W/affine-mcp-server#301": {
    server: forgetsIdleSessions,
    habit: "pauses",
    party: "server",
    cause: /pause|404/,
  },
  "masumi-network/Citadel#45": {
    server: sdk(),
    habit: "accepts-anything",
    party: "client",
    cause: /Accept "\*\/\*", which does not list/,
    onTrial: "only",
  },
  "Hmbown/Codewhale#1488": {
    server: sdk(),
    habit: "no-session-id",
    party: "client",
    cause: /Mcp-Session-Id/i,
  },
  "agentic-community/mcp-gateway-registry#1097": {
    server: dropsResponseHeaders,
    party: "intermediary",
    onTrial: "only",
    cause: /Mcp-Session-Id/i,
  },
  "HarperFast/harper#1694": {
    server: http(
      (message, response, { headers }) =>
        message?.method !== "initialize" &&
        !headers["mcp-protocol-version"] &&
        reply(response, 400, refusal("MCP-Protocol-Version mismatch")),
    ),
    habit: "no-version-header",
    party: "client",
    cause: /MCP-Protocol-Version/i,
  },
  "labring/FastGPT#6451": {
    server: http(undefined, [price({ type: ["string", "null"], description: "What to price." })]),
    habit: "one-type",
    party: "client",
    cause: /properties\.item\.type/,
    needsClient: true,
    onTrial: true,
  },
};

async function deploy({ server, habit = "none" }) {
  const { direct, ...against } = await server();
  return { against, upstream: direct && { url: direct }, args: [CLIENT, habit] };
}

function expectRuling({ settlement: { party, ruling } }, report) {
  expect(party, ruling).toBe(report.party);
  expect(ruling).toMatch(report.cause);
}

const rows = (wanted) => Object.entries(REPORTS).filter(([, report]) => wanted(report));

test.for(rows(({ onTrial }) => onTrial))("%s, with the client on trial", async ([, report]) => {
  const { args, ...options } = await deploy(report);
  const client = [process.execPath, ...args, options.against.url ? "{url}" : "{command}"];
  expectRuling(await settle(undefined, { client, repeat: 1, ...options }), report);
});

/** The client's failing session, through `record`. */
async function recordingOf({ url, command }, args) {
  const fails = async (...target) =>
    expect(await run(process.execPath, [...args, ...target])).toMatchObject({ code: 1 });
  if (url) return recorded(url, fails);
  const out = join(scratch(), "capture.jsonl");
  await fails(process.execPath, bin, "record", "--out", out, "--", ...command);
  return out;
}

test.for(rows(({ onTrial }) => onTrial !== "only"))("%s, from a recording", async ([, report]) => {
  const { args, ...options } = await deploy(report);
  const file = await recordingOf(options.against, args);
  if (report.inFile) expectRuling(await settle(file), report);
  const settled = await settle(file, { repeat: 1, timeoutMs: report.timeoutMs, ...options });
  if (report.needsClient) expect(settled.settlement.party).toBe("undetermined");
  else expectRuling(settled, report);
});
