import { describe } from "vitest";
import { META } from "../../../src/spec/names.ts";
import { notification, request, result } from "../../support/traffic.js";
import { cases } from "../cases.js";

const ping = (id) => request(id, "ping");
const event = (id, message) => `id: ${id}\ndata: ${message ? JSON.stringify(message) : ""}\n\n`;
const streamed = (events, more) => (s) => s.post(ping(7), { events, ...more });
const resume = (s, id, events) => s.get({ events }, { "Last-Event-ID": id });
const log = notification("notifications/message", { level: "info", data: 1 });

describe("a request's stream", () =>
  cases([
    [
      "comments, and other types of event",
      "http 2025-06-18",
      streamed([": hi\n\n", "event: ping\ndata: 1\n\n", result(7)]),
      [],
    ],
    [
      "a message without its field name",
      "http 2025-06-18",
      streamed([`${JSON.stringify(result(7))}\n\n`]),
      ["fail streams/events-hold-messages"],
    ],
    [
      "a message under another type",
      "sse",
      (s) => s.receive(`event: note\ndata: ${JSON.stringify(log)}\n\n`),
      ["fail streams/events-hold-messages"],
    ],
    ["priming in its own revision", "http", streamed([event("a"), event("b", result(7))]), []],
    [
      "priming before it",
      "http 2025-06-18",
      streamed([event("a"), event("b", result(7))]),
      ["advisory streams/no-empty-events"],
    ],
    ["an end before the response", "http 2025-06-18", streamed([log]), ["warn streams/answered"]],
    [
      "the same when the client hung up",
      "http 2025-06-18",
      streamed([log], { how: "client-closed" }),
      [],
    ],
    [
      "the same after a cancellation",
      "http 2025-06-18",
      (s) => {
        const stream = s.post(ping(7), { events: [], open: true });
        s.send(notification("notifications/cancelled", { requestId: 7 }));
        stream.end();
      },
      [],
    ],
    [
      "polling, as 2025-11-25 allows",
      "http",
      (s) => {
        s.post(ping(7), { events: [event("a"), "retry: 10\n\n"] });
        resume(s, "a", [event("b", result(7))]);
      },
      [],
    ],
    [
      "a replay of what was sent already",
      "http",
      (s) => {
        s.post(ping(7), { events: [event("a"), event("b", result(7))] });
        resume(s, "a", [event("b", result(7))]);
      },
      [],
    ],
    [
      "a replay that arrives before the event that it repeats",
      "http",
      (s) => {
        const slow = s.post(ping(7), { events: [event("a")], open: true });
        resume(s, "a", [event("b", log)]);
        slow.send(event("b", log));
        slow.send(event("c", result(7)));
        slow.end();
      },
      [],
    ],
    [
      "the same ids in two sessions",
      "http",
      (s, traffic) => {
        for (const session of [s, traffic.http()])
          streamed([event("a"), event("b", result(7))])(session);
      },
      [],
    ],
    [
      "the same log line for two requests",
      "http 2025-06-18",
      (s) => {
        for (const id of [7, 8]) s.post(ping(id), { events: [log], open: true });
      },
      [],
    ],
  ]));

const UNBUFFERED = { "X-Accel-Buffering": "no" };
const modernStream = (answerHeaders) => (s) =>
  s.ask("tools/list", {}, undefined, { before: [], answerHeaders });

describe("headers", () =>
  cases([
    ["X-Accel-Buffering", "http 2026-07-28", modernStream(UNBUFFERED), []],
    [
      "its absence behind nginx",
      "http 2026-07-28",
      modernStream({ Server: "nginx/1.22" }),
      ["inconclusive streams/unbuffered"],
    ],
    [
      "a media type in capitals, with a charset",
      "http",
      (s) =>
        s.post(ping(7), {
          body: result(7),
          headers: { "Content-Type": "Application/JSON; charset=utf-8" },
        }),
      [],
    ],
    [
      "an HTML page for a throttled request",
      "http",
      (s) => s.post(ping(7), { status: 429, body: "<p>", headers: { "Retry-After": "1" } }),
      [],
    ],
    [
      "a Retry-After with a fraction",
      "http",
      (s) => s.post(ping(7), { status: 429, headers: { "Retry-After": "0.5" } }),
      ["advisory http/retry-after"],
    ],
    [
      "one session id for everyone",
      "http",
      (s, traffic) => traffic.http(undefined, { sessionId: s.sessionId }),
      ["warn sessions/id-unguessable"],
    ],
    [
      "a time as session id",
      "http",
      (_, traffic) => traffic.http(undefined, { sessionId: "session-1767225600000" }),
      ["warn sessions/id-unguessable"],
    ],
  ]));

function listening(s, notifications = { toolsListChanged: true }) {
  const sent = s.request("subscriptions/listen", { notifications });
  const notify = (method, params) =>
    s.receive(
      notification(`notifications/${method}`, {
        ...params,
        _meta: { [META.subscriptionId]: sent.id },
      }),
    );
  s.send(sent);
  return {
    notify,
    acknowledge: (granted = notifications) =>
      notify("subscriptions/acknowledged", { notifications: granted }),
    answer: () =>
      s.receive(result(sent.id, { resultType: "complete", _meta: { [META.serverInfo]: {} } })),
    cancel: () => notify("cancelled", { requestId: sent.id }),
  };
}

describe("subscriptions on stdio", () =>
  cases([
    [
      "two that interleave",
      "stdio 2026-07-28",
      (s) => {
        const [tools, prompts] = [listening(s), listening(s, { promptsListChanged: true })];
        tools.acknowledge();
        tools.notify("tools/list_changed");
        prompts.acknowledge({});
      },
      [],
    ],
    [
      "an end with both messages",
      "stdio 2026-07-28",
      (s) =>
        ["acknowledge", "answer", "cancel"].reduce((sub, step) => (sub[step](), sub), listening(s)),
      [],
    ],
    [
      "an end with the result alone",
      "stdio 2026-07-28",
      (s) => ["acknowledge", "answer"].reduce((sub, step) => (sub[step](), sub), listening(s)),
      ["warn subscriptions/closed-gracefully"],
    ],
    [
      "an acknowledgment of more than was asked",
      "stdio 2026-07-28",
      (s) => listening(s).acknowledge({ promptsListChanged: true }),
      ["warn subscriptions/only-requested"],
    ],
    [
      "a change that nobody subscribed to",
      "stdio 2026-07-28",
      (s) => s.receive(notification("notifications/tools/list_changed")),
      ["warn subscriptions/id-carried"],
    ],
  ]));
