/** `probe --host`: measures an installed host, with the mock model in place of a person. */
import { probeProgram } from "../api/probe.ts";
import type { ProbeClientOptions } from "../engine/probe/options.ts";
import type { Report } from "../results/report.ts";
import { HOST_LIMIT_MS, installedHost } from "./run/installed.ts";
import { runnableNamed, SETUPS } from "./run/setups.ts";
import { hostClient } from "./run/start.ts";

export interface ProbeHostOptions extends ProbeClientOptions {
  /** Both, unless given: every scenario over HTTP, and the main one on stdio too. */
  transport?: "http" | "stdio";
}

export async function probeHost(name: string, options: ProbeHostOptions = {}): Promise<Report> {
  const host = await installedHost(runnableNamed(name), options);
  const version = host.version ?? "of an unknown version";
  return probeProgram(hostClient(host, { stay: true }), {
    ...options,
    transports: options.transport ? [options.transport] : ["stdio", "http"],
    concurrency: options.concurrency ?? 1,
    limitMs: options.limitMs ?? HOST_LIMIT_MS,
    conditions: [
      `${SETUPS[host.id].program} ${version}, with an empty home and a mock model`,
      ...(options.conditions ?? []),
    ],
  });
}
