import type { ClientCommand, ClientProgram } from "../client/client-program.ts";
import type { HttpTarget, Target } from "../client/target.ts";

/** What a trial of the client adds to the file that is then settled. */
export interface TrialFindings {
  /** The client itself was seen to fail. */
  clientFailed?: boolean;
  /** The live server has had the client's tool calls, and is not sent them again. */
  callsMade?: boolean;
}

export interface SettleOptions {
  /** The live server. Without one, the ruling is on the file alone. */
  against?: Target;
  /** The server behind a proxy: its own address, or the path of a capture that was made there. */
  upstream?: HttpTarget | string;
  /** The client to put on trial. In a command, `{url}` or `{command}` stands for the server. */
  client?: ClientCommand | ClientProgram;
  /** The client has failed once its output matches this. */
  failPattern?: RegExp;
  /** The client has worked once its output matches this, and has failed if it ends before. */
  passPattern?: RegExp;
  /** The folder for the evidence bundle. */
  out?: string;
  /** The number of the exchange to settle, where several fail. */
  exchange?: number;
  /** Tools, and methods that we do not know, to replay though they may write. */
  allowTools?: string[];
  /** How often to try the failing exchange and its control. */
  repeat?: number;
  /** A longer pause in the file is replayed as this long. */
  maxPauseMs?: number;
  /** The wait for each answer. */
  timeoutMs?: number;
  /** The wait for a command's first answer. */
  startTimeoutMs?: number;
  /** A copy of the documents, to quote clauses from. */
  specDir?: string;
  signal?: AbortSignal;
  /** Called before each replay, with its number. */
  onProgress?: (replays: number) => void;
}
