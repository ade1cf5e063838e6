/** Checks every server in a client's config file. */
import { setMaxListeners } from "node:events";
import { Pace } from "../client/pace.ts";
import { isHttp, type Target } from "../client/target.ts";
import { WitnessError } from "../errors.ts";
import type { CheckOptions } from "../engine/runner/options.ts";
import type { LoginPlace } from "../login/place.ts";
import { withStoredLogin } from "../login/stored.ts";
import type { Report } from "../results/report.ts";
import { VERSION } from "../version.ts";
import { readConfigFile } from "../config/config-file.ts";
import { Journal } from "./journal.ts";
import { memberOf, type Member } from "./member.ts";
import { fleetReport, outcomeOf, sharing, unchecked, type ServerOutcome } from "./outcome.ts";
import { rosterOf, type Shard } from "./roster.ts";
import { visit } from "./visit.ts";

export interface FleetProgress {
  done: number;
  total: number;
  /** The server that has just finished. */
  server: string;
  /** An estimate, from the servers that this run has checked so far. */
  leftMs?: number;
}

export interface FleetOptions extends Omit<
  CheckOptions,
  "otherLogin" | "capture" | "direct" | "onProgress" | "outbox"
> {
  /** Only the servers with these names. */
  servers?: string[];
  /** Values for `${input:id}`. */
  inputs?: Record<string, string>;
  /** Certificates to trust for every HTTP server besides the usual ones, as PEM text. */
  ca?: string;
  /** Use the stored logins. `{}` means the usual ones. */
  logins?: LoginPlace;
  /** How many servers are checked at once. */
  jobs?: number;
  shard?: Shard;
  /** The longest that one server's whole check may take. */
  serverTimeoutMs?: number;
  /** Saves each server's results in this file as it finishes. Remove it once the report is safe. */
  journal?: string;
  /** Takes from the journal each server that was checked in the same way. */
  resume?: boolean;
  /** Gets each server's whole report, before the evidence of its passes is dropped. */
  onReport?: (server: string, report: Report) => void;
  onProgress?: (progress: FleetProgress) => void;
}

export const DEFAULT_JOBS = 8;

/** The config starts commands, so pass only one that you trust. */
export async function checkFleet(config: string, options: FleetOptions = {}): Promise<Report> {
  const { servers, jobs = DEFAULT_JOBS, shard, journal: path, resume = false } = options;
  if (!(jobs >= 1)) throw new WitnessError("The option jobs is out of range.", "Give 1 or more.");
  const started = new Date();
  const file = await readConfigFile(config);
  const roster = rosterOf(file, servers, shard);
  const members = roster.entries.map((entry) => memberOf(entry, file, options));
  const share = sharing();
  const journal = path === undefined ? undefined : await Journal.open(path, resume, share);

  const run = new FleetRun(options, journal, share);
  const outcomes = await run.all(members, jobs);
  const interrupted = options.signal?.aborted;
  const next = journal ? "Add --resume to carry on." : "Run it again, and let it finish.";
  return fleetReport(
    outcomes,
    {
      startedAt: started.toISOString(),
      durationMs: Date.now() - started.getTime(),
      method: options.quick ? "live check, quick" : "live check",
      target: { kind: "file", path: config },
      problem: interrupted ? { cause: "The run was interrupted.", next } : undefined,
      notes: [...roster.notes, ...run.notes()],
    },
    roster.shard,
  );
}

class FleetRun {
  /** Wrong usage shows at the first server, and is the same for all the others. */
  readonly #refusal = new AbortController();
  readonly #signal: AbortSignal;
  readonly #resumed: ServerOutcome[] = [];
  readonly #paces = new Map<string, Pace>();
  #unsaved?: string;

