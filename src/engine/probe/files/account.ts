/** What one start of the probe has to report. */
import type { Report } from "../../../results/report.ts";
import type { Peer, Problem } from "../../../results/run.ts";
import type { Habits } from "../../judge/habits.ts";
import { makeReport } from "../../../results/summary.ts";
import { isNegotiated, OURSELVES } from "../../../spec/extensions.ts";
import { clauseIn } from "../../check.ts";
import { LATEST } from "../../../spec/revisions.ts";
import { stringAt } from "../../../wire/json.ts";
import { entryOf, unsure, untested, type Entry, type Reading } from "../reading.ts";
import { MAIN, type Others } from "../scenario.ts";
import { revisionIn } from "../revision-in.ts";
import type { Ending, Stage } from "../stage.ts";
import type { Visit } from "../visit.ts";
import { mergeClients, mergeParts, shownBy, type Part } from "./merge.ts";
import type { ClientExperiment, ProbeCatalogue } from "../client-experiment.ts";

export interface Account {
  catalogue: ProbeCatalogue;
  startedAt: string;
  method: string;
  conditions?: string[];
  stages: Stage[];
  others: Others;
  /** Runs whose breach has not been seen a second time. */
  unconfirmed: Set<Stage>;
  /** Why a scenario was left out, by its name. */
  needless: Map<string, string>;
  habits: Habits;
  notes: string[];
  problem?: Problem;
}

const ENDINGS: Record<Ending, string> = {
  left: "The client left first.",
  done: "The probe waited no longer.",
  stalled: "The probe waited no longer.",
  limit: "The probe's own time limit ended the run.",
  stopped: "The probe was stopped first.",
};

const NO_CLIENT: Problem = {
  cause: "No client has completed an exchange with the probe.",
  next: "Add the probe to the client's config (see --print-config), and restart the client.",
};

function closed(reading: Reading, ending: Ending | undefined): Reading {
  if (!reading.open) return reading;
  const why = ending ? ENDINGS[ending] : "The run was still going when this was written.";
  return { ...reading, message: `${reading.message} ${why}` };
}

function partOfVisit(visit: Visit, { clientExperiments }: ProbeCatalogue): Part {
  const { stage } = visit;
  const looping = stage.loops.found?.method === "tools/call";
  const ending = stage.ending === "left" || !visit.session?.ended.aborted ? stage.ending : "left";
  const entries = clientExperiments.flatMap((check) => {
    const reading = visit.readings.get(check);
    const declared = { client: visit.client.capabilities, server: OURSELVES } as const;
    if (!reading || !isNegotiated(clauseIn(check, visit.revision), visit.revision, declared))
      return [];
    const doubted = looping && reading.observed === "yes" && check.takesCall;
    const message = `${reading.message} But it then loops, so it does not finish.`;
    const fair = doubted ? { ...reading, observed: "inconclusive" as const, message } : reading;
    return entryOf(check, visit.revision, closed(fair, ending));
  });
  return { from: visit.startedAt, to: visit.lastHeardAt, entries };
}

function partOfStage(stage: Stage, { catalogue, others, unconfirmed }: Account): Part {
  const { clientExperiments } = catalogue;
  const { confirmed } = stage.scenario;
  const check = clientExperiments.find((one) => one === stage.scenario.check);
  const found = stage.scenario.read?.(stage, others);
  const stumbled = confirmed && found?.observed === "no";
  // What a client does after it has stumbled is part of the same cause.
  const entries: Entry[] = (stumbled ? [] : stage.ruleResults())
    // Where a check is both a rule and an experiment, the experiment speaks.
    .filter((result) => !clientExperiments.some(({ id }) => id === result.check))
    .map((result) => ({ result }));
  if (check && found) {
    const reading =
      stumbled && unconfirmed.has(stage)
        ? unsure(`${found.message} That was seen only once.`)
        : found;
    const revision = revisionIn(stage) ?? revisionIn(others(MAIN)) ?? stage.events[0]?.revision;
    entries.push(entryOf(check, revision ?? LATEST.legacy, closed(reading, stage.ending)));
  }
  return { from: stage.startedAt, to: Infinity, entries };
}

/** Every check stands in the report, so that what was not tested shows as such. */
function defaults({ catalogue, needless, stages }: Account, client: Peer | undefined): Entry[] {
  const revision = stages.map(revisionIn).find(Boolean) ?? LATEST.legacy;
  const readingFor = (check: ClientExperiment): Reading => {
    const scenario = check.scenarios?.find(({ name }) => name !== MAIN);
    const name = scenario?.name ?? MAIN;
    const why = scenario && needless.get(scenario.name);
    if (why) return untested(why);
    if (scenario?.httpOnly && client?.transport === "stdio") return untested("It takes HTTP.");
    const ran = stages.some((stage) => stage.scenario.name === name);
    if (ran && !scenario && !client) return unsure("No client has connected.");
    if (ran) return untested("The client did nothing that would put it to the test.");
    return untested(`This takes the scenario ${name}.`, { unlock: `--scenario ${name}` });
  };
  return catalogue.clientExperiments.map((check) => entryOf(check, revision, readingFor(check)));
}

function peerOf(visit: Visit): Peer {
  const { info, capabilities } = visit.client;
  return {
    name: stringAt(info, "name"),
    version: stringAt(info, "version"),
    revisions: [visit.revision],
    transport: visit.transport,
    capabilities,
  };
}

export function reportOf(account: Account): Report {
  const { catalogue, startedAt, method, conditions, stages, habits } = account;
  const visits = stages.flatMap((stage) => stage.visits).filter(({ connected }) => connected);
  const visited = visits.map((visit) => ({
    client: peerOf(visit),
    part: partOfVisit(visit, catalogue),
  }));
  const { client, notes } = mergeClients(
    visited.map((v) => ({
      client: v.client,
      shown: v.part.entries.length + shownBy(catalogue, v.part.entries),
    })),
  );
  const entries = mergeParts(catalogue, [
    { from: 0, to: Infinity, entries: defaults(account, client) },
    ...visited.map(({ part }) => part),
    ...stages.map((stage) => partOfStage(stage, account)),
  ]);
  const limited = stages.filter(({ ending }) => ending === "limit").map((s) => s.scenario.name);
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
    problem: client ? undefined : (account.problem ?? NO_CLIENT),
    notes: [...notes, ...account.notes],
    results: entries.map(({ result }) => result),
    observations: entries.flatMap(({ observation }) => observation ?? []),
  });
}
