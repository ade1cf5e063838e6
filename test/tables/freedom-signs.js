// How each freedom shows on the wire. One that did nothing would pass every check, so its sign
// must be there with the freedom, and absent without it.
import { setTimeout as sleep } from "node:timers/promises";
import { setHeader } from "../../src/client/draft.ts";

/** The pattern is in the traffic of a `check`, as support/wire-text.js writes it. */
const shows = (pattern) => ({ inCheck: (texts) => texts.some((text) => pattern.test(text)) });
const hides = (pattern) => ({ inCheck: (texts) => !shows(pattern).inCheck(texts) });

/** For what a quick `check` does not provoke: a session that returns whether it saw the sign. */
const byHand = (play, options) => ({ play, revision: "2025-11-25", ...options });

const slowCall = (session, ms) =>
  session.start("tools/call", { name: "export_orders", arguments: { duration_ms: ms, steps: 1 } });

async function answersAfterCancellation(session) {
  const call = slowCall(session, 1500);
  await session.request("ping");
  await sleep(200);
  await session.notify("notifications/cancelled", { requestId: call.request.id });
  await session.await(slowCall(session, 2000));
  return call.result !== undefined;
}

async function answersOutOfOrder(session) {
  let overtaken = 0;
  for (let round = 0; round < 9; round++) {
    const list = session.start("prompts/list");
    await sleep(15);
    const ping = session.start("ping");
    // A busy reader gets both answers in one read, so the order is noted as the ping's is read.
    let first;
    await ping.until(() => ping.settled && ((first ??= !list.settled), true), 10_000);
    if (first) overtaken++;
    await session.await(list);
  }
  return overtaken > 2;
}

async function gainsATool(session) {
  await session.request("tools/list");
  await sleep(700);
  const { result } = await session.request("tools/call", { name: "latecomer" });
  return result?.content[0].text === "Here.";
}

async function asksForRoots(session) {
  await session.request("tools/call", { name: "get_order", arguments: { order_id: "A-1001" } });
  return session.unasked.some(({ method }) => method === "roots/list");
}

async function tellsOlderSubscription(session) {
  for (const count of [1, 2]) {
    session.start("subscriptions/listen", { notifications: { toolsListChanged: true } });
    const acknowledged = () => session.unasked.filter(({ method }) => /acknowledged/.test(method));
    await session.until(() => acknowledged().length === count, 10_000);
  }
  const told = () => session.unasked.some(({ method }) => /list_changed/.test(method));
  return session.until(told, 500);
}

async function forgetsCancelledTask(session) {
  const { result } = await session.request("tools/call", { name: "count_orders", task: {} });
  const { taskId } = result.task;
  await session.request("tasks/cancel", { taskId });
  return !(await session.request("tasks/get", { taskId })).ok;
}

/** The status of a task of the extension, just after one request about it. */
async function statusAfter(session, method, params) {
  const capabilities = { elicitation: {}, extensions: { "io.modelcontextprotocol/tasks": {} } };
  const _meta = { "io.modelcontextprotocol/clientCapabilities": capabilities };
  const { taskId } = (await session.request("tools/call", { name: "audit_orders", _meta })).result;
  await session.request(method, { taskId, ...params, _meta });
  return (await session.request("tasks/get", { taskId, _meta })).result.status;
}

const runsOnWhenCancelled = async (session) =>
  (await statusAfter(session, "tasks/cancel")) === "input_required";

const asksOnWhenAnswered = async (session) =>
  (await statusAfter(session, "tasks/update", {
    inputResponses: { auditor: { action: "decline" } },
  })) === "input_required";

async function endsGetStream(session) {
  const stream = await session.http("GET");
  return stream.until(() => stream.exchange.response.body?.includes("retry: 50"), 2000);
}

async function endsBusySession(session) {
  for (let sent = 0; sent < 12; sent++) await session.request("ping");
  return (await session.request("ping")).status === 404;
}

async function exitsWhenIdle(session) {
  for (let waited = 0; waited < 8000 && !session.wire.dead; waited += 100) await sleep(100);
  return session.wire.dead;
}

const refusesWith = (status, name, value) => async (session, target) =>
  (await session.request("ping", {}, { edit: setHeader(name, value(target)) })).status === status;

