import { redactorFor } from "../capture/redact.ts";
import { Tape } from "../capture/tape.ts";
import { ABORTED, nextStepFor } from "../client/failure.ts";
import { DEFAULT_TIMEOUT_MS } from "../client/link.ts";
import type { Target } from "../client/target.ts";
import { WitnessError } from "../errors.ts";
import { reportTargetOf } from "../engine/runner/server-summary.ts";
import type { LoginPlace } from "../login/place.ts";
import { withStoredLogin } from "../login/stored.ts";
import type { Report } from "../results/report.ts";
import type { Problem } from "../results/run.ts";
import { makeReport } from "../results/summary.ts";
import { stringAt } from "../wire/json.ts";
import { requireValid } from "./assertion.ts";
import { locating } from "./http-file.ts";
import { Jq } from "./jq.ts";
import { loadEnvironment, loadFixtures, type Fixture } from "./load.ts";
import { planOf, type Plan } from "./plan.ts";
import { runFixture, sentIn, type FixtureRun } from "./run.ts";

export interface ReplayOptions {
  /** The server to send to, in place of the one that each file names. */
  against?: Target;
  /** Use the stored logins for the servers that the files name. `{}` means the usual ones. */
  logins?: LoginPlace;
  /** Values for `{{variables}}`, which win over the files' own. */
  variables?: Record<string, string>;
  /** An environment of `http-client.env.json`. */
  environment?: string;
  /** The wait for each answer, and for each filter. */
  timeoutMs?: number;
  /** The wait for a command's first answer. */
  startTimeoutMs?: number;
  signal?: AbortSignal;
  /** Hears of each fixture as it starts. */
  onProgress?: (progress: { name: string; done: number; total: number }) => void;
}

/** Runs `.http` files, and those in folders. All are read before anything is sent. */
export async function replay(
  paths: readonly string[],
  options: ReplayOptions = {},
): Promise<Report> {
  const { against, timeoutMs = DEFAULT_TIMEOUT_MS, startTimeoutMs, signal, onProgress } = options;
  const secrets: string[] = [];
  const fixtures = loadFixtures(paths);
  const planned = fixtures.map((fixture) => ({ fixture, plan: plan(fixture, options, secrets) }));
  for (const { plan } of planned) {
    if (options.logins && !against)
      plan.target = await withStoredLogin(plan.target, options.logins);
  }
  const tape = new Tape();
  const runs: FixtureRun[] = [];
  // A short wait for the server is no reason to hurry jq.
  const jq = new Jq(Math.max(timeoutMs, 2000));
  try {
    for (const { filter } of fixtures) if (filter) await requireValid(filter, jq);
    for (const { fixture, plan } of planned) {
      if (signal?.aborted) break;
      onProgress?.({ name: fixture.name, done: runs.length, total: fixtures.length });
      runs.push(await runFixture(fixture, plan, jq, { tape, timeoutMs, startTimeoutMs, signal }));
    }
  } finally {
    await jq.close();
  }
  const target = against ?? sharedTarget(planned.map(({ plan }) => plan));
  const report = makeReport({
    command: "replay",
    startedAt: tape.startedAt,
    durationMs: Math.round(tape.now()),
    method: "fixtures, sent once each",
    target: target && reportTargetOf(target),
    problem: problemOf(runs, signal),
    notes: fixtures.flatMap(({ file }) => file.warnings),
    calls: callsIn(runs),
    results: runs.map(({ result }) => result),
  });
  return redactorFor(against, ...planned.map(({ plan }) => plan.target), {
    variables: options.variables,
    secrets,
  }).value(report);
}

function plan({ file }: Fixture, options: ReplayOptions, secrets: string[]): Plan {
  const { against, variables = {}, environment } = options;
  if (!against && file.about.transport === "stdio") {
    throw new WitnessError(
      `${file.path} is for a server on stdio, and a file never starts a command.`,
      "Add -- and the server's command: -- node server.js",
    );
  }
  const onSecret = (value: string) => void secrets.push(value);
  const values = {
    given: new Map(Object.entries(variables)),
    environment: environment ? loadEnvironment(file.path, environment, onSecret) : new Map(),
    onSecret,
  };
  return locating(file.path, () => planOf(file, against, values));
}

function sharedTarget(plans: Plan[]): Target | undefined {
  const distinct = new Set(plans.map(({ target }) => JSON.stringify(target)));
  return distinct.size === 1 ? plans[0]?.target : undefined;
}

function problemOf(runs: FixtureRun[], signal: AbortSignal | undefined): Problem | undefined {
  if (signal?.aborted) return { cause: "The run was interrupted.", next: nextStepFor(ABORTED) };
  if (runs.every(({ result }) => result.verdict === "skip")) {
    return {
      cause: "Every fixture is for the other transport.",
      next: "Name the server with --against for HTTP, or after -- for stdio.",
    };
  }
  return runs.find(({ problem }) => problem)?.problem;
}

function callsIn(runs: FixtureRun[]): Report["calls"] {
  const times = new Map<string, number>();
  for (const { method, params } of runs.flatMap(({ exchanges }) => exchanges.flatMap(sentIn))) {
    const tool = method === "tools/call" ? stringAt(params, "name") : undefined;
    if (tool !== undefined) times.set(tool, (times.get(tool) ?? 0) + 1);
  }
  return [...times].map(([tool, count]) => ({ tool, times: count }));
}
