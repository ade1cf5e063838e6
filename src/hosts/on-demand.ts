/** The library's functions about hosts, whose code is loaded on first use. */
import type { Report } from "../results/report.ts";
import type { ProbeHostOptions } from "./probe.ts";
import type { Target } from "../client/target.ts";
import type { HostsOptions } from "./hosts.ts";

/** Starts an installed host once for each scenario, and returns the report on it. */
export async function probeHost(name: string, options?: ProbeHostOptions): Promise<Report> {
  return (await import("./probe.ts")).probeHost(name, options);
}

/** Says what a server loses in each host. It rejects only for wrong usage, or a missing host. */
export async function hosts(target: Target | string, options?: HostsOptions): Promise<Report> {
  return (await import("./hosts.ts")).surveyHosts(target, options);
}
