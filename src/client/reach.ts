/** Getting a session for a client that expects to lose it and to try again. */
import { Tape } from "../capture/tape.ts";
import { WitnessError } from "../errors.ts";
import type { Revision } from "../spec/revisions.ts";
import { retryAfterMs } from "../wire/headers.ts";
import { connect } from "./connect.ts";
import { Dialer } from "./dialer.ts";
import type { LinkOptions } from "./link.ts";
import type { Session, SessionOptions } from "./session.ts";
import type { Target } from "./target.ts";

export interface ReachOptions extends Omit<LinkOptions, "tape" | "outbox"> {
  /** Speak this revision. Otherwise the newest that the server does. */
  revision?: Revision;
}

export interface Reached {
  session: Session;
  /** Ends the session, and its connections or its process. */
  close(): Promise<void>;
}

export interface Unreached {
  error: WitnessError;
  /** The server is down or busy, and may be back soon. */
  passing: boolean;
  retryAfterMs?: number;
}

export async function reach(
  target: Target,
  options: ReachOptions,
  asClient: SessionOptions = {},
): Promise<Reached | Unreached> {
  let last: Omit<Unreached, "error"> = { passing: false };
  const tape = new Tape((frame) => {
    if (frame.kind === "response") {
      last = {
        passing: isBusy(frame.status),
        retryAfterMs: retryAfterMs(frame.headers, Date.now()),
      };
    } else if (frame.kind === "end" && (frame.how === "server-closed" || frame.how === "unsent")) {
      last = { passing: !/certificate|TLS|resolve/.test(frame.error ?? "") };
    }
  });
  const dialer = new Dialer(target, { ...options, tape });
  try {
    const session = await connect(dialer, { ...asClient, revision: options.revision });
    return { session, close: () => dialer.close() };
  } catch (error) {
    const { passing, retryAfterMs } = last;
    await dialer.close();
    if (error instanceof WitnessError) return { error, passing, retryAfterMs };
    throw error;
  }
}

export function isBusy(status: number | undefined): boolean {
  return [408, 429, 502, 503, 504].includes(status ?? 0);
}

export interface Pacing {
  /** The wait after the first failure. It doubles with each one after that. */
  firstWaitMs?: number;
  longestWaitMs?: number;
  /** A number from 0 to 1, by which clients that failed together do not come back together. */
  random?: () => number;
}

/** The wait after so many failures in a row: between half of the doubled wait and all of it. */
export function waitAfter(failures: number, pacing: Pacing): number {
  const { firstWaitMs = 200, longestWaitMs = 30_000, random = Math.random } = pacing;
  const ceiling = Math.min(longestWaitMs, firstWaitMs * 2 ** (failures - 1));
  return Math.round((ceiling * (1 + random())) / 2);
}
