/** The probe, with every check of clients. */
import { CATALOGUE } from "../checks/index.ts";
import type { ClientProgram } from "../client/client-program.ts";
import { serveProbeOnHttp, serveProbeOnStdio } from "../engine/probe/by-hand.ts";
import type {
  DriveOptions,
  ProbeClientOptions,
  ProbeOptions,
  ProbeSetup,
  StartProbeOptions,
} from "../engine/probe/options.ts";
import { type ClientCommand, driveClient, driveCommand } from "../engine/probe/scripted.ts";
import { withQuotes } from "../report/quotes.ts";

const setupFor = ({ specDir }: ProbeOptions): ProbeSetup => ({
  catalogue: CATALOGUE,
  finish: (report) => withQuotes(report, specDir),
});

export const startProbe = (options: StartProbeOptions = {}) =>
  serveProbeOnHttp(setupFor(options), options);

export const probeOnStdio = (options: StartProbeOptions, signal: AbortSignal) =>
  serveProbeOnStdio(setupFor(options), options, signal);

export const probeClient = (command: ClientCommand, options: ProbeClientOptions = {}) =>
  driveCommand(setupFor(options), command, options);

export const probeProgram = (client: ClientProgram, options: DriveOptions) =>
  driveClient(setupFor(options), client, options);
