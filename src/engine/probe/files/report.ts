/** What one start of the probe has to report. */
import type { Report } from "../../../results/report.ts";
import type { Peer, Problem } from "../../../results/run.ts";
import type { Habits } from "../../judge/habits.ts";
import { makeReport } from "../../../results/summary.ts";
import { isNegotiated, OURSELVES } from "../../../spec/extensions.ts";
import { clauseIn } from "../../check.ts";
import { LATEST } from "../../../spec/revisions.ts";
import { stringAt } from "../../../wire/json.ts";
import { entryOf, type ProbeEntry } from "../observation.ts";
import { inconclusive, skipped, type Outcome } from "../../outcome.ts";
import { MAIN, type OtherRuns } from "../scenario.ts";
import { revisionIn } from "../revision-in.ts";
import type { ScenarioEnding, ScenarioRun } from "../scenario-run.ts";
import type { ClientConnection } from "../connection.ts";
import { mergeClients, mergeParts, shownBy, type TimedEntries } from "./merge.ts";
import type { ClientExperiment, ProbeCatalogue } from "../client-experiment.ts";

export interface ProbeState {
  catalogue: ProbeCatalogue;
  startedAt: string;
  method: string;
  conditions?: string[];
  scenarioRuns: ScenarioRun[];
  others: OtherRuns;
  /** Runs whose breach has not been seen a second time. */
  unconfirmed: Set<ScenarioRun>;
  /** Why a scenario was left out, by its name. */
  needless: Map<string, string>;
  habits: Habits;
  notes: string[];
  problem?: Problem;
}

const ENDINGS: Record<ScenarioEnding, string> = {
  left: "The client left first.",
  done: "The probe ended the run.",
  stalled: "The client fell silent, and the probe ended the run.",
  looped: "The client was looping, so the probe ended the run.",
  limit: "The probe's own time limit ended the run.",
  stopped: "The probe was stopped first.",
};

const NO_CLIENT: Problem = {
  cause: "No client has completed an exchange with the probe.",
  next: "Add the probe to the client's config (see --print-config), and restart the client.",
};

function closed(outcome: Outcome, ending: ScenarioEnding | undefined): Outcome {
  if (!outcome.open) return outcome;
  const why = ending ? ENDINGS[ending] : "The run was still going when this was written.";
  return { ...outcome, message: `${outcome.message} ${why}` };
}

function partOfConnection(
  connection: ClientConnection,
  { clientExperiments }: ProbeCatalogue,
): TimedEntries {
  const { scenarioRun } = connection;
  const looping = scenarioRun.loops.found?.method === "tools/call";
  const ending = connection.left ? "left" : scenarioRun.ending;
  const entries = clientExperiments.flatMap((check) => {
    const outcome = connection.outcomes.get(check);
    const declared = { client: connection.client.capabilities, server: OURSELVES } as const;
    if (
      !outcome ||
      !isNegotiated(clauseIn(check, connection.revision), connection.revision, declared)
    )
      return [];
    const doubted = looping && outcome.kind === "held" && check.takesCall;
    const message = `${outcome.message} But it then loops, so it does not finish.`;
    const fair = doubted ? { ...outcome, kind: "inconclusive" as const, message } : outcome;
    return entryOf(check, connection.revision, closed(fair, ending));
  });
  return { from: connection.startedAt, to: connection.lastHeardAt, entries };
}

function partOfRun(
  scenarioRun: ScenarioRun,
  { catalogue, others, unconfirmed }: ProbeState,
): TimedEntries {
  const { clientExperiments } = catalogue;
  const { confirmed } = scenarioRun.scenario;
  const check = clientExperiments.find((one) => one === scenarioRun.scenario.check);
  const found = scenarioRun.scenario.read?.(scenarioRun, others);
  const failed = confirmed && found?.kind === "broken";
  // What a client does after it has stumbled is part of the same cause.
  const entries: ProbeEntry[] = (failed ? [] : scenarioRun.ruleResults())
    // Where a check is both a rule and an experiment, the experiment speaks.
    .filter((result) => !clientExperiments.some(({ id }) => id === result.check))
    .map((result) => ({ result }));
  if (check && found) {
    const outcome =
      failed && unconfirmed.has(scenarioRun)
        ? inconclusive(`${found.message} That was seen only once.`)
        : found;
    const revision =
      revisionIn(scenarioRun) ?? revisionIn(others(MAIN)) ?? scenarioRun.events[0]?.revision;
    entries.push(entryOf(check, revision ?? LATEST.legacy, closed(outcome, scenarioRun.ending)));
  }
  return { from: scenarioRun.startedAt, to: Infinity, entries };
}

/** Every check stands in the report, so that what was not tested shows as such. */
function defaults(
  { catalogue, needless, scenarioRuns }: ProbeState,
  client: Peer | undefined,
): ProbeEntry[] {
  const revision = scenarioRuns.map(revisionIn).find(Boolean) ?? LATEST.legacy;
  const outcomeFor = (check: ClientExperiment): Outcome => {
    const scenario = check.scenarios?.find(({ name }) => name !== MAIN);
    const name = scenario?.name ?? MAIN;
    const why = scenario && needless.get(scenario.name);
    if (why) return skipped(why);
    if (scenario?.httpOnly && client?.transport === "stdio") return skipped("It takes HTTP.");
    const ran = scenarioRuns.some((scenarioRun) => scenarioRun.scenario.name === name);
    if (ran && !scenario && !client) return inconclusive("No client has connected.");
    if (ran) return skipped("The client did nothing that would put it to the test.");
    const selects = (scenarioRuns[0]?.settings.scripted && scenario?.group) || name;
    return skipped(`This takes the scenario ${name}.`, `--scenario ${selects}`);
  };
  return catalogue.clientExperiments.map((check) => entryOf(check, revision, outcomeFor(check)));
}

function peerOf(connection: ClientConnection): Peer {
  const { info, capabilities } = connection.client;
  return {
    name: stringAt(info, "name"),
    version: stringAt(info, "version"),
    revisions: [connection.revision],
    transport: connection.transport,
    capabilities,
  };
}

export function reportOf(state: ProbeState): Report {
  const { catalogue, startedAt, method, conditions, scenarioRuns, habits } = state;
  const connections = scenarioRuns
    .flatMap((scenarioRun) => scenarioRun.connections)
    .filter(({ connected }) => connected);
  const perConnection = connections.map((connection) => ({
    client: peerOf(connection),
    part: partOfConnection(connection, catalogue),
  }));
  const { client, notes } = mergeClients(
    perConnection.map((v) => ({
      client: v.client,
      shown: v.part.entries.length + shownBy(catalogue, v.part.entries),
    })),
  );
  const entries = mergeParts(catalogue, [
    { from: 0, to: Infinity, entries: defaults(state, client) },
    ...perConnection.map(({ part }) => part),
    ...scenarioRuns.map((scenarioRun) => partOfRun(scenarioRun, state)),
  ]);
  const limited = scenarioRuns
    .filter(({ ending }) => ending === "limit")
    .map((s) => s.scenario.name);
  if (limited.length > 0) {
    notes.push(`The probe's own time limit ended ${limited.join(", ")}; that is nobody's fault.`);
  }
  return makeReport({
    command: "probe",
    startedAt,
    durationMs: Date.now() - Date.parse(startedAt),
    method,
    conditions,
    client: client && { ...client, ...habits.of("client") },
    problem: client ? undefined : (state.problem ?? NO_CLIENT),
    notes: [...notes, ...state.notes],
    results: entries.map(({ result }) => result),
    observations: entries.flatMap(({ observation }) => observation ?? []),
  });
}
