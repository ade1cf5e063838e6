/** What one start of the probe has to report. */
import type { Report } from "../../../results/report.ts";
import type { Peer, Problem } from "../../../results/run.ts";
import type { Habits } from "../../judge/habits.ts";
import { makeReport } from "../../../results/summary.ts";
import { LATEST } from "../../../spec/revisions.ts";
import { stringAt } from "../../../wire/json.ts";
import { CLIENT, type ClientCheck } from "../checks.ts";
import { entryOf, unsure, untested, type Entry, type Reading } from "../reading.ts";
import type { Others } from "../scenario.ts";
import { SCENARIOS } from "../scenarios/index.ts";
import { revisionIn } from "../scenarios/variations.ts";
import type { Ending, Stage } from "../stage.ts";
import type { Visit } from "../visit.ts";
import { mergeClients, mergeParts, shownBy, type Part } from "./merge.ts";

export interface Account {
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

/** Experiments that take a call. Reaching one is not finishing it. */
const BY_CALL = [CLIENT.roots, CLIENT.sampling, CLIENT.elicitation, CLIENT.progress];

function closed(reading: Reading, ending: Ending | undefined): Reading {
  if (!reading.open) return reading;
  const why = ending ? ENDINGS[ending] : "The run was still going when this was written.";
  return { ...reading, message: `${reading.message} ${why}` };
}

function partOfVisit(visit: Visit): Part {
  const { stage } = visit;
  const looping = stage.loops.found?.method === "tools/call";
  const ending = stage.ending === "left" || !visit.session?.ended.aborted ? stage.ending : "left";
  const entries = [...visit.readings].map(([check, reading]) => {
    const doubted = looping && reading.observed === "yes" && BY_CALL.includes(check);
    const message = `${reading.message} But it then loops, so it does not finish.`;
    const fair = doubted ? { ...reading, observed: "inconclusive" as const, message } : reading;
    return entryOf(check, visit.revision, closed(fair, ending));
  });
  return { from: visit.startedAt, to: visit.lastHeardAt, entries };
}

function partOfStage(stage: Stage, { others, unconfirmed }: Account): Part {
  const { check, confirmed } = stage.scenario;
  const found = stage.scenario.read?.(stage, others);
  const stumbled = confirmed && found?.observed === "no";
  // What a client does after it has stumbled is part of the same cause.
  const entries: Entry[] = (stumbled ? [] : stage.ruleResults())
    // A call of a valid tool does not show what becomes of an invalid one.
    .filter((result) => result.check !== CLIENT.invalidTool.id)
    .map((result) => ({ result }));
  if (check && found) {
    const reading =
      stumbled && unconfirmed.has(stage)
        ? unsure(`${found.message} That was seen only once.`)
        : found;
    const revision = revisionIn(stage) ?? revisionIn(others("main")) ?? stage.events[0]?.revision;
    entries.push(entryOf(check, revision ?? LATEST.legacy, closed(reading, stage.ending)));
  }
  return { from: stage.startedAt, to: Infinity, entries };
}

/** Every check stands in the report, so that what was not tested shows as such. */
function defaults({ needless, stages }: Account, client: Peer | undefined): Entry[] {
  const revision = stages.map(revisionIn).find(Boolean) ?? LATEST.legacy;
  const readingFor = (check: ClientCheck): Reading => {
    const scenario = SCENARIOS.slice(1).find((one) => one.check === check);
    const why = scenario && needless.get(scenario.name);
    if (why) return untested(why);
    if (scenario?.httpOnly && client?.transport === "stdio") return untested("It takes HTTP.");
    const ran = stages.some((stage) => stage.scenario === (scenario ?? SCENARIOS[0]));
    if (ran && !scenario && !client) return unsure("No client has connected.");
    if (ran) return untested("The client did nothing that would put it to the test.");
    const name = scenario?.name ?? "main";
    return untested(`This takes the scenario ${name}.`, { unlock: `--scenario ${name}` });
  };
  return Object.values(CLIENT).map((check) => entryOf(check, revision, readingFor(check)));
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
  const { startedAt, method, conditions, stages, habits } = account;
  const visits = stages.flatMap((stage) => stage.visits).filter(({ connected }) => connected);
  const visited = visits.map((visit) => ({ client: peerOf(visit), part: partOfVisit(visit) }));
  const { client, notes } = mergeClients(
    visited.map((v) => ({
      client: v.client,
      shown: v.part.entries.length + shownBy(v.part.entries),
    })),
  );
  const entries = mergeParts([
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
