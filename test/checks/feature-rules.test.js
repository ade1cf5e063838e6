// Each server check has a demo fault. These are the edges: what must not be taken for a breach.
import { describe, expect, it } from "vitest";
import { META } from "../../src/spec/names.ts";
import { notification, request, Traffic } from "../support/traffic.js";
import { featuresRules } from "./sets.js";

const MODERN = "2026-07-28";
const HINTS = { ttlMs: 0, cacheScope: "public" };

/** What the rules hold against the server, as "verdict check". */
function found(play, revision = "2025-11-25", { transport = "stdio", ...options } = {}) {
  const traffic = new Traffic();
  play(traffic[transport](revision, options), traffic);
  const results = traffic.judge(featuresRules);
  expect(results.filter(({ message }) => message.includes("a bug in"))).toEqual([]);
  const breaches = traffic.breaches(featuresRules).filter(({ party }) => party === "server");
  return Object.defineProperty(
    breaches.map(({ verdict, check }) => `${verdict} ${check}`),
    "first",
    { value: breaches[0] },
  );
}

const tool = (more) => ({ name: "t", inputSchema: { type: "object" }, ...more });
const listing =
  (...tools) =>
  (session) =>
    session.ask("tools/list", {}, { result: { tools, ...HINTS } });
const answering =
  (method, result, params = {}) =>
  (session) =>
    session.ask(method, params, { result });
const log = (level, data = "x") => notification("notifications/message", { level, data });

describe("shapes", () => {
  it("gives the path and the bytes", () => {
    const { first } = found(listing(tool(), tool({ name: "u", description: null })));
    expect(first.message).toBe(
      "In the tools/list result, .result.tools[1].description is null, but must be a string or left out.",
    );
    expect(first.evidence).toMatchObject({
      path: ".result.tools[1].description",
      marks: ['"description":null'],
    });
  });

  it("judges by the revision in use", () => {
    const link = answering("tools/call", {
      content: [{ type: "resource_link", uri: "a:b", name: "n" }],
    });
    expect(found(link, "2025-06-18")).toEqual([]);
    expect(found(link, "2025-03-26")).toEqual(["fail shape/server-messages"]);
    expect(found(listing(tool({ icons: 7 })), "2025-06-18")).toEqual([]);
  });

  it("leaves extensions alone", () => {
    expect(found(answering("vendor/thing", { content: 7 }))).toEqual([]);
    expect(found(answering("tools/call", { resultType: "task" }), MODERN)).toEqual([]);
    expect(
      found(
        answering("resources/read", { resultType: "input_required", requestState: "s" }),
        MODERN,
      ),
    ).toEqual([]);
  });

  it.each([
    ["file:///a%20b", []],
    ["file:///a b", ["warn resources/uri-syntax"]],
    ["/a", ["fail resources/uri-syntax"]],
  ])("weighs the URI %s", (uri, expected) => {
    expect(found(answering("resources/list", { resources: [{ uri, name: "n" }] }))).toEqual(
      expected,
    );
  });

  it.each(
    [
      ["QQ==", true],
      ["QQ", true],
      ["QUJD\r\nQQ==\n", true],
      ["", true],
      ["A".repeat(20_000_000), true],
      ["Q", false],
      ["a-_b", false],
      ["QQ=Q", false],
    ].map(([blob, fine]) => [blob.slice(0, 12), blob, fine]),
  )("reads %j as Base64 or not", (_, blob, fine) => {
    const read = answering("resources/read", { contents: [{ uri: "a:b", blob }] });
    expect(found(read)).toEqual(fine ? [] : ["fail content/base64"]);
  });

  it("survives any type in any place", () => {
    for (const junk of [null, 7, "x", [null], { constructor: null }]) {
      const tools = [junk, tool({ inputSchema: junk }), tool({ name: junk, outputSchema: junk })];
      const params = {
        messages: [junk, { content: junk }],
        tools: junk,
        requestedSchema: junk,
        url: junk,
      };
      const breaches = found(
        (session) => {
          listing(...tools)(session);
          session.ask(
            "tools/call",
            { name: "t" },
            { result: { content: junk, structuredContent: junk } },
          );
          session.receive(request(8, "sampling/createMessage", params));
          session.receive(request(9, "elicitation/create", params));
        },
        "2025-11-25",
        { client: { sampling: junk, elicitation: junk } },
      );
      expect(breaches).toContain("fail shape/server-messages");
    }
  });
});

