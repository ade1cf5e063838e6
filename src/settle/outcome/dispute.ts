/** What every way of failing has in common. */
import { nameOf } from "../../script/step.ts";
import type { SessionFile } from "../read/session-file.ts";
import type { Turn } from "../read/turns.ts";
import type { Symptom } from "./symptom.ts";

/** A place where a session went wrong. */
export interface SessionFailure {
  turn: Turn;
  symptom: Symptom;
  /** What the file shows, as a sentence. */
  summary: string;
  /** Working programs show the like now and then, so any other failure comes first. */
  weak?: boolean;
}

/** One way in which a session fails. Each has a file in `kinds/`, and a place in `outcome.ts`. */
export interface FailureKind {
  name: string;
  find(file: SessionFile): SessionFailure[];
}

/** The failure that is to be settled. */
export interface Dispute extends SessionFailure {
  /** The name of its `FailureKind`. */
  kind: string;
  /** The client's turns from the start of the session. The last one is `turn`. */
  session: Turn[];
}

export function labelOf({ step, number }: Turn): string {
  return `${nameOf(step)} (exchange ${number})`;
}

export function failureAt(turn: Turn, symptom: Symptom): SessionFailure {
  return { turn, symptom, summary: `In the file, ${labelOf(turn)} gets ${symptom.text}.` };
}

/** How long the client waited for a turn's answer. */
export function waitedMs({ gaveUpAt, endedAt, stream, at }: Turn, { endsAt }: SessionFile): number {
  return (gaveUpAt ?? (stream ? stream.endedAt : endedAt) ?? endsAt) - at;
}
