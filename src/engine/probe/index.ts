/** The probe as a library. Its server is loaded only when it is used. */
import type { Report } from "../../results/report.ts";
import type { Probe, ProbeClientOptions, StartProbeOptions } from "./options.ts";
import type { ClientCommand } from "./scripted.ts";

export type { ClientCommand, Probe, ProbeClientOptions, StartProbeOptions };

/** Listens on loopback, and measures each client that connects. */
export async function startProbe(options?: StartProbeOptions): Promise<Probe> {
  return (await import("./by-hand.ts")).startProbe(options);
}

/** Starts a client once for each scenario, and returns the report on it. */
export async function probeClient(
  command: ClientCommand,
  options?: ProbeClientOptions,
): Promise<Report> {
  return (await import("./scripted.ts")).probeClient(command, options);
}
