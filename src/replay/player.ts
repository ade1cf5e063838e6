/** What sending a fixture over HTTP and over stdio have in common. */
import type { Exchange } from "../capture/exchange.ts";
import { isServersDoing, nextStepFor, type Failure } from "../client/failure.ts";
import type { Json } from "../wire/json.ts";
import type { Answer } from "./answer.ts";
import type { PlannedStep } from "./plan.ts";
import type { Reference } from "./scope.ts";

/** How long we listen for what may or may not come. */
export const LINGER_MS = 300;

/** Ends a fixture before its assertion. */
export class Stop extends Error {
  constructor(
    readonly verdict: "fail" | "inconclusive",
    message: string,
    /** What the user can do about an inconclusive one. */
    readonly next = "",
  ) {
    super(message);
  }
}

export function stopFor(failure: Failure, line: number): Stop {
  const message = `The request on line ${line} came to nothing: ${failure.detail}.`;
  return new Stop(isServersDoing(failure) ? "fail" : "inconclusive", message, nextStepFor(failure));
}

export function required(value: Json | undefined, { expression }: Reference, line: number): Json {
  if (value !== undefined) return value;
  throw new Stop("fail", `Line ${line} needs {{${expression}}}, which that answer does not hold.`);
}

export interface Player {
  /** Sends the next step, and waits for as much of its answer as the step calls for. */
  send(planned: PlannedStep): Promise<void>;
  /** Lets the answers that are still arriving come in. */
  finish(): Promise<void>;
  /** For the steps that were sent. */
  answers(): Answer[];
  exchanges(): Exchange[];
  /** The end of what a process wrote to its standard error. */
  readonly stderr?: string;
  close(): Promise<void> | void;
}
