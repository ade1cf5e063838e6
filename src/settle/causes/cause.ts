/** What every known cause has in common. */
import { proxyIn } from "../../client/deployment.ts";
import type { Check } from "../../engine/check.ts";
import { resultOf } from "../../engine/outcome.ts";
import type { Attempts, Party } from "../../results/result.ts";
import type { Clause } from "../../spec/clause.ts";
import type { Revision } from "../../spec/revisions.ts";
import type { Dispute } from "../outcome/dispute.ts";
import { sameSymptom } from "../outcome/symptom.ts";
import type { LiveServer } from "../play/live-server.ts";
import type { ReplayRun } from "../play/play.ts";
import type { SessionFile } from "../read/session-file.ts";
import type { Turn } from "../read/turns.ts";
import { exchangesOf } from "../ruling/evidence.ts";
import { caseOfTurns, recordedCase } from "../ruling/repro-case.ts";
import type { ReproCase, Ruling } from "../ruling/ruling.ts";

export interface DisputeContext {
  file: SessionFile;
  dispute: Dispute;
  revision: Revision;
  /** Absent when the ruling is on the file alone. */
  live?: LiveServer;
  /** The client was run, and seen to fail. A file shows only that it went no further. */
  clientFailed?: boolean;
}

/**
 * One reason for which sessions fail, with the proof that it takes. It returns undefined unless it
 * has that proof. Each has a file in this folder, and a place in `index.ts`.
 */
export type KnownCause = (
  context: DisputeContext,
) => Promise<Ruling | undefined> | Ruling | undefined;

export interface ProvenCause {
  check: Check;
  /** The check's own, unless given. */
  party?: Party;
  clause?: Clause;
  /** The cause, as a sentence. */
  message: string;
  /** What shows it. */
  proof?: (string | false | undefined)[];
  fix?: string;
  attempts?: Attempts;
  /** A replay that fails. Without one, the bundle sends the recorded session. */
  trial?: Turn[];
  control?: Turn[];
  /** What the bundle's case has other than the usual. False if no server could make it pass. */
  repro?: Partial<ReproCase> | false;
}

export function rulingFor(context: DisputeContext, cause: ProvenCause): Ruling {
  const { file, dispute, revision } = context;
  const { check, party = check.party, clause, message, fix, attempts, trial, control } = cause;
  const evidence = {
    trial: exchangesOf(trial ?? dispute.session),
    control: control && exchangesOf(control),
  };
  const result = {
    ...resultOf(check, revision, {
      kind: "broken",
      message,
      clause,
      fix,
      evidence,
      attempts: attempts ?? { made: 1, failed: 1 },
    }),
    party,
  };
  const usual = trial ? caseOfTurns(trial) : recordedCase(file, dispute);
  const proof = (cause.proof ?? []).filter((sentence) => typeof sentence === "string");
  return {
    party,
    sentences: [message, ...proof, result.fix ?? ""],
    differences: [
      {
        description: message.replace(/\.$/, "").replace(/^(The|A) /, (word) => word.toLowerCase()),
        party,
      },
    ],
    results: [result],
    attempts,
    cases: usual && cause.repro !== false ? [{ ...usual, ...cause.repro, result }] : [],
  };
}

/** The proxy that names itself in the file or in these replays. */
export function proxyNamed(
  { file }: Pick<DisputeContext, "file">,
  ...runs: (ReplayRun | undefined)[]
) {
  const turns = [...file.turns.slice(0, 20), ...runs.flatMap((run) => run?.turns ?? [])];
  return turns.map(({ head }) => head && proxyIn(head.headers)).find(Boolean);
}

/** A replay counts only if it fails as the file did. */
export function failsAlike(run: ReplayRun | undefined, { symptom }: Dispute): run is ReplayRun {
  return run?.symptom !== undefined && sameSymptom({ ...run.symptom, inHandshake: false }, symptom);
}

/** The dispute is about the first thing that the client sent to this address. */
export function atOpening({ dispute }: DisputeContext): boolean {
  const { session, turn } = dispute;
  return (
    session.length === 1 && !turn.step.headers.some(([name]) => /^mcp-session-id$/i.test(name))
  );
}
