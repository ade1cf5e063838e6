import { redactorFor, type Redactor } from "../../capture/redact.ts";
import { EXIT, WitnessError } from "../../errors.ts";
import { ERROR } from "../../spec/names.ts";
import { arrayAt, at, type Json } from "../../wire/json.ts";
import type { Answer } from "../answer.ts";
import { troubleOf } from "../call/fate.ts";
import { sleep } from "../link.ts";
import { notOffered, resourcesOf } from "../offers.ts";
import { reach, waitAfter, type Pacing, type Reached, type ReachOptions } from "../reach.ts";
import type { Session } from "../session.ts";
import type { Target } from "../target.ts";
import type { Via, WatchCounts, WatchEvent } from "./events.ts";
import { Subscription, type Interruption } from "./subscription.ts";

export interface WatcherOptions extends ReachOptions, Pacing {
  /** The URIs to follow. */
  resources: readonly string[];
  onEvent?: (event: WatchEvent) => void;
  /** Give up a stream that is silent this long. By default 45 s, or three missed keep-alives. */
  silenceMs?: number;
  /** How often to read a resource for which no notification will come. 5 s, unless given. */
  pollMs?: number;
}

/** After a stream that lasted this long, the backoff starts again. */
const STEADY_MS = 1000;
/** A server that lets us in and drops us at once is still worth coming back to soon. */
const MOST_FAILURES_WHILE_UP = 4;
const LONGEST_ASKED_MS = 3_600_000;
const POLL_MS = 5000;
/** Keep-alives can shorten our patience while we wait, so no one wait is longer than this. */
const SLICE_MS = 1000;

/** Follows resources across broken streams, lost sessions and restarts. */
export class Watcher {
  readonly counts: WatchCounts = { notification: 0, reRead: 0, reconnects: 0 };
  readonly #redactor: Redactor;
  readonly #uris: string[];
  readonly #values = new Map<string, Json[] | null>();
  /** Those whose last read gave an error that may pass. */
  readonly #unreadable = new Set<string>();
  readonly #noticed = new Set<string>();
  /** Cuts short whatever we wait for, once our goodbye to the server is said. */
  readonly #abort = new AbortController();
  #reached: Reached | undefined;
  #subscription: Subscription | undefined;
  #running: Promise<WatchCounts> | undefined;
  #stopped = false;
  #everConnected = false;
  /** When the current stretch had subscribed and read everything. */
  #connectedAt: number | undefined;

  constructor(
    private readonly target: Target,
    private readonly options: WatcherOptions,
  ) {
    this.#redactor = redactorFor(target);
    this.#uris = [...new Set(options.resources)];
  }

  /** A resource's contents as last read: null if it is gone, undefined before the first read. */
  value(uri: string): Json[] | null | undefined {
    return this.#values.get(uri);
  }

