import { isServersDoing, nextStepFor, type Failure } from "../client/failure.ts";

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