describe("tool schemas", () => {
  const tuple = tool({ inputSchema: { type: "object", properties: { a: { items: [{}] } } } });

  it("take 2020-12 as the default only where the revision does", () => {
    expect(found(listing(tuple), "2025-06-18")).toEqual([]);
    expect(found(listing(tuple)).first.evidence.path).toBe(
      ".result.tools[0].inputSchema.properties.a.items",
    );
  });

  it.each([null, undefined, {}, { type: "array" }])(
    "refuse the input schema %j once",
    (inputSchema) => {
      expect(found(listing(tool({ inputSchema })))).toEqual(["fail tools/schema-valid"]);
    },
  );

  it.each([
    [{ type: "string", "x-mcp-header": "" }, "name"],
    [{ type: "string", "x-mcp-header": "A B" }, "name"],
    [{ type: "string", "x-mcp-header": "A\r\n" }, "name"],
    [{ type: "string", "x-mcp-header": 1 }, "name"],
    [{ type: "string", "x-mcp-header": "REGION" }, "unique"],
    [{ type: "number", "x-mcp-header": "A" }, "type"],
    [{ items: { type: "string", "x-mcp-header": "A" } }, "reachable"],
  ])("cite the constraint that %j breaks", (b, constraint) => {
    const properties = { a: { type: "string", "x-mcp-header": "Region" }, b };
    const { first } = found(listing(tool({ inputSchema: { type: "object", properties } })), MODERN);
    expect([first.verdict, first.clause.id]).toEqual(["fail", `headers.annotation-${constraint}`]);
  });
});

describe("structured content", () => {
  const counting = listing(tool({ outputSchema: { type: "object", required: ["n"] } }));
  const calling = (result, between) => (session) => {
    counting(session);
    if (between) session.receive(between);
    session.ask("tools/call", { name: "t" }, { result: { content: [], ...result } });
  };

  it("is due unless the call failed", () => {
    expect(found(calling({}))).toEqual(["fail tools/structured-content"]);
    expect(found(calling({ isError: true }))).toEqual([]);
  });

  it("is not held to a schema that may have changed", () => {
    expect(found(calling({}, notification("notifications/tools/list_changed")))).toEqual([]);
  });
});

describe("lists", () => {
  const page = (session, cursor, names, nextCursor) =>
    session.ask(
      "prompts/list",
      { cursor },
      { result: { prompts: names.map((name) => ({ name })), nextCursor } },
    );

  it("may keep one cursor, and may be asked for a page twice", () => {
    const walk = (session) => {
      page(session, undefined, ["a"], "scroll");
      page(session, "scroll", ["b"], "scroll");
      page(session, "scroll", ["c"]);
      page(session, "scroll", ["c"]);
    };
    expect(found(walk)).toEqual([]);
  });

  it("may announce a change before or after it shows", () => {
    const changed = notification("notifications/prompts/list_changed");
    const playing =
      (...steps) =>
      (session) =>
        steps.forEach((step) =>
          step === changed ? session.receive(step) : page(session, undefined, step),
        );
    expect(found(playing(["a"], changed, ["a"], ["b"]))).toEqual([]);
    expect(found(playing(["a"], ["b"], changed))).toEqual([]);
    expect(found(playing(["a"], ["b"]))).toEqual(["warn lists/change-announced"]);
  });
});

