import { describe, expect, it } from "vitest";
import { error, notification, request, result, Traffic } from "../../support/traffic.js";
import { featuresRules } from "../sets.js";

const MODERN = "2026-07-28";

function verdictOf(id, play, { revision = "2025-11-25", source, ...options } = {}) {
  const traffic = new Traffic({ source });
  play(traffic.stdio(revision, options), traffic);
  return traffic.verdict(featuresRules.find((rule) => rule.id === id));
}

/** The server asks and the client answers, in the way of the session's era. */
const exchange = (method, params, answer) => (session) => {
  if (!session.modern) {
    const id = `s${session.nextId++}`;
    session.receive(request(id, method, params));
    return session.send(typeof answer === "number" ? error(id, answer) : result(id, answer));
  }
  const interim = {
    resultType: "input_required",
    inputRequests: { q: { method, params } },
    requestState: "s",
  };
  session.ask("tools/call", { name: "t" }, { result: interim });
  session.ask(
    "tools/call",
    { name: "t", requestState: "s", inputResponses: { q: answer } },
    { result: { content: [] } },
  );
};

const roots = (...uris) => exchange("roots/list", {}, { roots: uris.map((uri) => ({ uri })) });
const said = (content, more) => ({ role: "assistant", model: "m", content, ...more });
const text = { type: "text", text: "x" };
const use = { type: "tool_use", id: "u", name: "t", input: {} };
const sampling = (params, answer) =>
  exchange("sampling/createMessage", { messages: [], maxTokens: 9, ...params }, answer);
const requestedSchema = {
  type: "object",
  properties: { n: { type: "number", maximum: 2 } },
  required: ["n"],
};
const form = (answer) => exchange("elicitation/create", { message: "?", requestedSchema }, answer);
const accepted = (n) => form({ action: "accept", content: { n } });

describe.each(["2025-11-25", MODERN])("in %s", (revision) => {
  const all = { sampling: { tools: {} }, elicitation: {}, roots: {} };
  const calling = (args) => (session) => session.ask("prompts/get", { name: "p", arguments: args });
  const choosing = (mode, answer) =>
    sampling(
      { tools: [{ name: "t", inputSchema: { type: "object" } }], toolChoice: { mode } },
      answer,
    );

  it.each([
    ["client/message-shape", "pass", calling({ n: "1" })],
    ["client/message-shape", "fail", calling({ n: 1 })],
    ["client/message-shape", "pass", accepted(1.5)],
    ["client/message-shape", "fail", form({ action: "reject" })],
    ["client/root-uris", "pass", roots("file:///a")],
    ["client/root-uris", "fail", roots("/a")],
    ["client/features-declared", "pass", roots("file:///a")],
    ["client/features-declared", "fail", sampling({}, said(text)), {}],
    ["client/features-declared", "warn", roots(), {}],
    ["client/tool-choice", "pass", choosing("required", said([text, use]))],
    ["client/tool-choice", "fail", choosing("required", said(text))],
    ["client/tool-choice", "skip", choosing("required", said(text, { stopReason: "maxTokens" }))],
    ["client/tool-choice", "fail", choosing("none", said(use))],
    ["client/elicitation-answer", "pass", accepted(2)],
    ["client/elicitation-answer", "warn", accepted(3)],
    ["client/elicitation-answer", "skip", form({ action: "decline" })],
    ["client/elicitation-mode", "pass", () => {}],
    ["client/elicitation-mode", "warn", () => {}, { elicitation: { voice: {} } }],
  ])("%s gives %s (case %#)", (id, verdict, play, client = all) => {
    expect(verdictOf(id, play, { revision, client })).toBe(verdict);
  });
});

describe("client/improper-request-refused", () => {
  const visit = { mode: "url", message: "?", elicitationId: "e", url: "https://a.invalid" };
  const unanswered = { messages: [{ role: "assistant", content: use }] };

  it.each([
    ["pass", exchange("elicitation/create", visit, -32602)],
    ["fail", exchange("elicitation/create", visit, -32603)],
    ["fail", exchange("elicitation/create", visit, { action: "accept" })],
    ["pass", sampling({ tools: [] }, -1)],
    ["fail", sampling({ tools: [] }, said(text))],
    ["warn", sampling(unanswered, said(text))],
    ["pass", exchange("roots/list", {}, -32601)],
    ["warn", exchange("roots/list", {}, -32603)],
    ["skip", sampling({}, said(text))],
  ])("gives %s (case %#)", (verdict, play) => {
    const client = { sampling: {}, elicitation: {} };
    expect(verdictOf("client/improper-request-refused", play, { client })).toBe(verdict);
  });
});

describe("client/roots-change-announced", () => {
  const changed = (session) => session.send(notification("notifications/roots/list_changed"));
  const verdictFor = (listChanged, ...steps) =>
    verdictOf(
      "client/roots-change-announced",
      (session) => steps.forEach((step) => step(session)),
      {
        client: { roots: { listChanged } },
      },
    );

  it("holds only a client that promised to it", () => {
    expect(verdictFor(true, roots("file:///a"), changed, roots("file:///b"))).toBe("pass");
    expect(verdictFor(true, roots("file:///a"), roots("file:///b"))).toBe("fail");
    expect(verdictFor(false, roots("file:///a"), roots("file:///b"))).toBe("skip");
  });
});

describe("cursors", () => {
  const page = (session, cursor, nextCursor) =>
    session.ask("tools/list", { cursor }, { result: { tools: [], nextCursor } });
  const sending = (cursor) => (session) => {
    page(session, undefined, "a b");
    page(session, cursor);
  };
  const stopping = (nextCursor) => (session) => {
    page(session, undefined, nextCursor);
    session.ask("tools/call", { name: "t" });
  };

  it("go back unchanged, and in their own session", () => {
    const id = "client/cursor-opaque";
    expect(verdictOf(id, sending("a b"))).toBe("pass");
    expect(verdictOf(id, sending("a%20b"))).toBe("fail");
    const carried = (session, traffic) => {
      page(session, undefined, "c");
      page(traffic.stdio("2025-11-25"), "c");
    };
    expect(verdictOf(id, carried)).toBe("fail");
  });

  it("may come from traffic that the capture lacks", () => {
    expect(verdictOf("client/cursor-opaque", sending("z"), { revision: MODERN })).toBe(
      "inconclusive",
    );
    expect(verdictOf("client/cursor-opaque", sending("z"), { source: "har" })).toBe("inconclusive");
  });

  it("are followed, the empty one too", () => {
    const id = "client/cursor-followed";
    expect(verdictOf(id, sending("a b"))).toBe("pass");
    expect(verdictOf(id, stopping("2"))).toBe("warn");
    expect(verdictOf(id, stopping(""), { revision: MODERN })).toBe("warn");
    expect(verdictOf(id, (session) => page(session, undefined, "2"))).toBe("inconclusive");
  });
});
