import { describe, expect, it } from "vitest";
import { judge } from "../../../src/api/judge.ts";
import { Traffic } from "../../support/traffic.js";

const ok = { result: {} };
const no = (code = -32000) => ({ error: { code, message: "No." } });
const bare = { handshake: false };
const times = (count, act) => Array.from({ length: count }, (_, index) => act(index));
const refuse = (session, status, options) =>
  session.ask("tools/list", {}, no(), { status, ...options });
const open = (t, status, answerHeaders, code) =>
  t.http("2025-11-25", bare).ask("initialize", {}, no(code), { status, answerHeaders });

async function findingsOf(play, options) {
  const traffic = new Traffic(options);
  play(traffic);
  return (await judge(traffic)).findings;
}

function cut(t, { quietMs, beats = 0 }) {
  const session = t.http();
  times(3, () => {
    const stream = session.get();
    times(beats, () => ((t.now += 100), stream.send(":\n\n")));
    t.now += quietMs;
    stream.end("server-closed");
  });
}

const PATTERNS = [
  [
    "handshake-then-nothing",
    /per-request state.*do not carry/,
    (t) => refuse(t.http(), 400, { headers: { "Mcp-Session-Id": undefined } }),
  ],
  [
    "handshake-then-nothing",
    /client mcp-session-id/,
    (t) => {
      const session = t.http();
      refuse(session, 404, {
        headers: { "Mcp-Session-Id": undefined, "mcp-session-id": session.sessionId },
      });
    },
  ],
  [
    "works-then-stops",
    /after 60 s of quiet.*expired while idle/,
    (t) => {
      const session = t.http();
      session.ask("tools/list");
      t.now += 60_000;
      refuse(session, 404);
    },
  ],
  [
    "session-comes-and-goes",
    /3 of 6.*load balancer/,
    (t) => {
      const session = t.http();
      times(3, () => (refuse(session, 404), session.ask("tools/list")));
    },
  ],
  [
    "one-method-fails",
    /prompts\/list/,
    (t) => {
      const session = t.stdio();
      times(2, () => (session.ask("prompts/list", {}, no()), session.ask("tools/list")));
    },
  ],
  ["never-authorized", /no WWW-Authenticate/, (t) => open(t, 401)],
  ["blocked-on-the-way", /firewall/, (t) => open(t, 403, { "Content-Type": "text/html" })],
  ["forbidden", /Origin/, (t) => open(t, 403)],
  ["content-refused", /Accept/, (t) => open(t, 406)],
  ["wrong-endpoint", /HTTP\+SSE/, (t) => open(t, 405)],
  ["server-not-reached", /gateway/, (t) => open(t, 502)],
  ["opening-refused", /HTTP 500/, (t) => open(t, 500)],
  ["eras-differ", /legacy client/, (t) => open(t, 400, {}, -32022)],
  [
    "eras-differ",
    /legacy server/,
    (t) => t.stdio("2026-07-28", bare).ask("server/discover", {}, no(-32601)),
  ],
  [
    "redirected",
    /307.*trailing slash/,
    (t) =>
      t.http().post({ method: "ping", id: 5 }, { status: 307, headers: { Location: "/mcp/" } }),
  ],
  [
    "probe-kills-server",
    /code 1/,
    (t) => {
      const session = t.stdio("2026-07-28", bare);
      session.send(session.request("server/discover"));
      session.exit({ code: 1, eof: false });
      t.stdio();
    },
  ],
  ["cut-when-idle", /3 of 3.*2 s of silence/, (t) => cut(t, { quietMs: 2000 })],
  ["cut-at-fixed-age", /3 s of age/, (t) => cut(t, { quietMs: 0, beats: 30 })],
  [
    "call-loop",
    /"a\\", then tools\/call \\"b\\" 12 times/,
    (t) => {
      const session = t.stdio();
      times(24, (index) =>
        session.ask("tools/call", { name: "ab"[index % 2], _meta: { progressToken: index } }),
      );
    },
  ],
  [
    "retry-loop",
    /15 times.*error -32000/,
    (t) => {
      const session = t.stdio();
      times(15, () => session.ask("resources/read", { uri: "a:b" }, no()));
    },
  ],
  [
    "cursor-loop",
    /never advances/,
    (t) => {
      const session = t.http();
      times(10, () => session.ask("tools/list", { cursor: "1" }, { result: { nextCursor: "1" } }));
    },
  ],
  ["reconnect-loop", /initialize 11 times/, (t) => times(11, () => t.http())],
];

