/** The pace of a run, and what we tell the user about it. */
import type { Dialer } from "../../client/dialer.ts";
import { Outbox } from "../../client/outbox.ts";
import { Pace } from "../../client/pace.ts";
import { plural } from "../../results/quantities.ts";
import type { CheckOptions, Progress } from "./options.ts";

/** Long enough to outlast a limit for each minute, even where no `Retry-After` says when it ends. */
const PATIENCE_MS = 120_000;
/** What an experiment sends on average. The first few to finish say little about the rest. */
const USUAL = { experiments: 20, requests: 60 };

export function outboxFor({ rate, signal }: CheckOptions, pace = new Pace(rate)): Outbox {
  return new Outbox({ pace, signal, patienceMs: PATIENCE_MS });
}

/** Nothing, unless the pace is what a run waits for. */
export function pacingOf(outbox: Outbox, done: number, total: number): Progress["pacing"] {
  const { pace, sent } = outbox;
  if (pace.gapMs === 0 && !pace.closed) return undefined;
  const now = performance.now();
  const waitMs = pace.waitMs(now);
  const gapMs = pace.expectedGapMs;
  const each = (sent + USUAL.requests) / (done + USUAL.experiments);
  return {
    requestsPerMinute: gapMs > 0 ? 60_000 / gapMs : undefined,
    throttledForMs: pace.closed ? waitMs : undefined,
    leftMs: gapMs > 0 && total > 0 ? waitMs + (total - done) * each * gapMs : undefined,
  };
}

export function notesOnPace({ outbox, leftOpen }: Dialer): string[] {
  const { refused, heldMs, exhausted, pace } = outbox;
  const notes: string[] = [];
  if (refused > 0 && heldMs > 0 && !exhausted) {
    const perMinute = Math.max(1, Math.floor(60_000 / pace.slowestLearntGapMs));
    const advice = perMinute < Infinity ? ` With --rate ${perMinute}/60 it may not have to.` : "";
    notes.push(
      `The server throttled us, and we waited ${Math.ceil(heldMs / 1000)} s for it.${advice}`,
    );
  }
  if (leftOpen > 0) {
    notes.push(`We could not end ${plural(leftOpen, "session")}, since DELETE got a 429.`);
  }
  return notes;
}