describe("a change in the modern era", () => {
  const _meta = { [META.subscriptionId]: 99 };
  const filter = { notifications: { toolsListChanged: true } };
  const listen = (session) => {
    session.send({ ...session.request("subscriptions/listen", filter), id: 99 });
    session.receive(notification("notifications/subscriptions/acknowledged", { _meta, ...filter }));
  };
  const tell = (session) =>
    session.receive(notification("notifications/tools/list_changed", { _meta }));
  const leave = (session) =>
    session.send(notification("notifications/cancelled", { requestId: 99 }));
  const [before, after] = [listing(), listing(tool())];
  const playing = (...steps) => found((session) => steps.forEach((step) => step(session)), MODERN);

  it("is owed only to a client that listens", () => {
    expect(playing(listen, before, after)).toEqual(["warn lists/change-announced"]);
    expect(playing(listen, before, tell, after)).toEqual([]);
    expect(playing(before, listen, after)).toEqual([]);
    expect(playing(listen, before, leave, after)).toEqual([]);
  });
});

describe("logs", () => {
  const asking =
    (level, ...before) =>
    (session) =>
      session.ask(
        "prompts/get",
        { name: "p", _meta: { [META.logLevel]: level } },
        { result: { messages: [] } },
        { before },
      );

  it.each(["stdio", "http"])("follow the level of a modern request over %s", (transport) => {
    expect(found(asking("info", log("error")), MODERN, { transport })).toEqual([]);
    expect(found(asking("info", log("debug")), MODERN, { transport })).toEqual([
      "warn logging/level-respected",
    ]);
    expect(found(asking(undefined, log("error")), MODERN, { transport })).toEqual([
      "fail logging/request-scoped",
    ]);
  });

  it("that are undeclared only warn once the client has written a line that is no message", () => {
    const after = (line) => (session) => {
      session.send(line);
      session.receive(log("error"));
    };
    expect(found(after(request(9, "ping")), "2025-11-25", { server: {} })).toEqual([
      "fail logging/declared",
    ]);
    expect(found(after("{not json"), "2025-11-25", { server: {} })).toEqual([
      "warn logging/declared",
    ]);
  });

  it("are free until the new level is acknowledged", () => {
    const setting = (session) => {
      session.ask("logging/setLevel", { level: "error" });
      session.ask(
        "logging/setLevel",
        { level: "debug" },
        { result: {} },
        { before: [log("debug")] },
      );
    };
    expect(found(setting)).toEqual([]);
  });

  it("hold no token, and a longer placeholder is another secret", () => {
    const logging = (data) => (session) =>
      session.ask(
        "ping",
        {},
        { result: {} },
        { before: [log("info", data)], headers: { Authorization: "Bearer REDACTED-1" } },
      );
    const over = (data) => found(logging(data), "2025-11-25", { transport: "http" });
    expect(over("got REDACTED-1")).toEqual(["fail logging/no-credentials"]);
    expect(over("got REDACTED-12")).toEqual([]);
  });
});

describe("sampling", () => {
  const use = (id) => ({ type: "tool_use", id, name: "t", input: {} });
  const result = (toolUseId) => ({ type: "tool_result", toolUseId, content: [] });
  const text = { type: "text", text: "x" };
  const after =
    (...content) =>
    (session) => {
      const messages = [
        { role: "assistant", content: [text, use("a"), use("b")] },
        { role: "user", content },
      ];
      session.receive(request(1, "sampling/createMessage", { messages, maxTokens: 9 }));
    };
  const clauseFor = (play) =>
    found(play, "2025-11-25", { client: { sampling: {} } }).first?.clause.id;

  it("pairs tool uses with their results, in any order", () => {
    expect(clauseFor(after(result("b"), result("a")))).toBeUndefined();
    expect(clauseFor(after(result("a")))).toBe("sampling.uses-answered");
    expect(clauseFor(after(result("a"), result("b"), result("c")))).toBe("sampling.uses-answered");
    expect(clauseFor(after(result("a"), result("b"), text))).toBe("sampling.results-alone");
  });
});
