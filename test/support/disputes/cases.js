// Disputes between the till and the shop: what each side does, and the right ruling.
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { settle } from "../../../src/index.ts";
import { root, scratch } from "../command.js";
import { recordedLines, recordedTalk } from "./client.js";
import { startShop } from "./shop-http.js";
import { failure, respond } from "./shop.js";

const MODERN = "2026-07-28";
export const PRICE = {
  method: "tools/call",
  params: { name: "price", arguments: { item: "tea", limit: 5 } },
};
const CRASH = { status: 500, html: "<h1>Internal Server Error</h1>" };

export const renamed = (from, to) => (step) => {
  step.headers = Object.fromEntries(
    Object.entries(step.headers).map(([name, value]) => [name === from ? to : name, value]),
  );
};
export const withHeader = (name, value) => (step) => step.message && (step.headers[name] = value);
export const without = (name) => (step) => delete step.headers[name];
export const withIds =
  (make) =>
  ({ message }) =>
    message?.id !== undefined && (message.id = make(message.id));
export const both =
  (...habits) =>
  (step) =>
    habits.forEach((habit) => habit(step));
const onMethod = (method, edit) => (step) =>
  step.message?.method === method && edit(step.message, step);
export const lowerSession = renamed("Mcp-Session-Id", "mcp-session-id");
export const caseSensitive = ({ headers, names }) =>
  headers["mcp-session-id"] && !names.includes("Mcp-Session-Id") && 404;
export const needsHandshake = ({ message, session }) =>
  session && message.id !== undefined && !session.ready && 400;
export const needsSession = ({ message, headers }) =>
  message.method !== "initialize" && !headers["mcp-session-id"] && 400;
export const skipsInitialized = (steps) => steps.toSpliced(1, 1);
const vendorKey = ({ message }) =>
  message.id > 1 && (message.params._meta = { ...message.params._meta, "com.till/trace": "a1" });
const chunked = withHeader("Transfer-Encoding", "chunked");

/** A quirk that strikes on every nth request that it would. */
export function every(n, quirk) {
  let count = 0;
  return (request) => quirk(request) && ++count % n === 0 && quirk(request);
}

const server = (name, quirk, client, check, ...differences) => ({
  name,
  quirk,
  client,
  check,
  differences,
  party: "server",
});
const client = (...parts) => ({ ...server(...parts), party: "client" });
const onStdio = (dispute) => ({ ...dispute, stdio: true });

