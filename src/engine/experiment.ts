/** What an experiment on a server declares, and what it has to work with. */
import type { Answer } from "../client/answer.ts";
import type { DialOptions } from "../client/dialer.ts";
import type { HttpLink } from "../client/http.ts";
import type { Listing, ListName } from "../client/lists.ts";
import type { Session } from "../client/session.ts";
import type { Target } from "../client/target.ts";
import type { Check } from "./check.ts";
import type { Timeline } from "../results/timeline.ts";
import type { Era, Revision, Transport } from "../spec/revisions.ts";
import type { JsonObject } from "../wire/json.ts";
import type { Outcome } from "./outcome.ts";
import type { CheckOptions } from "./runner/options.ts";
import type { SafeCalls } from "./safe-calls.ts";
import type { Variation } from "./variation.ts";

/** One revision of one server, as an experiment sees it. */
export interface ExperimentContext {
  readonly target: Target;
  readonly options: CheckOptions;
  readonly revision: Revision;
  readonly era: Era;
  readonly transport: Transport;
  /** What the server declared. */
  readonly capabilities: JsonObject;
  /** Its answer to `initialize`, whether that was a result or not. */
  readonly initializeAnswer: Answer | undefined;
  /** The by-hand session, which other experiments use too. */
  readonly session: Session;
  /** The first answer to its `usual` request: a control that is there already. */
  readonly byHand: Answer;
  /** More sessions come cheap: this is HTTP, and the server takes several at once. */
  readonly parallelSessions: boolean;
  /** For requests outside any session. */
  readonly link: HttpLink | undefined;
  readonly calls: SafeCalls;
  readonly variations: readonly Variation[];
  /**
   * A new session, greeted but perhaps not `ready`. It is closed when the attempt ends. Where the
   * context is not `parallelSessions`, only an `own` experiment gets one, and one at a time.
   * One that is `kept` stays open until the run ends.
   */
  open(options?: DialOptions & { revision?: Revision; kept?: boolean }): Promise<Session>;
  /** The same, with nothing said yet. */
  dial(options?: DialOptions): Promise<Session>;
  /** The shared sessions that stayed open and stopped answering, while a new one worked. */
  readonly silenced: readonly Session[];
  /** Asks whether the shared session still works, and replaces it if it does not. */
  ensureSession(): Promise<void>;
  /** Every page of a list, read once. It is empty, and not asked for, if the server declares none. */
  list(name: ListName): Promise<Listing>;
  /** Makes something once for all experiments of this revision. */
  once<T>(key: string, make: () => Promise<T>): Promise<T>;
  /** Waits, unless the run is interrupted. */
  wait(ms: number): Promise<void>;
  note(text: string): void;
  timeline(timeline: Timeline): void;
}

export interface Scheduling {
  /**
   * `own` ones use `context.open` and never `context.session`; on stdio each costs a launch, so keep them
   * few. `none` ones use only `context.link` and `context.dial`, and run even if we are refused with a 401.
   * `own-handshake` is `own` in the legacy era, and `shared` in the modern one.
   */
  session?: "shared" | "own" | "own-handshake" | "none";
  /** It waits on the clock, so `--quick` leaves it out, and a failure is not tried again. */
  timed?: boolean;
  /** It only leaves a session of its own alone for a while, so others may run meanwhile, even `last` ones. */
  idles?: boolean;
  /** It may upset the server, or needs it quiet, so it runs after the others and alone. */
  last?: boolean;
  /** It looks at what the other `last` ones did to the server, so it comes after them. */
  concludes?: boolean;
  /** It is about a 401, a 429, a redirect or a gateway's error, which leave others inconclusive. */
  seesRefusals?: boolean;
}

export interface Experiment extends Check, Scheduling {
  /** It is not repeated after a failure or with `--repeat`, only after a lost answer. */
  single?: boolean;
  /** It runs even on a server that has refused our first request. */
  evenIfRefused?: boolean;
  /**
   * Its failure puts others in doubt. `flakiness` repeats the plainest request, so any other failure
   * may be a fluke. `overlap` sends requests at once, as experiments side by side do.
   */
  measures?: "flakiness" | "overlap";
  /** Ends it before it takes a session or a launch. */
  unless?(context: ExperimentContext): Outcome | false | undefined;
  /** One attempt. A failure is tried three times in all. */
  run(context: ExperimentContext): Promise<Outcome>;
}

/** Requests that `check` sends for a rule to judge. */
export interface RuleTraffic extends Scheduling, Pick<Check, "transports" | "revisions"> {
  run(context: ExperimentContext): Promise<void>;
}

export type Activity = Experiment | RuleTraffic;

export function isExperiment(activity: Activity): activity is Experiment {
  return "id" in activity;
}

export function sessionFor(
  { session = "shared" }: Scheduling,
  era: Era,
): "shared" | "own" | "none" {
  if (session !== "own-handshake") return session;
  return era === "legacy" ? "own" : "shared";
}
