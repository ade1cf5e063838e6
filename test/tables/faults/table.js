// For every check, a fault that trips it and no other. freedoms.test.js shows the silence.
import { randomUUID } from "node:crypto";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, describe, test } from "vitest";
import { CHECKS } from "../../../src/checks/index.ts";
import { FAULTS } from "../../../src/checks/faults.ts";
import { check, judge, withDemo } from "../../support/built.js";
import { complaints } from "../../support/demo.js";
import { missingFrom, runRepro } from "../../support/repro.js";
import { isLiveOnly, MILDER_OFFLINE, OFFLINE_NAME } from "./live-only.js";

const NEWEST = ["2025-11-25", "2026-07-28"];
const timed = new Set(CHECKS.filter((check) => check.timed).map(({ id }) => id));

const transportsOf = (fault) => fault.transports ?? ["http", "stdio"];

/**
 * A whole check of one revision takes seconds. So a fault that has two eras and two transports gets
 * one era on each, in turns. With one transport it gets both eras.
 */
function revisionFor(fault, transport) {
  const { revisions = NEWEST } = fault;
  // This one changes which revision is agreed, so none can be asked for.
  if (fault.name === "lifecycle/version-echoed") return undefined;
  const newest = NEWEST.filter((one) => revisions.includes(one));
  if (newest.length < 2) return newest[0] ?? revisions.at(-1);
  const transports = transportsOf(fault);
  if (transports.length === 1) return undefined;
  return newest[(FAULTS.indexOf(fault) + transports.indexOf(transport)) % 2];
}