it.each(PATTERNS)("finds %s (%#)", async (id, words, play) => {
  const findings = await findingsOf(play);
  expect(findings.map((finding) => finding.id)).toEqual([id]);
  expect(JSON.stringify(findings[0])).toMatch(words);
});

it("finds nothing in polling, paging, pings and short sessions", async () => {
  const findings = await findingsOf((t) => {
    const session = t.http();
    times(30, () => session.ask("ping"));
    times(30, (done) => session.ask("tools/call", { name: "status" }, { result: { done } }));
    times(30, (page) => session.ask("tools/list", { cursor: `${page}` }));
    times(30, () => ((t.now += 30_000), session.ask("tools/list")));
    times(30, () => t.http().ask("tools/list"));
    times(30, () => t.http()).forEach((each) => each.ask("tools/list"));
  });
  expect(findings).toEqual([]);
});

it("says nothing of casing that an exporter may have rewritten", async () => {
  const [finding] = await findingsOf(PATTERNS[1][2], { source: "har", blind: ["header-case"] });
  expect(finding.pointsAt).not.toContain("spelling");
});

describe("a tool's failure rate", () => {
  const rateOf = async (argumentsOf) => {
    const findings = await findingsOf((t) => {
      const session = t.stdio();
      times(61, (index) => {
        const fails = index % 20 === 7;
        const params = { name: "search", arguments: { n: index, ...argumentsOf(fails, index) } };
        session.ask("tools/call", params, fails ? { result: { isError: true } } : ok);
      });
    });
    expect(findings.map(({ message }) => message)).toEqual([
      '"search" failed in 3 of 61 calls (a tool error).',
    ]);
    return findings[0].pointsAt;
  };

  it.each([
    ['have the argument "sort"', (fails) => (fails ? { sort: "up" } : {})],
    ['lack the argument "sort"', (fails) => (fails ? {} : { sort: "up" })],
    ['have text beyond ASCII as "q"', (fails, index) => ({ q: `${fails ? "é" : "e"}${index}` })],
    ['have "region" set to "eu"', (fails) => ({ region: fails ? "eu" : "us" })],
    [
      'have "limit" at 107 or more (the others at most 60)',
      (fails, index) => ({ limit: index + (fails ? 100 : 0) }),
    ],
    [
      'have "q" with a length of 207 or more (the others at most 61)',
      (fails, index) => ({ q: "x".repeat(index + (fails ? 200 : 1)) }),
    ],
  ])("tells that only the failing calls %s", async (words, argumentsOf) => {
    expect(await rateOf(argumentsOf)).toBe(`only the failing calls ${words}`);
  });

  it("invents no difference, and shows no secret", async () => {
    expect(await rateOf((fails) => ({ api_key: fails ? "aaaa" : "bbbb" }))).toMatch(/^no argument/);
  });
});

it.each(PATTERNS)(
  "%s names its exchanges, and quotes the errors that they hold",
  async (id, _, play, options) => {
    const { exchanges, errors = [] } = (await findingsOf(play, options)).find(
      (one) => one.id === id,
    );
    expect(exchanges.length).toBeGreaterThan(0);
    if (id === "handshake-then-nothing") expect(errors).toMatchObject([{ text: "No.", exchanges }]);
  },
);
