/** The functions of the library whose code is loaded on first use. */
import type { CoverageFilter } from "../engine/coverage.ts";
import type { ExplainOptions } from "./reference.ts";
import type { Report } from "../results/report.ts";
import type { JudgeCaptureOptions, Recording } from "../engine/judge/capture.ts";
import type { Probe, ProbeClientOptions, StartProbeOptions } from "../engine/probe/options.ts";
import type { ClientCommand } from "../engine/probe/scripted.ts";
import type { Demo, DemoOptions } from "./demo.ts";

const reference = () => import("./reference.ts");

/** Every check, or those of one revision or party. */
export const listChecks = async (selection?: CoverageFilter) =>
  (await reference()).listChecks(selection);

/** Every clause, with its checks or the reason why it has none. */
export const coverage = async (selection?: CoverageFilter) =>
  (await reference()).coverage(selection);

/** Looks up a check (`area/name`) or a clause (`area.name`). */
export const explain = async (id: string, options?: ExplainOptions) =>
  (await reference()).explain(id, options);

/** Applies the rules to a capture, a HAR file or pasted HTTP, offline. */
export async function judge(
  file: string | Recording,
  options?: JudgeCaptureOptions,
): Promise<Report> {
  return (await import("./judge.ts")).judge(file, options);
}

/** Listens on loopback, and measures each client that connects. */
export async function startProbe(options?: StartProbeOptions): Promise<Probe> {
  return (await import("./probe.ts")).startProbe(options);
}

/** Starts a client once for each scenario, and returns the report on it. */
export async function probeClient(
  command: ClientCommand,
  options?: ProbeClientOptions,
): Promise<Report> {
  return (await import("./probe.ts")).probeClient(command, options);
}

/** Starts the "orders" server on loopback. */
export async function startDemo(options?: DemoOptions): Promise<Demo> {
  return (await import("./demo.ts")).startDemo(options);
}
