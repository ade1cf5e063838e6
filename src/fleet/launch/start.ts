/** One start of a command, as far as its first answer. */
import { chmodSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { connect } from "../../client/connect.ts";
import { Dialer } from "../../client/dialer.ts";
import type { StdioTarget } from "../../client/target.ts";
import { WitnessError } from "../../errors.ts";
import type { Revision } from "../../spec/revisions.ts";

/** All that a command is started with. */
export interface LaunchSetup {
  command: string[];
  /** Every variable that it gets. */
  env: Record<string, string>;
  /** Without one it starts in a folder that is empty and read-only, as good as a desktop's `/`. */
  cwd?: string;
}

export type StartResult =
  | { ok: true; ms: number; revision: Revision }
  | { ok: false; ms: number; cause: string; stderr?: string };

export async function startOnce(
  setup: LaunchSetup,
  waitMs: number,
  signal: AbortSignal,
): Promise<StartResult> {
  const cwd = setup.cwd ?? mkdtempSync(join(tmpdir(), "mcp-witness-"));
  if (!setup.cwd) chmodSync(cwd, 0o555);
  const target: StdioTarget = { ...setup, cwd, onlyEnv: true };
  const dialer = new Dialer(target, { startTimeoutMs: waitMs, signal });
  const began = performance.now();
  try {
    const { revision } = await connect(dialer);
    return { ok: true, ms: performance.now() - began, revision };
  } catch (error) {
    if (!(error instanceof WitnessError)) throw error;
    const [first = "", , ...stderr] = error.message.split("\n");
    const cause = first.replace(/^The server started in 0 of 1 attempts: |\.$/g, "");
    return {
      ok: false,
      ms: performance.now() - began,
      cause,
      stderr: stderr.join("\n") || undefined,
    };
  } finally {
    await dialer.close();
    if (!setup.cwd) rmSync(cwd, { recursive: true, force: true });
  }
}