  constructor(
    private readonly options: FleetOptions,
    private readonly journal: Journal | undefined,
    private readonly share: (outcome: ServerOutcome) => ServerOutcome,
  ) {
    this.#signal = AbortSignal.any([this.#refusal.signal, options.signal ?? []].flat());
    setMaxListeners(0, this.#signal);
  }

  async all(members: readonly Member[], jobs: number): Promise<ServerOutcome[]> {
    const outcomes: ServerOutcome[] = [];
    const queue = members.values();
    const began = performance.now();
    // The first servers end together, so the time that they took counts for a whole round of jobs.
    const leftMs = () =>
      ((performance.now() - began) * (members.length - outcomes.length)) /
      Math.max(outcomes.length - this.#resumed.length, jobs);
    const work = async () => {
      for (const member of queue) {
        outcomes.push(await this.#one(member));
        if (this.#signal.aborted) continue;
        this.options.onProgress?.({
          done: outcomes.length,
          total: members.length,
          server: member.name,
          leftMs: outcomes.length > this.#resumed.length ? leftMs() : undefined,
        });
      }
    };
    const workers = Array.from({ length: Math.min(jobs, members.length) }, work);
    await Promise.all(workers.map((worker) => worker.catch((error) => this.#refusal.abort(error))));
    this.#refusal.signal.throwIfAborted();
    return outcomes;
  }

  notes(): string[] {
    const { length } = this.#resumed;
    const [earliest] = this.#resumed.map(({ run }) => run.startedAt).sort();
    const resumed = earliest
      ? `Resumed: the results of ${length} of the servers are from ${earliest} or later.`
      : "There was nothing to resume, so every server was checked.";
    return [...(this.options.resume ? [resumed] : []), ...(this.#unsaved ? [this.#unsaved] : [])];
  }

  async #one(member: Member): Promise<ServerOutcome> {
    const { name } = member;
    if ("problem" in member) return unchecked(name, member.problem);
    const settings = checkOptionsIn(this.options);
    const key = this.journal?.keyFor([VERSION, name, member.target, settings]) ?? "";
    const saved = this.journal?.find(key);
    if (saved) return (this.#resumed.push(saved), saved);
    if (this.#signal.aborted) {
      return unchecked(name, { cause: "The run ended before its turn.", next: "Run it again." });
    }
    const { logins } = this.options;
    let { target } = member;
    try {
      if (logins) target = await withStoredLogin(target, logins);
    } catch (error) {
      if (!(error instanceof WitnessError)) throw error;
      return unchecked(name, { cause: error.message, next: error.next });
    }
    const report = await visit(
      { ...member, target },
      { ...settings, rate: this.options.rate },
      { signal: this.#signal, pace: this.#paceFor(target), limitMs: this.options.serverTimeoutMs },
    );
    if (!("results" in report)) return unchecked(name, report);
    this.options.onReport?.(name, report);
    const outcome = outcomeOf(name, report);
    // A server without a verdict deserves another try.
    if (!report.problem) this.#save(key, outcome);
    return this.share(outcome);
  }

  #paceFor(target: Target): Pace {
    const host = isHttp(target) && URL.canParse(target.url) && new URL(target.url).host;
    const pace = (host && this.#paces.get(host)) || new Pace(this.options.rate);
    if (host) this.#paces.set(host, pace);
    return pace;
  }

  #save(key: string, outcome: ServerOutcome): void {
    try {
      this.journal?.add(key, outcome);
    } catch (error) {
      this.#unsaved = `Some results were not saved for --resume. ${(error as Error).message}`;
    }
  }
}

const FLEET_ONLY = new Set<string>([
  "logins",
  ...["servers", "inputs", "ca", "jobs", "shard", "serverTimeoutMs", "journal", "resume"],
  ...["onReport", "onProgress", "signal"],
  // A run that was throttled may be resumed at another pace.
  "rate",
]);

/** What decides a server's results, in an order that does not depend on the caller's. */
function checkOptionsIn(options: FleetOptions): CheckOptions {
  const own = Object.entries(options).filter(([name]) => !FLEET_ONLY.has(name));
  return Object.fromEntries(own.sort(([a], [b]) => a.localeCompare(b)));
}
