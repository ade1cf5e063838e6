import type { Report } from "../../results/report.ts";
import type { Allowed } from "../../server/listen.ts";
import type { ProbeCatalogue } from "./client-experiment.ts";

export interface ProbeSetup {
  catalogue: ProbeCatalogue;
  /** Is applied to the final report before that is written. */
  finish: (report: Report) => Report;
}

export interface ProbeOptions {
  /** The file for the report. Captures are written beside it. */
  out?: string;
  /** The circumstances of the test, such as "restricted mode", for the report. */
  conditions?: string[];
  /** How long a client gets to react. 2.5 seconds, unless given. */
  windowMs?: number;
  /** A copy of the documents, for quoting clauses. */
  specDir?: string;
  /** Called with the report each time that it has grown. */
  onReport?: (report: Report) => void;
}

export interface StartProbeOptions extends ProbeOptions, Allowed {
  /** Any free port, unless given. */
  port?: number;
  /** How the server behaves. `main`, unless given. */
  scenario?: string;
}

export interface ProbeClientOptions extends ProbeOptions {
  /** The scenarios to run, besides their controls. All of them, unless given. */
  scenarios?: string[];
  /** How many copies of the client run at once. 4, unless given. */
  concurrency?: number;
  /**
   * The time limit of one run of the client. 60 seconds, unless given. If it is given, a client
   * that has tools left to call may be silent for all of it.
   */
  limitMs?: number;
  signal?: AbortSignal;
}

export interface DriveOptions extends ProbeClientOptions {
  /** `http`, unless given. With both, stdio gets the main scenario alone. */
  transports?: readonly ("http" | "stdio")[];
}

export interface Probe {
  url: string;
  /** The report so far. */
  report(): Report;
  /** Stops listening, finishes the files, and returns the report. */
  close(): Promise<Report>;
}
