// Builds reports for tests of what reads and renders them.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { makeReport, summarize } from "../../src/results/summary.ts";

export const ENDPOINT = "http://127.0.0.1:3000/mcp";

export const HOSTILE = [
  "<select><script>document.title='ran'</script><img src=//127.0.0.1:9/x onerror=alert(1)>",
  "]]> a|b \x1b[2J\x1b]0;x\x07 \u202e \0 \ud800 \uffff",
  "``` [x](//127.0.0.1:9) ![y](y) **z** @team </details></pre> &amp; $(false) {0}\n# next\r::error::",
].join(" ");

export function exchange({
  headers = [],
  body,
  status = 200,
  answer = "{}",
  answerHeaders = [],
} = {}) {
  return {
    transport: "http",
    at: 0,
    request: {
      method: "POST",
      url: ENDPOINT,
      headers: [["Content-Type", "application/json"], ...headers],
      body: body ?? '{"jsonrpc":"2.0","id":1,"method":"tools/list","params":{}}',
    },
    response: { status, headers: answerHeaders, body: answer },
    ending: "complete",
  };
}

export function result(check, verdict, more = {}) {
  const faulty = ["fail", "warn", "advisory"].includes(verdict);
  return {
    check,
    title: `Title of ${check}`,
    headline: faulty ? `Headline of ${check}` : undefined,
    verdict,
    party: "server",
    revision: "2025-11-25",
    message: `Message of ${check}.`,
    clause: {
      id: "area.clause",
      level: { warn: "SHOULD", advisory: "MAY" }[verdict] ?? "MUST",
      url: "https://example.invalid/spec#part",
      document: "MCP 2025-11-25, basic",
      summary: "Our own words.",
    },
    attempts: { made: verdict === "skip" ? 0 : 3, failed: faulty ? 3 : 0 },
    evidence: {},
    fix: faulty ? `Fix of ${check}.` : undefined,
    ...more,
  };
}

export function caseFailure(more) {
  const opening = exchange({
    body: '{"jsonrpc":"2.0","id":0,"method":"initialize","params":{}}',
    answerHeaders: [["Mcp-Session-Id", "019a"]],
    answer: '{"jsonrpc":"2.0","id":0,"result":{}}',
  });
  const evidence = {
    control: [opening, exchange({ headers: [["Mcp-Session-Id", "019a"]] })],
    trial: [
      opening,
      exchange({ headers: [["mcp-session-id", "019a"]], status: 404, answer: "Gone" }),
    ],
    contrast: { works: "Mcp-Session-Id: 019a → 200", fails: "mcp-session-id: 019a → 404" },
    marks: ["mcp-session-id: 019a", "404"],
  };
  return result("http/header-name-case", "fail", { evidence, ...more });
}

const RUN = {
  startedAt: "2026-03-04T05:06:07.000Z",
  durationMs: 1234,
  method: "live check",
  target: { kind: "http", url: ENDPOINT },
  server: { name: "orders", version: "1.0.0", revisions: ["2025-11-25"], transport: "http" },
  notes: [],
};

export const report = (results, more) => makeReport({ command: "check", ...RUN, results, ...more });

/** Each server is a list of results, or a problem. */
export function fleetReport(servers, shard) {
  const runs = Object.entries(servers).map(([name, own]) =>
    Array.isArray(own)
      ? { ...RUN, name, summary: summarize(own) }
      : { ...RUN, name, summary: summarize([]), problem: own },
  );
  const results = Object.entries(servers).flatMap(([server, own]) =>
    Array.isArray(own) ? own.map((one) => ({ ...one, server })) : [],
  );
  const target = { kind: "file", path: "mcp.json" };
  return report(results, { target, server: undefined, fleet: { servers: runs, shard } });
}

export const oneOfEach = () => [
  result("tools/listed", "pass"),
  result("limits/throttling", "skip", { unlock: "--burst N" }),
  result("tools/slow", "inconclusive"),
  result("tools/root-any-of", "advisory"),
  result("tools/names", "warn"),
  caseFailure(),
];

/** A report with every part, and `text` wherever a peer or a file could put it. */
export function reportHolding(text) {
  const steps = [
    exchange({ headers: [["X-Note", text]], body: text, answer: text }),
    { transport: "stdio", at: 0, writes: [text], lines: [text], exit: text },
  ];
  const clause = {
    id: text,
    level: "MUST",
    url: `javascript:${text}`,
    document: text,
    summary: text,
  };
  const evidence = (step) => ({
    trial: [step],
    control: [step],
    contrast: { works: text, fails: text },
    marks: [text.slice(0, 20)],
    path: text,
    stderr: text,
    entry: text,
    fixture: text,
    seed: 1,
  });
  const sdk = { package: text, version: text, measured: text, setting: text };
  const places = { exchanges: [1], errorText: text, sdk };
  const own = {
    ...places,
    title: text,
    headline: text,
    message: text,
    fix: text,
    revision: text,
    clause,
    server: text,
  };
  const peer = { name: text, version: text, revisions: [text], sdk: text };
  const run = {
    ...RUN,
    method: text,
    conditions: [text],
    server: peer,
    client: peer,
    notes: [text],
  };
  const problem = { cause: text, next: text, stderr: text };
  const results = [
    ...steps.map((step) => result(text, "fail", { ...own, evidence: evidence(step) })),
    result(text, "warn", { ...own, sdk: undefined, accepted: text }),
    result(text, "advisory", { ...own, party: "client" }),
    result(text, "inconclusive", own),
    result(text, "skip", { ...own, unlock: text }),
    result(text, "pass", own),
  ];
  return report(results, {
    ...run,
    target: { kind: "stdio", command: ["node", text], cwd: text, env: [text] },
    problem,
    calls: [{ tool: text, times: 1 }],
    settlement: {
      party: "server",
      ruling: text,
      differences: [{ description: text, clause }],
      replays: 2,
      firstFix: text,
      liveRunWouldAdd: text,
      ledgerEntry: text,
      bundle: text,
    },
    findings: [
      {
        kind: "loop",
        id: text,
        message: text,
        pointsAt: text,
        rulesOut: text,
        errors: [{ text, count: 1, exchanges: [1] }],
      },
    ],
    observations: [{ check: text, feature: text, observed: "no", measures: { [text]: text } }],
    timelines: [{ label: text, durationMs: 9, events: [{ at: 3, kind: "event", label: text }] }],
    fleet: { servers: [{ ...run, name: text, summary: summarize(results), problem }] },
    gate: { failOn: "fail", baseline: text, stale: [{ check: text, server: text, reason: text }] },
  });
}

export function stored(folder, name, content) {
  const path = join(folder, name);
  const isText = typeof content === "string" || Buffer.isBuffer(content);
  writeFileSync(path, isText ? content : JSON.stringify(content, null, 2));
  return path;
}
