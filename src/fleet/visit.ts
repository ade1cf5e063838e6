/** One server's check, fenced off so that whatever it does costs the others nothing. */
import { redactorFor } from "../capture/redact.ts";
import type { Pace } from "../client/pace.ts";
import { outboxFor } from "../engine/runner/pacing.ts";
import { messageOf, WitnessError } from "../errors.ts";
import { check } from "../api/check.ts";
import type { CheckOptions } from "../engine/runner/options.ts";
import type { Report } from "../results/report.ts";
import type { Problem } from "../results/run.ts";
import { withLaunchTrial } from "./launch/trial.ts";
import type { Member } from "./member.ts";

export const DEFAULT_SERVER_TIMEOUT_MS = 600_000;

/** We wait this much longer than an entry's own limit, to tell a slow start from a hang. */
const PAST_LIMIT_MS = 10_000;

interface VisitLimits {
  signal: AbortSignal;
  pace: Pace;
  /** The time that its requests wait for the pace does not count. */
  limitMs?: number;
}

/** Rejects only for wrong usage. */
export async function visit(
  member: Exclude<Member, { problem: Problem }>,
  options: CheckOptions,
  { signal, pace, limitMs = DEFAULT_SERVER_TIMEOUT_MS }: VisitLimits,
): Promise<Report | Problem> {
  const secrets = [...member.secrets, ...(options.secrets ?? [])];
  const startTimeoutMs =
    options.startTimeoutMs ?? (member.startTimeoutMs && member.startTimeoutMs + PAST_LIMIT_MS);

  const stopper = new AbortController();
  const stop = () => stopper.abort();
  const outbox = outboxFor({ signal: stopper.signal }, pace);
  const began = performance.now();
  let timer = setTimeout(function look() {
    const leftMs = began + limitMs + outbox.heldMs - performance.now();
    if (leftMs > 1) timer = setTimeout(look, Math.max(leftMs, 100));
    else stop();
  }, limitMs);
  signal.addEventListener("abort", stop);
  try {
    const settings = {
      ...options,
      toolsMayBeAbsent: true,
      secrets,
      outbox,
      startTimeoutMs,
      signal: stopper.signal,
    };
    const ordinary = () => check(member.target, settings);
    const report = await (member.launch
      ? withLaunchTrial(member.launch, settings, ordinary)
      : ordinary());
    if (!stopper.signal.aborted || signal.aborted) return report;
    const cause = `Its check was still running after ${limitMs / 1000} s.`;
    return { ...report, problem: { cause, next: "If it is only slow, raise --server-timeout." } };
  } catch (error) {
    if (error instanceof WitnessError) throw error;
    return {
      cause: `mcp-witness itself failed on this server: ${redactorFor(member.target, { secrets }).text(messageOf(error))}`,
      next: "This is our bug. Check the server alone with MCP_WITNESS_DEBUG=1, and please report it.",
    };
  } finally {
    clearTimeout(timer);
    signal.removeEventListener("abort", stop);
  }
}