/** In a repro a task is younger, and so may have another status. */
const showsTask = (output) => /"result":\{("resultType":"complete",)?"taskId"/.test(output);

/** Faults whose answers differ from run to run, with what shows each all the same. */
const SHOWN_BY = {
  "jsonrpc/overlapping-requests": (output) =>
    [...output.matchAll(/answer to the id (\d+):[^]*?"id":(\d+)/g)].some(([, a, b]) => a !== b),
  "streams/replay-own-stream": (output) => {
    const [own, other] = output
      .split(/^(?=HTTP\/1)/m)
      .slice(-2)
      .map((text) => text.match(/^id: .*/gm));
    return own.some((id) => other.includes(id));
  },
  "sessions/id-unguessable": (output) => /^mcp-session-id: \S{1,12}\r$/im.test(output),
  "auth/task-of-other": showsTask,
  "elicitation/url-secrets": (output) => output.includes("?apiKey=example"),
  "tasks/acknowledged": showsTask,
  "tasks/declaration-required": showsTask,
  "tasks/routing-header": showsTask,
  "tasks/asked-as-declared": (output) => output.includes('"method":"ping","params":{"task"'),
  "tools/stable-order": (output) => {
    const lists = output.match(/"tools":\[.*/g).map((list) => String(list.match(/"name":"\w+"/g)));
    return new Set(lists).size > 1;
  },
  "http/throttling": (output, { trial }) =>
    new RegExp(`^HTTP/1.1 ${trial.at(-1).response.status}`).test(output),
};

async function flawsOfRepro({ check, evidence }, token) {
  const output = await runRepro(evidence, token);
  // The codes and tokens of a login are kept nowhere, so its repro can only stop and ask for them.
  if (check.startsWith("auth/") && /MCP_(SECRET|TOKEN)\w*: set it/.test(output)) return [];
  const shown = SHOWN_BY[check]?.(output, evidence);
  const missing = shown === undefined ? missingFrom(evidence, output) : shown ? [] : [check];
  return missing.length === 0 ? [] : [{ check, missing, repro: evidence.repro, output }];
}

const runs = new Map();

/**
 * Checks the faulty demo, once, and then runs the repros against it. A repro mostly waits, so it
 * goes on beside the next checks, and a later test looks at how it ended.
 */
function runOf([name, transport, fault], captures, { task }) {
  const { trips, needs = {} } = fault;
  const key = `${name} ${transport} ${task.result.retryCount ?? 0}`;
  if (runs.has(key)) return runs.get(key);
  const revision = revisionFor(fault, transport);
  // A quick check of a legacy stdio server opens no session that samples or answers forms.
  const asksBack = transport === "stdio" && /^(sampling|elicitation)\//.test(name);
  const quick = !trips.some((id) => timed.has(id)) && !(asksBack && revision < NEWEST[1]);
  const { target, ...options } = needs;
  const token = new Headers(target?.headers).get("authorization")?.replace(/^Bearer /, "");
  const capture = join(captures, `${randomUUID()}.jsonl`);
  let repros;
  const report = new Promise((resolve, reject) => {
    repros = withDemo(transport, { faults: [name] }, async (demo) => {
      const report = await check({ ...demo, ...target }, { revision, quick, capture, ...options });
      resolve(report);
      const own = complaints(report).filter(({ check }) => trips.includes(check));
      const flaws = [];
      for (const result of own) flaws.push(...(await flawsOfRepro(result, token)));
      return { tried: own.length, flaws };
    });
    repros.catch(reject);
  });
  return runs.set(key, { report, repros, capture }).get(key);
}

/** Declares the tests for these transports. Each file takes some, so that both cores have work. */
export function testFaultsOver(...transports) {
  const cases = FAULTS.flatMap((fault) =>
    transportsOf(fault)
      .filter((transport) => transports.includes(transport))
      .map((transport) => [fault.name, transport, fault]),
  );
  const captures = mkdtempSync(join(tmpdir(), "mcp-witness-"));

  afterAll(async () => {
    await Promise.allSettled([...runs.values()].map(({ repros }) => repros));
    rmSync(captures, { recursive: true });
  });

  describe.concurrent("faults", () => {
    test.for(cases)("%s over %s", async ([name, transport, fault], context) => {
      const { expect } = context;
      const { trips } = fault;
      const report = await runOf([name, transport, fault], captures, context).report;
      const found = complaints(report);
      const told = found.map((r) => `${r.verdict} ${r.check}: ${r.message}`).join("\n");

      expect(
        found.map(({ check }) => check),
        told,
      ).toEqual(expect.arrayContaining([...trips]));
      const others = found.filter(
        ({ check, verdict }) => verdict === "fail" && !trips.includes(check),
      );
      expect(
        others.map(({ check }) => check),
        told,
      ).toEqual([]);
      for (const { check, evidence, fix, attempts } of found) {
        expect(evidence.trial?.length, `${check} has an exchange`).toBeGreaterThan(0);
        expect(evidence.repro, `${check} has a repro`).toBeTruthy();
        expect(fix, `${check} has a fix`).toBeTruthy();
        expect(attempts.failed, `${check} has attempts`).toBeGreaterThan(0);
      }
      expect(JSON.stringify(report.results)).not.toContain("bug in mcp-witness");
    });
  });

  describe.concurrent("the repro shows the fault again", () => {
    test.for(cases)("%s over %s", async (one, context) => {
      const { expect } = context;
      const { tried, flaws } = await runOf(one, captures, context).repros;
      expect(flaws).toEqual([]);
      expect(tried).toBeGreaterThan(0);
    });
  });

  describe.concurrent("judge finds the same in the capture", () => {
    test.for(cases)("%s over %s", async (one, context) => {
      const { expect } = context;
      const [name, , { trips }] = one;
      const { report, capture } = runOf(one, captures, context);
      const live = complaints(await report);
      const offline = complaints(await judge(capture));
      const line = ({ verdict, check }) =>
        `${MILDER_OFFLINE.test(check) ? "warn" : verdict} ${OFFLINE_NAME[check] ?? check}`;
      const due = live.filter(({ check }) => trips.includes(check) && !isLiveOnly(check, name));
      expect(offline.map(line)).toEqual(expect.arrayContaining(due.map(line)));
      // Offline a fault may go by the name of a rule that it also breaks, but it is never made graver.
      if (live.every(({ verdict }) => verdict !== "fail")) {
        expect(offline.filter(({ verdict }) => verdict === "fail").map(line)).toEqual([]);
      }
    });
  });
}
