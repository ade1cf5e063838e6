import type { TokenSource } from "../../client/token-source.ts";
import type { Browser } from "../../client/oauth/browser.ts";
import type { Outbox } from "../../client/outbox.ts";
import type { Rate } from "../../client/pace.ts";
import type { Result } from "../../results/result.ts";
import type { Revision } from "../../spec/revisions.ts";
import type { JsonObject } from "../../wire/json.ts";

export interface Progress {
  /** How many experiments have finished, of those planned so far. */
  done: number;
  total: number;
  /** What has just finished. */
  check?: string;
  revision?: Revision;
  result?: Result;
  /** Set while the run keeps to a pace, whether given or learnt from a 429. */
  pacing?: {
    requestsPerMinute?: number;
    /** How long we still wait after a 429. */
    throttledForMs?: number;
    /** An estimate of the time that the rest of the run takes. */
    leftMs?: number;
  };
}

export interface CheckOptions {
  /** Check this revision alone, or each that the server accepts. Otherwise the newest of each era. */
  revision?: Revision | "all";
  /** Check ids, areas such as `http`, or patterns with `*`. */
  only?: string[];
  skip?: string[];
  /** Leave out the checks that have to wait. */
  quick?: boolean;
  /** How often to try each experiment. */
  repeat?: number;
  /** Send no more than this, evenly spaced. Without it, the pace is learnt from a 429. */
  rate?: Rate;
  /** @internal A fleet's own, by which its servers share the pace of their host. */
  outbox?: Outbox;
  /** The wait for each answer. */
  timeoutMs?: number;
  /** The wait for a command's first answer. */
  startTimeoutMs?: number;
  /** False calls no tool at all. */
  calls?: boolean;
  /** Tools to call though they are not marked read-only. */
  allowTools?: string[];
  /** Arguments for tools, by name, in place of those made from their schemas. */
  toolArgs?: Record<string, JsonObject>;
  /** A name in `allowTools` or `toolArgs` that the server lacks is a note, not an error. */
  toolsMayBeAbsent?: boolean;
  /** The origins that the server is meant to accept, so that accepting another is a failure. */
  allowedOrigins?: string[];
  /** Test the authorization server, with a client and grants of our own. The client stays there. */
  loginProbes?: boolean;
  /** With `loginProbes`, takes the user to a login page: a command line with `{url}`, or a function. */
  browser?: string | Browser;
  /** Another user's login or access token, which must not reach the first user's session or task. */
  otherLogin?: TokenSource | string;
  /** Send this many requests at once, to see how the server throttles. */
  burst?: number;
  /** Walk this many seeded sessions that combine variations. */
  explore?: number;
  seed?: number;
  /** Diagnose the path that streams take to the server. */
  streams?: boolean;
  /** With `streams`, keep a quiet stream open for this long. */
  idleMs?: number;
  /** With `streams`, the server's URL without the proxy. */
  direct?: string;
  /** Texts to keep out of the report and the capture, besides those that we know for secrets. */
  secrets?: string[];
  /** Write all traffic to this file. */
  capture?: string;
  /** Stops the run. The report then holds the results so far. */
  signal?: AbortSignal;
  onProgress?: (progress: Progress) => void;
}
