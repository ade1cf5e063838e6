/** `hosts`: where a server will work, and what each host sends its model. */
import { join } from "node:path";
import { redactorFor, type Redactor } from "../capture/redact.ts";
import { Tape } from "../capture/tape.ts";
import { LIMIT_CHECKS, unpredictedLoss } from "../checks/hosts/limits.ts";
import { Dialer } from "../client/dialer.ts";
import { ABORTED, nextStepFor } from "../client/failure.ts";
import type { Target } from "../client/target.ts";
import type { CheckOptions } from "../engine/runner/options.ts";
import { reportTargetOf } from "../engine/runner/server-summary.ts";
import { validate } from "../engine/runner/validate.ts";
import { SafeCalls } from "../engine/safe-calls.ts";
import { WitnessError } from "../errors.ts";
import { USUAL_SERVER_NAME, type ServerOffer } from "../host-profiles/offer.ts";
import type { HostProfile } from "../host-profiles/profile.ts";
import { profileNamed, PROFILES } from "../host-profiles/profiles.ts";
import type { Report } from "../results/report.ts";
import type { Problem } from "../results/run.ts";
import { makeReport } from "../results/summary.ts";
import { columnOf, type HostRun } from "./column.ts";
import { contextCostOf } from "./context-cost.ts";
import { readOffer } from "./read-offer.ts";
import { resultOfRow } from "./row-result.ts";
import { observeAndKeep } from "./run/evidence.ts";
import { installedHost, isInstalled, notInstalled, type HostLimits } from "./run/installed.ts";
import { observeHost } from "./run/observe.ts";
import { isRunnable, SETUPS, type RunnableHost } from "./run/setups.ts";

type OfCheck = "timeoutMs" | "startTimeoutMs" | "calls" | "allowTools" | "toolArgs" | "secrets";

export interface HostsOptions extends Pick<CheckOptions, OfCheck>, HostLimits {
  /** The hosts to report on. All that we know, unless given. */
  hosts?: string[];
  /** Start those of them that are installed, and compare what their model is sent. */
  run?: boolean;
  /** The server's name in a host's config, which counts towards the length of a tool's name. */
  serverName?: string;
  /** With `run`, keep each host's traffic and its request to the model in this folder. */
  evidence?: string;
  /** Called before each host is started. */
  onHost?: (name: string) => void;
}

/** Throws if `run` has nothing to start, or a host that was asked for by name is missing. */
function toStart(profiles: readonly HostProfile[], options: HostsOptions, notes: string[]) {
  const runnable = profiles.map(({ id }) => id).filter(isRunnable);
  if (runnable.length === 0) {
    const names = Object.keys(SETUPS).join(", ");
    throw new WitnessError(
      "None of these hosts runs without an account.",
      `Leave out --run, or name one of ${names}.`,
    );
  }
  const missing = runnable.filter((id) => !isInstalled(id));
  if (missing.length > 0 && (options.hosts || missing.length === runnable.length))
    throw notInstalled(missing);
  if (missing.length > 0)
    notes.push(`Not installed, so judged by profile alone: ${missing.join(", ")}.`);
  return runnable.filter((id) => !missing.includes(id));
}

async function runOne(
  id: RunnableHost,
  offer: ServerOffer,
  options: HostsOptions,
  redactor: Redactor,
): Promise<HostRun> {
  const { limitMs, signal, evidence } = options;
  const host = await installedHost(id, { limitMs, signal });
  const seen = await (evidence === undefined
    ? observeHost(host, offer, { limitMs, signal })
    : observeAndKeep(host, offer, { limitMs, signal, redactor, stem: join(evidence, id) }));
  return { ...seen, version: host.version ?? null, date: new Date().toISOString().slice(0, 10) };
}

