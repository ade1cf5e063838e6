// For each of the probe's checks, a client that trips it and nothing else.
import { describe, expect, test } from "vitest";
import { probeClient } from "../../../src/api/probe.ts";
import { reportSchema } from "../../../src/results/report.ts";
import { complaintsIn, quirky, resultIn } from "../../support/probe.js";
import { CATALOGUE } from "../../../src/checks/index.ts";

const all = (names, verdict) => Object.fromEntries(names.map((name) => [name, verdict]));
const unheard = all(
  ["tools-list-changed", "prompts-list-changed", "resources-list-changed"],
  "advisory",
);
const unserved = ["serves-roots", "serves-sampling", "serves-elicitation"];
const ERAS = "legacy-server,terse-legacy-server";

/** The quirks, the scenarios that show them, every complaint that they draw, and the cause named. */
const FAULTY = [
  ["deaf", "main", unheard],
  ["modern,deaf", "main", unheard],
  ["modern,no-stream", "main", unheard],
  ["declares-only", "main", all(unserved, "warn")],
  ["no-pong", "main", { "ping-answered": expect.stringMatching(/fail|warn/) }],
  ["refuses-pings", "main", { "ping-result": "fail" }],
  ["number-ids", "main", { "string-ids": "fail" }],
  [
    "no-progress,hangs-up,one-page",
    "main",
    { "asks-for-progress": "advisory", "cancels-calls": "warn", "cursor-followed": "warn" },
  ],
  ["lazy,leaves", "main", { "deletes-session": "warn" }],
  ["loops", "main", { "no-loop": "advisory" }],
  ["sse-only", "json-answers", { "reads-json-answers": "fail" }],
  ["json-only", "sse-answers", { "reads-sse-answers": "fail" }],
  ["named-only", "main,unnamed-events", { "reads-unnamed-events": "fail" }, /no "event:" line/],
  ["lf-only", "event-forms", { "reads-event-forms": "fail" }, /^Given lines that end in CRLF, the/],
  ["small-buffer", "large-events", { "reads-large-events": "advisory" }, /events of 100 kB/],
  ["no-comments", "sse-comments", { "skips-sse-comments": "fail" }],
  ["no-priming", "priming-events", { "skips-priming-events": "fail" }],
  ["exact-case", "header-case", { "header-name-case": "fail" }, /name Mcp-Session-Id in/],
  [
    "strict-meta",
    "unknown-fields",
    { "accepts-unknown-fields": "fail" },
    /unknown _meta keys, the/,
  ],
  ["strict-results", "unknown-members", { "accepts-unknown-members": "advisory" }],
  ["dies-with-session", "session-ended", { "survives-session-end": "warn" }],
  ["impatient", "throttled", { "waits-after-429": "advisory" }],
  ["never-resumes", "sse-retry", { "resumes-closed-stream": "warn" }],
  ["resumes-at-once", "sse-retry", { "retry-respected": "fail" }],
  ["no-defaults", "elicitation-defaults", { "fills-defaults": "advisory" }],
  ["draft-07", "schema-keywords", { "keeps-schema-keywords": "advisory" }, /without prefixItems\./],
  ["modern,fetches-refs", "remote-ref", { "leaves-remote-refs": "fail" }],
  ["fetches-refs", "remote-ref", { "leaves-remote-refs": "advisory" }],
  ["fetches-icons", "http-icon", { "refuses-unsafe-icons": "warn" }],
  ["fetches-icons,sends-cookie", "http-icon", { "refuses-unsafe-icons": "fail" }, /Cookie/],
  ["any-version", "invented-version", { "refuses-unknown-version": "warn" }],
  ["modern,keeps-invalid-tool", "invalid-tool", { "drops-invalid-tools": "warn" }],
  ["modern,tasks,drops-tasks,leaves", "tasks", { "follows-task": "warn" }, /without polling it/],
  ["modern,tasks,declares-only,leaves", "tasks", { "follows-task": "warn" }, /asked for input/],
  ["modern,modern-only", ERAS, { "falls-back": "advisory" }],
  ["modern,one-code", ERAS, { "falls-back": "warn" }],
  ["modern,no-downgrade", "legacy-server,downgrade", { downgrades: "warn" }],
];

/** The checks of logins have their own clients, in logins.test.js. */
const CHECKS = CATALOGUE.clientExperiments.filter(({ scenarios }) => !scenarios?.[0].group);

test("every check of the probe has a faulty client", () => {
  const tripped = new Set(FAULTY.flatMap(([, , complaints]) => Object.keys(complaints)));
  const ids = CHECKS.map(({ id }) => id.replace("client/", ""));
  expect(ids.filter((id) => !tripped.has(id))).toEqual([]);
});

describe.concurrent("a scripted client", () => {
  test.for(FAULTY)("that is %s", async ([quirks, scenarios, complaints, cause], { expect }) => {
    const report = await probeClient(quirky(quirks), { scenarios: scenarios.split(",") });
    expect(complaintsIn(report)).toEqual(complaints);
    expect(reportSchema.safeParse(report).error).toBeUndefined();
    for (const name of Object.keys(complaints)) {
      expect(resultIn(report, name).evidence.trial.length, name).toBeGreaterThan(0);
      if (cause) expect(resultIn(report, name).message).toMatch(cause);
    }
  });

  test("that conforms passes every check, in one era or the other", async ({ expect }) => {
    const reports = [
      await probeClient(quirky("legacy")),
      await probeClient(quirky("modern,tasks")),
    ];
    reports.push(await probeClient(quirky("lazy,leaves,deletes"), { scenarios: ["main"] }));
    expect(reports.map(complaintsIn)).toEqual([{}, {}, {}]);
    const passed = reports.flatMap(({ results }) => results.filter((r) => r.verdict === "pass"));
    const ids = CHECKS.map(({ id }) => id);
    expect(ids.filter((id) => !passed.some(({ check }) => check === id))).toEqual([]);
    expect(reports[1].client.revisions).toEqual([
      "2025-03-26",
      "2025-06-18",
      "2025-11-25",
      "2026-07-28",
    ]);
  });

  test("that comes back without the input is reported once", async ({ expect }) => {
    const report = await probeClient(quirky("modern,declares-only"), { scenarios: ["main"] });
    expect(Object.keys(complaintsIn(report))).toEqual(["round-trip-retry"]);
    expect(report.observations).toContainEqual(
      expect.objectContaining({ feature: "roots", declared: true, observed: "no" }),
    );
  });
});