export const SIGNS = {
  "http/lower-case-names": shows(/^HTTP 200 .*\n(.+\n)*content-type: /m),
  "http/upper-case-names": shows(/^HTTP 200 .*\n(.+\n)*CONTENT-TYPE: /m),
  "http/more-headers": shows(/^X-Empty: $/m),
  "http/charset": shows(/ ; charset="UTF-8"$/m),
  "http/media-type-case": shows(/^Content-Type: (Application\/Json|Text\/Event-Stream)/m),
  "http/chunked": shows(/^HTTP 4\d\d .*\n(.+\n)*Transfer-Encoding: chunked/m),
  "http/chunked-202": shows(/^HTTP 202 .*\n(.+\n)*Transfer-Encoding: chunked/m),
  "http/typed-202": shows(/^HTTP 202 .*\n(.+\n)*Content-Type: application\/json/m),
  "http/connection-close": hides(/^HTTP 20\d .*\n(.+\n)*Connection: keep-alive/m),
  "http/gzip": shows(/^Content-Encoding: gzip/m),
  "http/reason-phrase": shows(/^HTTP \d+ As You Wish/m),
  "http/bare-refusals": shows(/^HTTP 403 .*\n(.+\n)*\n\nEND/m),
  "http/strict-accept": byHand(refusesWith(406, "Accept", () => "*/*")),
  "http/no-origins": byHand(refusesWith(403, "Origin", ({ url }) => new URL(url).origin)),
  "http/throttles": shows(/^HTTP 429 .*\n(.+\n)*Retry-After: /m),

  "sse/comments": shows(/^: a comment\n\n:\n/m),
  "sse/crlf": shows(/\}\r\n\r\n/),
  "sse/cr": shows(/\}\r\r/),
  "sse/bom": shows(/\n\n\uFEFF/),
  "sse/no-space": shows(/^data:\{/m),
  "sse/several-data-lines": shows(/^data: \{\ndata\ndata: "/m),
  "sse/named-events": shows(/\}\nevent: message\n\n/),
  "sse/unknown-fields": shows(/^trace: 7\ndata/m),
  "sse/retry": shows(/^retry: 100\n\n/m),
  "sse/blank-lines": shows(/\}\n{4}/),

  "json/whitespace": shows(/"jsonrpc" :\t"2.0"/),
  "json/pretty": shows(/\{\ndata: +"jsonrpc"/),
  "json/member-order": shows(/\{"result":.*"jsonrpc":"2.0"\}/),
  "json/escapes": shows(/"\\u006dethod":"notifications\\\/progress"/),
  "json/number-spelling": shows(/"progress":1\.0,"total":\de0/),
  "jsonrpc/own-members": shows(/"servedBy"/),
  "jsonrpc/vendor-meta": shows(/"com\.example-shop\/trace_id/),
  "jsonrpc/own-capabilities": shows(/"com\.example\/ledger"/),
  "jsonrpc/error-data": shows(/"data":\["see","the","log"\]/),
  "jsonrpc/no-null-id": shows(/\{"jsonrpc":"2.0","error":\{"code":-32700/),
  "jsonrpc/out-of-order": byHand(answersOutOfOrder),
  "jsonrpc/batches": shows(/^(data: )?\[\{"jsonrpc":"2.0","method":"notifications\/progress"/m),

  "eras/modern-only": hides(/"result":\{"protocolVersion"/),
  "eras/legacy-only": hides(/"supportedVersions"/),
  "streams/always-sse": shows(/^data: .*"result":\{.*"prompts":\[/m),
  "streams/always-json": hides(/"notifications\/progress"/),
  "streams/no-get": hides(/^GET \/mcp\n[^]*^HTTP 200 /m),
  "streams/not-resumable": hides(/^id: /m),
  "streams/short-get": byHand(endsGetStream),
  "streams/polled": shows(/^retry: 20$/m),
  "sessions/none": hides(/^HTTP 200 .*\n(.+\n)*Mcp-Session-Id: /m),
  "sessions/odd-ids": shows(/^Mcp-Session-Id: .*\^\{\|\}$/m),
  "sessions/repeats-id": shows(/^HTTP 202 .*\n(.+\n)*Mcp-Session-Id: /m),
  "sessions/no-delete": hides(/^DELETE [^]*^HTTP 20\d /m),
  "sessions/short-lived": byHand(endsBusySession),
  "stdio/stderr": shows(/^stderr ERROR: read /m),
  "stdio/split-writes": {
    inCheck: (_texts, frames) =>
      frames.some(({ kind, text }) => kind === "stdout" && /^\{.{0,999}[^\n]$/.test(text)),
  },
  "stdio/crlf": shows(/^\{"jsonrpc".*\}\r\n/m),
  "stdio/leaves-when-idle": byHand(exitsWhenIdle),

  "progress/none": hides(/"notifications\/progress"/),
  "progress/fractions": shows(/"progress":0\.125\}/),
  "cancellation/ignored": byHand(answersAfterCancellation),
  "logging/unasked": shows(/"Handled tools\/list\."/),
  "ping/sent": shows(/"id":"ping:/),
  "ping/required": shows(
    /^(data: )?\{"jsonrpc":"2.0",("id":[^,]+,"method":"ping"|"method":"ping","id":[^,]+)\}\n(?!HTTP)/m,
  ),
  "round-trips/state-only": shows(/"result":\{(?!.*"inputRequests").*"requestState"/),
  "round-trips/unsealed-state": hides(/"error":.*[Ss]tate/),
  "round-trips/asks-for-roots": byHand(asksForRoots, {
    capabilities: { roots: {} },
    onRequest: () => ({ roots: [] }),
  }),
  "subscriptions/fewer": hides(/"subscribe":true/),
  "subscriptions/interleaved": byHand(tellsOlderSubscription, { revision: "2026-07-28" }),

  "features/none": hides(/"result":\{.*"tools":\[/),
  "features/tools-only": hides(/"result":\{.*"prompts":\[/),
  "lists/changing": byHand(gainsATool),
  "pagination/none": hides(/"nextCursor"/),
  "pagination/one-by-one": shows(
    /"prompts":\[\{"name":"\w+"(?!.*\},\{"name":"\w+","(title|description)".*"arguments").*"nextCursor"/,
  ),
  "pagination/empty-cursor": shows(/"nextCursor":""/),
  "tools/draft-07": shows(/"older_dialect"/),
  "tools/extra-arguments": hides(/"required":\["region"\],"additionalProperties":false/),
  "tools/no-annotations": hides(/"readOnlyHint"/),
  "tools/every-content": shows(/"mimeType":"audio\/wav"/),
  "tools/icons": shows(/shop\.invalid\/icon\.png/),
  "tools/large-result": shows(/(order ){1000}/),

  "empty-lists": shows(/"tools":\[\]/),
  "odd-cursors": shows(/"nextCursor":" \?&=/),
  "composed-schemas": shows(/"structuredContent":\{"range":\[1\]/),
  "array-output": shows(/"structuredContent":\[1,2\]/),
  "linked-resources": shows(/"uri":"orders:\/\/receipt"/),
  "directory-resource": shows(/receipts\/b%20c/),
  "rich-templates": shows(/search\{\/path\*\}/),
  "varied-ttls": shows(/"ttlMs":86400000/),
  "input-everywhere": shows(/How should it be packed/),
  "url-elicitation": shows(/"code":-32042/),
  "unprompted-logs": shows(/"level":"notice","data":null/),

  "apps/offered": shows(/"name":"refresh_board"/),
  "apps/unlisted-blob": shows(/profile=mcp-app".*"blob":"77u/),
  "apps/flat-link": shows(/"_meta":\{"ui\/resourceUri"/),

  "tasks/extension-offered": shows(/"method":"notifications\/tasks"/),
  "tasks/cancellation-ignored": byHand(runsOnWhenCancelled, { revision: "2026-07-28" }),
  "tasks/update-delayed": byHand(asksOnWhenAnswered, { revision: "2026-07-28" }),
  "tasks/times-change": shows(/"ttlMs":null/),
  "tasks/offered": shows(/"pollInterval"/),
  "tasks/status-notified": shows(/"notifications\/tasks\/status"/),
  "tasks/unlimited-ttl": shows(/"ttl":null/),
  "tasks/short-lived": shows(/"taskId".*"ttl":100\b/),
  "tasks/cancelled-deleted": byHand(forgetsCancelledTask),

  "auth/required": shows(/^HTTP 401 /m),
  "auth/well-known-only": shows(/^WWW-Authenticate: Bearer(?!.*resource_metadata)/m),
  "auth/pointer-only": shows(/resource_metadata="[^"]*\/about/),
  "auth/openid-only": shows(/^GET \/\.well-known\/openid-configuration\n[^]*^HTTP 200 /m),
  "auth/several-challenges": shows(/^WWW-Authenticate: Basic realm.*, bearer /m),
  "auth/no-registration-endpoint": shows(/\{(?!.*"registration_endpoint")"issuer":/),
};