function notesOn({ name, facts }: HostProfile, { version, view }: HostRun): string[] {
  const known = Object.values(facts).find(({ basis }) => basis === "measured")?.version;
  const which = version === null ? "did not say its version" : `is version ${version}`;
  const refused = [...(view?.refusals.keys() ?? [])].map(({ tool }) => tool);
  return [
    version !== known &&
      `${name} ${which}, and its profile is of ${known}. Where they differ, trust the run.`,
    refused.length > 0 && `${name} did not pass on the model's call of ${refused.join(", ")}.`,
  ].filter((note) => note !== false);
}

export async function surveyHosts(
  given: Target | string,
  options: HostsOptions = {},
): Promise<Report> {
  const target = typeof given === "string" ? { url: given } : given;
  const { serverName: name = USUAL_SERVER_NAME, signal } = options;
  validate(target, options);
  if (!/^[A-Za-z][\w-]{0,23}$/.test(name)) {
    throw new WitnessError(
      "That server name would itself be changed by some hosts.",
      "Give up to 24 letters, digits, _ and -, starting with a letter.",
    );
  }
  const profiles = options.hosts ? [...new Set(options.hosts.map(profileNamed))] : PROFILES;
  const notes: string[] = [];
  const starting = options.run ? toStart(profiles, options, notes) : [];

  const redactor = redactorFor(target, { secrets: options.secrets ?? [] });
  const tape = new Tape((frame) => redactor.learn(frame));
  const dialer = new Dialer(target, { ...options, tape });
  const calls = new SafeCalls(options);
  const reading = await readOffer(dialer, calls).finally(() => dialer.close());
  // A result may repeat the credentials that we gave the server, and a host must not get those.
  const samples = redactor.value(reading.offer.samples);
  const offer = { ...reading.offer, name, samples };
  const problems: Problem[] = reading.problem ? [reading.problem] : [];
  if (!reading.problem && offer.samples.length === 0) {
    notes.push(
      "We have no result of a read-only tool, so results were not judged. See --allow-tool and --tool-args.",
    );
  }

  const runs = new Map<string, HostRun>();
  for (const id of reading.problem ? [] : starting) {
    if (signal?.aborted) break;
    options.onHost?.(profileNamed(id).name);
    const run = await runOne(id, offer, options, redactor);
    runs.set(id, run);
    notes.push(...notesOn(profileNamed(id), run));
    if (run.problem && run.refused)
      notes.push(`${run.problem.cause} ${run.problem.stderr ?? ""}`.trim());
    else if (run.problem) problems.push(run.problem);
  }

  const columns = profiles.map((profile) => columnOf(offer, profile, runs.get(profile.id)));
  // Without the list, only the kind of login can be judged.
  const checks = reading.problem
    ? [LIMIT_CHECKS.missingGrants].filter(() => offer.grants?.length)
    : [...Object.values(LIMIT_CHECKS), unpredictedLoss];
  const rows = checks
    .map((check) => ({ check, cells: columns.flatMap(({ cells }) => cells.get(check.id) ?? []) }))
    .filter(({ cells }) => cells.length > 0);
  const table = {
    columns: columns.map(({ column }) => column),
    rows: rows.map(({ check, cells }) => ({ check: check.id, label: check.label, cells })),
    context: contextCostOf(offer),
  };
  const [problem] = problems;
  const report = makeReport({
    command: "hosts",
    startedAt: tape.startedAt,
    durationMs: Math.round(tape.now()),
    method:
      runs.size > 0 ? `profiles, and a run of ${[...runs.keys()].join(", ")}` : "profiles of hosts",
    target: reportTargetOf(target),
    server: reading.server,
    problem: signal?.aborted
      ? { cause: "The run was interrupted.", next: nextStepFor(ABORTED) }
      : problem && { ...problem, cause: problems.map(({ cause }) => cause).join(" ") },
    notes,
    calls: calls.made,
    results: rows.map(({ check, cells }) => resultOfRow(check, cells, reading)),
    ...(rows.length > 0 && { hosts: table }),
  });
  return redactor.value(report);
}