export const DISPUTES = [
  server(
    "a session header looked up by its case",
    caseSensitive,
    { habit: lowerSession },
    "http/header-name-case",
    /mcp-session-id, in lower case/,
  ),
  server(
    "a server that reads only lower-case names",
    ({ names }) => names.includes("Content-Type") && 415,
    {},
    "http/header-name-case",
    /spelled Content-Type/,
  ),
  server(
    "a mirrored header looked up by its case",
    ({ names }) => !names.includes("Mcp-Method") && 400,
    { revision: MODERN, habit: renamed("Mcp-Method", "MCP-METHOD") },
    "http/header-name-case",
    /MCP-METHOD/,
  ),
  server(
    "headers read by position",
    ({ names, verb }) =>
      verb === "POST" && names.indexOf("Accept") < names.indexOf("Content-Type") && 400,
    {},
    "http/header-order",
    /another order/,
  ),
  server(
    "Accept compared as one string",
    ({ headers, verb }) =>
      verb === "POST" && headers.accept !== "application/json, text/event-stream" && 406,
    { habit: withHeader("Accept", "text/event-stream, application/json") },
    "http/accept-list",
    /Accept header is "text/,
  ),
  server(
    "a charset refused",
    ({ headers }) => /charset/.test(headers["content-type"]) && 415,
    { habit: withHeader("Content-Type", "application/json; charset=utf-8") },
    "http/content-type-charset",
    /charset=utf-8/,
  ),
  server(
    "a chunked body refused",
    ({ headers }) => headers["transfer-encoding"] && 411,
    { habit: chunked },
    "http/chunked-body",
    /chunked/,
  ),
  server(
    "a header that no table lists",
    ({ headers }) => headers["accept-language"] === "*" && CRASH,
    {},
    "settle/request-served",
    /Accept-Language/,
  ),
  server(
    "a string id refused",
    ({ message }) => typeof message.id === "string" && 400,
    { habit: withIds((id) => `call-${id}`) },
    "jsonrpc/id-types",
    /is a string, not a number/,
  ),
  server(
    "an id split at its colon",
    ({ message }) =>
      /:/.test(message.id) && { json: { ...respond(message), id: message.id.split(":")[0] } },
    { habit: withIds((id) => (id > 1 ? `till:${id}` : id)) },
    "jsonrpc/id-echoed",
    /"till:2"/,
  ),
  server(
    "the id 0 taken for no id",
    ({ message }) => message.id === 0 && { status: 202 },
    { habit: withIds((id) => id - 1) },
    "jsonrpc/id-types",
    /id is 0/,
  ),
  server(
    "a string id inside a chunked body",
    ({ message, headers }) => typeof message.id === "string" && headers["transfer-encoding"] && 400,
    {
      habit: both(
        chunked,
        withIds((id) => `call-${id}`),
      ),
    },
    "jsonrpc/id-types",
    /is a string/,
    /chunked/,
  ),
  server(
    "a vendor's key in _meta refused",
    ({ body }) => body.includes("com.till") && 400,
    { revision: MODERN, habit: vendorKey },
    "meta/vendor-key",
    /com\.till\/trace/,
  ),
  server(
    "a capability that closes the connection",
    ({ message }) => message.params?.capabilities?.roots && "cut",
    {},
    "lifecycle/unknown-capability",
    /capabilities\.roots/,
  ),
  server(
    "a request without params",
    ({ message }) => message.id && !message.params && CRASH,
    { habit: onMethod("tools/list", (message) => delete message.params) },
    "jsonrpc/params-optional",
    /\.params is missing/,
  ),
  server(
    "a body matched by its first key",
    ({ body }) => body && !body.startsWith('{"jsonrpc"') && 400,
    {},
    "jsonrpc/any-spelling",
    /keys of the message/,
  ),
  server(
    "JSON with line breaks",
    ({ body }) => body.includes("\n") && 400,
    { habit: (step) => (step.body = JSON.stringify(step.message, null, 2)) },
    "jsonrpc/any-spelling",
    /white space/,
  ),
  server(
    "a number written 5.0",
    ({ body }) => body.includes("5.0") && 400,
    {
      ask: PRICE,
      habit: (step) => (step.body = JSON.stringify(step.message).replace(":5}", ":5.0}")),
    },
    "jsonrpc/any-spelling",
    /limit is written 5\.0/,
  ),
  server(
    "a client's name outside ASCII",
    ({ body }) => body.includes("é") && CRASH,
    { habit: onMethod("initialize", ({ params }) => (params.clientInfo.name = "caissé")) },
    "settle/request-served",
    /clientInfo\.name is "caissé"/,
  ),
  server(
    "an argument that breaks the server",
    ({ body }) => body.includes('"limit"') && CRASH,
    { ask: PRICE },
    "settle/request-served",
    /arguments\.limit/,
  ),
  server(
    "a newer version refused with a page",
    ({ body }) => body.includes("2027-03-01") && CRASH,
    { habit: onMethod("initialize", ({ params }) => (params.protocolVersion = "2027-03-01")) },
    undefined,
    /protocolVersion is "2027-03-01"/,
  ),
  server(
    "a request left hanging after a GET",
    ({ session, verb }) => verb === "POST" && session?.listening && "silence",
    { steps: (all) => all.toSpliced(2, 0, { verb: "GET" }) },
    "http/get-stream-first",
    /GET request comes first/,
  ),
  server(
    "a session lost in a pause",
    ({ session, message }) => message.id && Date.now() - session?.lastAt > 900 && 400,
    { habit: (step) => (step.pauseMs = step.index === 2 ? 1200 : 0) },
    "lifecycle/pause",
    /pause of 1\.\d s/,
  ),
  server(
    "a batch refused in 2025-03-26",
    ({ body }) => body.startsWith("[") && 400,
    {
      revision: "2025-03-26",
      habit: onMethod("tools/list", (message, step) => (step.body = JSON.stringify([message]))),
    },
    undefined,
    /batch of 1/,
  ),
  server(
    "a ping that is unknown",
    ({ message }) => message.method === "ping" && { json: failure(message.id, -32601, "No") },
    { ask: { method: "ping" } },
    undefined,
    /the request is ping/,
  ),
  server(
    "an ended session that gets 400",
    ({ headers, session }) => headers["mcp-session-id"] && !session && 400,
    { steps: (all) => all.toSpliced(2, 0, { verb: "DELETE" }) },
    undefined,
    /DELETE/,
  ),
  server(
    "every answer with the same id",
    ({ message }) =>
      message.method !== "initialize" && message.id && { json: { ...respond(message), id: 0 } },
    {},
    "jsonrpc/id-echoed",
  ),
  client(
    "a client that skips notifications/initialized",
    needsHandshake,
    { steps: skipsInitialized },
    "client/initialized-sent",
    /notifications\/initialized is not sent/,
  ),
  client(
    "a client that drops the session id",
    needsSession,
    { habit: without("Mcp-Session-Id") },
    "client/session-id-sent",
    /Mcp-Session-Id header is missing/,
  ),
  client(
    "a client that accepts only JSON",
    ({ headers, verb }) => verb === "POST" && !/event-stream/.test(headers.accept) && 406,
    { habit: withHeader("Accept", "application/json") },
    "client/accept-header",
    /Accept header/,
  ),
  client(
    "a client that sends no version header",
    ({ headers, session }) => session && !headers["mcp-protocol-version"] && 400,
    { habit: without("MCP-Protocol-Version") },
    "client/version-header",
    /Protocol-Version header is missing/,
  ),
  client(
    "a client that uses an id again",
    ({ session, message }) => session?.ids.includes(message.id) && 400,
    { steps: (all) => [...all, structuredClone(all[2])] },
    "client/unique-ids",
    /tools\/list comes first/,
    /used again/,
  ),
  client(
    "a client that mirrors no name",
    ({ headers, message }) => message.params?.name && !headers["mcp-name"] && 400,
    { revision: MODERN, ask: PRICE, habit: without("Mcp-Name") },
    "client/mirrored-headers",
    /Mcp-Name header is missing/,
  ),
  client(
    "a client that leaves out jsonrpc",
    ({ message, verb }) => verb === "POST" && !message.jsonrpc && 400,
    { habit: onMethod("tools/list", (message) => delete message.jsonrpc) },
    undefined,
    /\.jsonrpc is missing/,
  ),
  {
    ...server(
      "both at fault",
      (request) => caseSensitive(request) || needsHandshake(request),
      { habit: lowerSession, steps: skipsInitialized },
      undefined,
      /in lower case/,
      /initialized is not sent/,
    ),
    also: ["client"],
  },
  onStdio(
    server(
      "a crash on a string id",
      "dies-of-string-id",
      { habit: withIds((id) => (id > 1 ? "b7" : id)) },
      "jsonrpc/id-types",
      /is a string/,
    ),
  ),
  onStdio(
    server(
      'the id "2" answered as 2',
      "numbers-ids",
      { habit: withIds((id) => (id > 1 ? "2" : id)) },
      "jsonrpc/id-echoed",
      /string of digits/,
    ),
  ),
  onStdio(
    server(
      "no answer to the id 0",
      "drops-id-0",
      { habit: withIds((id) => (id > 1 ? 0 : id)) },
      "jsonrpc/id-types",
      /id is 0/,
    ),
  ),
  onStdio(
    server(
      "a message in two writes",
      "one-read-one-message",
      {
        habit: onMethod(
          "tools/list",
          (message, step) => (step.writes = `${JSON.stringify(message)}\n`.split(/(?="params")/)),
        ),
      },
      "stdio/split-message",
      /several writes/,
    ),
  ),
  onStdio(
    server(
      "a closed _meta",
      "closed-meta",
      { revision: MODERN, habit: vendorKey },
      "meta/vendor-key",
      /com\.till/,
    ),
  ),
  {
    ...onStdio(
      client(
        "a crash on a stray cancellation",
        "dies-of-notification",
        {
          steps: (all) =>
            all.toSpliced(2, 0, {
              message: {
                jsonrpc: "2.0",
                method: "notifications/cancelled",
                params: { requestId: 50 },
              },
            }),
        },
        undefined,
        /notifications\/cancelled/,
      ),
    ),
    also: ["server"],
  },
  onStdio(
    client(
      "a client that never says it is initialized",
      "strict-handshake",
      { steps: skipsInitialized },
      "client/initialized-sent",
      /initialized is not sent/,
    ),
  ),
];

export const shopCommand = (quirk = "none") => [
  process.execPath,
  join(root, "test/support/disputes/shop-stdio.js"),
  quirk,
];

/** Records a dispute and settles it. `mend()` returns the target without the quirk. */
export async function settled({ quirk, client, stdio, stream }, options = {}) {
  const shop = stdio ? undefined : await startShop(quirk, { stream });
  onTestFinished(() => shop?.close());
  const against = shop ? { url: shop.url } : { command: shopCommand(quirk) };
  const file = await (shop
    ? recordedTalk(shop.url, client)
    : recordedLines(against.command, client));
  const out = join(scratch(), "bundle");
  const mend = () => (shop ? (shop.mend(), against) : { command: shopCommand() });
  return {
    report: await settle(file, { against, out, ...options }),
    file,
    out,
    against,
    shop,
    mend,
  };
}
