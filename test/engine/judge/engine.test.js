import { describe, expect, it } from "vitest";
import { oneResultPerCause } from "../../../src/engine/judge/causes.ts";
import { Judge } from "../../../src/engine/judge/engine.ts";
import { httpClauses } from "../../../src/checks/http/clauses.ts";
import { jsonrpcClauses } from "../../../src/checks/jsonrpc/clauses.ts";
import { notification, request, Traffic } from "../../support/traffic.js";

/** Breaks on any message of its party that holds the word "bad". */
const ruleFor = (party, extra) => ({
  id: `test/${party}`,
  title: "No bad word",
  party,
  clause: jsonrpcClauses.followed,
  fix: "Leave it out.",
  watch: (tally) => ({
    message(event) {
      if (event.from !== party) return;
      tally.saw(event, event.text.includes("bad") && { message: "Bad.", marks: ["bad"] });
    },
  }),
  ...extra,
});
const rule = ruleFor("server");
const bad = { result: { word: "bad" } };

describe("the engine", () => {
  it("counts attempts, and shows the opening and then the deciding exchange", () => {
    const traffic = new Traffic();
    const session = traffic.http();
    session.ask("ping");
    session.ask("tools/list", {}, bad);
    session.ask("prompts/list", {}, bad);
    const [{ attempts, evidence }] = traffic.judge(rule);
    expect(attempts).toEqual({ made: 4, failed: 2 });
    const methods = evidence.trial.map((step) => JSON.parse(step.request.body).method);
    expect(methods).toEqual(["initialize", "notifications/initialized", "tools/list"]);
    expect(evidence.trial[2].ending).toBe("complete");
  });

  it.each(["http", "sse", "stdio"])("keeps the deciding bytes of a long %s stream", (transport) => {
    const traffic = new Traffic();
    const session = traffic[transport]("2025-03-26");
    for (let count = 0; count < 500; count++)
      session.receive(notification("notifications/message", { data: "x".repeat(999) }));
    session.receive(notification("notifications/message", { data: "bad" }));
    const text = JSON.stringify(traffic.judge(rule)[0].evidence.trial);
    expect(text).toContain("bad");
    expect(text.length).toBeLessThan(150_000);
  });

  it("skips a rule that saw nothing", () => {
    const traffic = new Traffic();
    traffic.stdio("2025-11-25", { handshake: false }).send(request(1, "ping"));
    expect(traffic.verdict(rule)).toBe("skip");
  });

  it.each([
    ["check", ["server"]],
    ["probe", ["client"]],
    ["record", ["server", "client"]],
  ])("judges in a capture from %s: %j", (source, parties) => {
    const traffic = new Traffic({ source });
    traffic.http();
    expect(traffic.judge([rule, ruleFor("client")]).map(({ party }) => party)).toEqual(parties);
  });

  it.each([307, 401, 429, 502, 503, 504])("holds a %i against no rule but its own", (status) => {
    const traffic = new Traffic({ source: "check" });
    traffic.http().ask("ping", {}, bad, { status });
    expect(traffic.verdict(rule)).toBe("pass");
    expect(traffic.verdict({ ...rule, seesRefusals: true })).toBe("fail");
  });

  it("applies to an undated session only what every legacy revision says", () => {
    const traffic = new Traffic({ source: "har" });
    traffic.http("2025-03-26", { handshake: false }).ask("ping", {}, bad);
    expect(traffic.verdict(rule)).toBe("fail");
    expect(traffic.verdict({ ...rule, clause: httpClauses.versionHeader })).toBeUndefined();
  });

  it("reports breaches as they pass, and survives a rule that throws", () => {
    const traffic = new Traffic();
    traffic.stdio().ask("ping", {}, bad);
    const throwing = { ...rule, id: "test/throws", watch: () => ({ line: () => JSON.parse("") }) };
    const live = [];
    const judge = new Judge(traffic.header, {
      rules: [throwing, rule],
      onBreach: ({ check }) => live.push(check),
    });
    traffic.frames.forEach((frame) => judge.push(frame));
    expect(live).toEqual([rule.id]);
    expect(judge.finish().map(({ verdict }) => verdict)).toEqual(["inconclusive", "fail"]);
  });

  it("asks a shared gate once a message, and survives one that throws", () => {
    const traffic = new Traffic();
    traffic.stdio().ask("ping", {}, bad);
    const asked = [];
    const shut = (event) => (asked.push(event), false);
    const gates = [shut, () => true, shut, () => JSON.parse("")];
    const rules = gates.map((when) => ({
      ...rule,
      watch: (tally) => ({ ...rule.watch(tally), when }),
    }));
    const judge = new Judge(traffic.header, { rules });
    traffic.frames.forEach((frame) => judge.push(frame));
    const verdicts = judge.finish().map(({ verdict }) => verdict);
    expect(verdicts).toEqual(["skip", "fail", "skip", "inconclusive"]);
    expect(asked.length).toBeGreaterThan(0);
    expect(new Set(asked).size).toBe(asked.length);
  });
});

describe("one result per cause", () => {
  const of = (check, verdict, revision = "2025-11-25") => ({
    check,
    verdict,
    revision,
    evidence: {},
  });
  const verdicts = (results, checks) =>
    oneResultPerCause(results, checks).map(({ verdict }) => verdict);
  const chain = [
    { id: "a", explainedBy: ["b"] },
    { id: "b", explainedBy: ["a"] },
  ];

  it("joins revisions under the gravest verdict", () => {
    const results = [of("a", "fail", "2025-06-18"), of("a", "warn", "2025-03-26"), of("a", "skip")];
    expect(oneResultPerCause(results, [])).toEqual([{ ...results[0], alsoIn: ["2025-03-26"] }]);
  });

  it("leaves one of two checks that explain each other", () => {
    expect(verdicts([of("a", "fail"), of("b", "fail")], chain)).toEqual(["skip", "fail"]);
  });

  it("lets no warning hide a failure", () => {
    expect(verdicts([of("a", "fail"), of("b", "warn")], chain.slice(0, 1))).toEqual([
      "fail",
      "warn",
    ]);
  });
});