  /**
   * Resolves after `stop`, or once the signal aborts. It rejects only at the start: for a server
   * that is out of reach, or a resource that it does not have.
   */
  run(): Promise<WatchCounts> {
    return (this.#running ??= this.#run().catch((error: unknown) => {
      throw this.#redactor.error(error);
    }));
  }

  readonly stop = async (): Promise<void> => {
    this.#stopped = true;
    this.#subscription?.lose("stopped");
    await this.#hangUp();
    this.#abort.abort();
    await this.#running?.catch(() => {});
  };

  async #run(): Promise<WatchCounts> {
    const { signal } = this.options;
    const stop = () => void this.stop();
    signal?.addEventListener("abort", stop);
    this.#stopped ||= signal?.aborted ?? false;
    try {
      for (let failures = 0; !this.#stopped;) {
        const { reason, keepSession, askedMs } = await this.#stretch();
        if (this.#stopped) break;
        failures = failuresAfter(failures, this.#connectedAt);
        if (!this.#everConnected && failures > 3) throw neverConnected(reason);
        const waitMs = Math.min(askedMs, LONGEST_ASKED_MS) + waitAfter(failures, this.options);
        this.#emit({ event: "disconnected", reason, waitMs });
        await Promise.all([keepSession || this.#hangUp(), sleep(waitMs, this.#abort.signal)]);
      }
    } finally {
      signal?.removeEventListener("abort", stop);
      this.#subscription?.lose("stopped");
      await this.#hangUp();
    }
    this.#emit({ event: "summary", ...this.counts });
    return this.counts;
  }

  async #stretch(): Promise<Interruption> {
    this.#connectedAt = undefined;
    const sameSession = this.#reached?.session.id !== undefined;
    const reached =
      this.#reached ?? (await reach(this.target, { ...this.options, signal: this.#abort.signal }));
    if ("error" in reached) {
      if (!this.#everConnected && !this.#stopped) throw reached.error;
      return {
        reason: reached.error.message.replace(/\.$/, ""),
        keepSession: false,
        askedMs: reached.retryAfterMs ?? 0,
      };
    }
    const { session } = (this.#reached = reached);
    const subscription = (this.#subscription = new Subscription(
      session,
      this.#uris,
      this.options.silenceMs,
    ));
    if (this.#stopped) subscription.lose("stopped");
    else await subscription.open();
    await this.#readDue(session, subscription, this.#uris);
    if (!subscription.loss) this.#connected(session, subscription, sameSession);
    return this.#follow(session, subscription);
  }

  #connected({ revision }: Session, subscription: Subscription, sameSession: boolean): void {
    if (this.#everConnected) this.counts.reconnects++;
    this.#everConnected = true;
    this.#connectedAt = performance.now();
    this.#emit({ event: "connected", revision, sameSession });
    const { unannounced, confirmed } = subscription;
    if (unannounced.size > 0) {
      const every = (this.options.pollMs ?? POLL_MS) / 1000;
      this.#notice(
        `The server does not announce changes to ${[...unannounced].join(", ")}, so we read every ${every} s.`,
      );
    } else if (!confirmed) {
      this.#notice(
        'The stream has not opened. A proxy may be holding it back: see "check --streams".',
      );
    }
  }

  async #follow(session: Session, subscription: Subscription): Promise<Interruption> {
    const { pollMs = POLL_MS } = this.options;
    let polledAt = performance.now();
    while (!subscription.loss) {
      const untilPoll = () => polledAt + pollMs - performance.now();
      const waitMs = Math.max(0, Math.min(subscription.patienceMs, untilPoll(), SLICE_MS));
      await subscription.until(() => subscription.due.size > 0, waitMs);
      if (untilPoll() <= 0) {
        polledAt = performance.now();
        subscription.markDue(
          subscription.confirmed ? subscription.unannounced : this.#uris,
          "re-read",
        );
        subscription.markDue(this.#unreadable, "re-read");
      }
      if (subscription.due.size > 0)
        await this.#readDue(session, subscription, [...subscription.due.keys()]);
      else if (subscription.patienceMs <= 0) await subscription.endSilence();
    }
    return subscription.loss;
  }

  /** One read at a time, so that an older value never overtakes a newer one. */
  async #readDue(session: Session, subscription: Subscription, uris: string[]): Promise<void> {
    for (const uri of uris) {
      if (subscription.loss) return;
      const via = subscription.due.get(uri) ?? "re-read";
      subscription.due.delete(uri);
      const answer = await session.request("resources/read", { uri });
      if (this.#stopped || !subscription.accepts(answer)) return;
      const missing = answer.code === ERROR.resourceNotFound || answer.code === ERROR.invalidParams;
      if (!answer.ok && !this.#values.has(uri)) throw await unreadable(session, uri, answer);
      this.#unreadable.delete(uri);
      if (Array.isArray(answer.result?.contents) || missing) {
        // A notification that came during the read announced what the read found.
        const announced = subscription.due.get(uri) === "notification";
        this.#take(
          uri,
          missing ? null : arrayAt(answer.result, "contents"),
          announced ? "notification" : via,
        );
      } else {
        this.#unreadable.add(uri);
        this.#notice(`${uri} cannot be read for now: ${troubleOf(answer)}.`);
      }
    }
  }

  #take(uri: string, contents: Json[] | null, via: Via): void {
    const before = this.#values.get(uri);
    this.#values.set(uri, contents);
    if (before === undefined) this.#emit({ event: "value", uri, contents: contents ?? [] });
    else if (substanceOf(before) !== substanceOf(contents)) {
      this.counts[via === "notification" ? via : "reRead"]++;
      this.#emit({ event: "change", uri, via, contents });
    }
  }

  async #hangUp(): Promise<void> {
    const reached = this.#reached;
    this.#reached = undefined;
    await reached?.close();
  }

  #notice(message: string): void {
    if (this.#noticed.has(message)) return;
    if (this.#noticed.size > 100) this.#noticed.clear();
    this.#noticed.add(message);
    this.#emit({ event: "notice", message });
  }

  #emit(event: WatchEvent): void {
    // The contents are the caller's data, so only our own words are redacted.
    this.options.onEvent?.("contents" in event ? event : this.#redactor.value(event));
  }
}

function failuresAfter(failures: number, connectedAt: number | undefined): number {
  if (connectedAt === undefined) return failures + 1;
  return performance.now() - connectedAt > STEADY_MS
    ? 1
    : Math.min(failures + 1, MOST_FAILURES_WHILE_UP);
}

/** `_meta` may hold the time of the read, and is no change. */
function substanceOf(contents: Json[] | null): string {
  const parts = ["uri", "mimeType", "text", "blob"];
  return JSON.stringify(contents?.map((content) => parts.map((part) => at(content, part))) ?? null);
}

async function unreadable(session: Session, uri: string, answer: Answer): Promise<WitnessError> {
  const offered = await resourcesOf(session);
  if (!offered.includes(uri)) return notOffered("resource", uri, offered);
  return new WitnessError(
    `The server lists ${uri}, but did not read it: ${troubleOf(answer)}.`,
    "Look in the server's log.",
    EXIT.noVerdict,
  );
}

function neverConnected(reason: string): WitnessError {
  return new WitnessError(
    `The watch could not begin: ${reason}.`,
    '"mcp-witness check --streams" says more about the server and the path to it.',
    EXIT.noVerdict,
  );
}
