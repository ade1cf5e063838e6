/** `check`: finds what a server speaks, runs the experiments, and has the rules judge the traffic. */
import { setMaxListeners } from "node:events";
import { Dialer } from "../../client/dialer.ts";
import { ABORTED, nextStepFor } from "../../client/failure.ts";
import type { Contact } from "../../client/greeting.ts";
import { THROTTLED } from "../../client/problem.ts";
import type { Target } from "../../client/target.ts";
import type { Report } from "../../results/report.ts";
import type { Result } from "../../results/result.ts";
import { makeReport } from "../../results/summary.ts";
import type { Problem } from "../../results/run.ts";
import { REVISIONS } from "../../spec/revisions.ts";
import { allowingForInstances, lackOfAffinity, SESSION_NOTES } from "./affinity.ts";
import type { CheckOptions } from "./options.ts";
import { peerOf, problemIn, notesOnClientsServed, reportTargetOf } from "./server-summary.ts";
import { RevisionRun, type CheckRun } from "./revision-run.ts";
import { flagsOf } from "./flags.ts";
import { Launcher } from "./launcher.ts";
import { notesOnPace, outboxFor } from "./pacing.ts";
import { noteSent, notesOnResent } from "./losses.ts";
import { Turns } from "./turns.ts";
import { CheckPlan } from "./plan.ts";
import { CheckRecording } from "./recording.ts";
import { Survey } from "./survey.ts";
import { namedTools, unknownToolError } from "./named-tools.ts";
import { validate } from "./validate.ts";
import { SafeCalls } from "../safe-calls.ts";
import type { Catalogue } from "../catalogue.ts";

/** For each revision. A conforming server needs about six; the rest is for crashes. */
const MAX_LAUNCHES = 12;
/** What it may take to shrink a failure of `--explore`. */
const SHRINK_LAUNCHES = 100;
/** How often a request that changes nothing is sent again after a reset or a cut. */
const RESENDS = 2;

export async function runChecks(
  catalogue: Catalogue,
  given: Target | string,
  asked: CheckOptions = {},
): Promise<Report> {
  const target = typeof given === "string" ? { url: given } : given;
  validate(target, asked);
  // Every wait listens to the signal, and Node warns of more than ten listeners on the caller's.
  const throttled = new AbortController();
  const signal = AbortSignal.any([throttled.signal, ...(asked.signal ? [asked.signal] : [])]);
  setMaxListeners(0, signal);
  const options = { ...asked, signal };

  const outbox = options.outbox ?? outboxFor(options);
  outbox.onExhausted = () => throttled.abort();
  const plan = new CheckPlan(catalogue, options, outbox);
  const recording = new CheckRecording(target, plan.rules, options);
  const dialer = new Dialer(target, {
    ...options,
    tape: recording.tape,
    outbox,
    resends: RESENDS,
    onSent: noteSent,
  });
  const revisions = options.revision === "all" ? REVISIONS.length : 2;
  const walks = options.explore ? options.explore + SHRINK_LAUNCHES : 0;
  const launches = revisions * (MAX_LAUNCHES * (options.repeat ?? 1) + walks);
  const run: CheckRun = {
    options,
    dialer,
    launcher: new Launcher(dialer, launches),
    calls: new SafeCalls(options),
    turns: new Turns(),
    variations: catalogue.variations,
    notes: new Set(),
    timelines: [],
  };
  dialer.onMessage = (session, message) => run.calls.hear(session, message);
  let contacts: Contact[];
  let noAffinity: Problem | undefined;
  try {
    contacts = await work(run, plan);
    const stateful = contacts.find(({ speaks, session }) => speaks && session.id !== undefined);
    if (run.sessionRefused && stateful) noAffinity = await lackOfAffinity(dialer, stateful);
  } catch (error) {
    throw recording.redactor.error(error);
  } finally {
    await dialer.close();
  }

  const { results: judged, writeError, unread } = recording.finish();
  if (writeError) run.notes.add(`The capture is incomplete. ${writeError.message}`);
  let results = plan.results(judged, recording.answered);
  // What a failure shows to crash the server may also be in other trials, such as a string id.
  if (run.crash && results.some(showsCrash)) run.notes.add(run.crash.cause);
  else run.problem ??= run.crash;
  if (noAffinity) {
    run.problem = noAffinity;
    results = results.map(allowingForInstances);
    for (const note of Object.values(SESSION_NOTES)) run.notes.delete(note);
  }
  const interrupted = outbox.exhausted
    ? THROTTLED
    : { cause: "The run was interrupted.", next: nextStepFor(ABORTED) };
  const server = peerOf(contacts);
  const report = makeReport({
    command: "check",
    startedAt: recording.tape.startedAt,
    durationMs: Math.round(recording.tape.now()),
    method: options.quick ? "live check, quick" : "live check",
    flags: flagsOf(options),
    target: reportTargetOf(target),
    server: server && { ...server, ...recording.habits.of("server") },
    offers: recording.offered.offers,
    problem: signal.aborted ? interrupted : (run.problem ?? dialer.limitReached() ?? unread),
    notes: [
      ...run.notes,
      ...run.calls.notes,
      ...plan.notes(),
      ...notesOnPace(dialer),
      ...notesOnResent(dialer.resent),
    ],
    calls: run.calls.made,
    ...(run.timelines.length > 0 && { timelines: run.timelines }),
    results,
  });
  return recording.redactor.value(report);
}

/** Returns every contact that was made. */
async function work(run: CheckRun, plan: CheckPlan): Promise<Contact[]> {
  const { revision } = run.options;
  const started: Promise<() => Promise<void>>[] = [];
  const begin = (contact: Contact) => started.push(plan.start(new RevisionRun(run, contact)));
  // A wrong name of a tool is refused before any experiment starts.
  const waiting: Contact[] = [];
  const survey = new Survey(run.dialer, run.launcher, (contact) => {
    run.initializeAnswer = survey.found.legacy?.session.greeting;
    if (namedTools(run.options).length > 0) waiting.push(contact);
    else begin(contact);
  });
  await survey.run(revision);
  const wrongName = await unknownToolError(waiting, run.options);
  if (wrongName && !run.options.toolsMayBeAbsent) throw wrongName;
  if (wrongName) run.notes.add(wrongName.message);
  waiting.forEach(begin);
  const { found } = survey;
  const contacts = [found.modern, found.legacy].filter((contact) => contact !== undefined);
  for (const note of notesOnClientsServed(found)) run.notes.add(note);
  if (started.length === 0) {
    run.problem = problemIn(found, revision === "all" ? undefined : revision);
    const refused = contacts.findLast(({ speaks }) => !speaks);
    if (refused) await plan.runWithoutSession(new RevisionRun(run, refused));
  }
  for (const finish of await Promise.all(started)) await finish();
  for await (const contact of revision === "all" ? survey.older() : []) {
    contacts.push(contact);
    const finish = await plan.start(new RevisionRun(run, contact));
    await finish();
  }
  return contacts;
}

function showsCrash({ verdict, evidence }: Result): boolean {
  const last = evidence.trial?.at(-1);
  return verdict === "fail" && last?.transport === "stdio" && last.exit !== undefined;
}
