/** One stretch of listening: from subscribing until the stream is lost. */
import { ERROR } from "../../spec/names.ts";
import { retryAfterMs } from "../../wire/headers.ts";
import { arrayAt, at, stringAt } from "../../wire/json.ts";
import type { Message } from "../../wire/jsonrpc.ts";
import type { SseItem } from "../../wire/sse.ts";
import type { Answer } from "../answer.ts";
import { fateOf, showsSessionGone, troubleOf } from "../call/fate.ts";
import { Changing } from "../link.ts";
import type { Session } from "../session.ts";
import { PipedWire } from "../wires/piped.ts";
import { TwoEndpointWire } from "../wires/two-endpoints.ts";
import type { Via } from "./events.ts";
import { ACKNOWLEDGED, openQuietStream } from "./quiet-stream.ts";

export interface Interruption {
  reason: string;
  /** Only the connection failed, so the session may still be there. */
  keepSession: boolean;
  /** The wait that the server asked for. */
  askedMs: number;
}

/** A proxy may hold back the start of a stream for as long as it is quiet. */
const OPENING_MS = 2000;
const KEEP_ALIVES_MISSED = 3;
const SHORTEST_SILENCE_MS = 1000;

/** It is `over` once it is lost. */
export class Subscription extends Changing {
  /** The resources to read, and why. */
  readonly due = new Map<string, Via>();
  /** The resources for which no notification will come. */
  readonly unannounced = new Set<string>();
  loss: Interruption | undefined;
  /** The server has shown that the stream is open. */
  confirmed = false;
  #stream: Answer | undefined;
  #heardAt = performance.now();
  #keepAlives = { count: 0, lastAt: 0, longestGapMs: 0 };
  #retryMs = 0;
  #stopListening: (() => void)[] = [];

  constructor(
    private readonly session: Session,
    private readonly uris: readonly string[],
    private readonly silenceMs: number | undefined,
  ) {
    super();
  }

  /** Subscribes. Every resource is due afterwards, so that no change falls between the two. */
  async open(): Promise<void> {
    const { session, uris } = this;
    session.onMessage = (message) => this.#heard(message);
    const { wire } = session;
    const shared =
      wire instanceof PipedWire ? wire.link : wire instanceof TwoEndpointWire && wire.stream;
    if (shared) {
      const check = () =>
        wire.dead && this.lose(shared.failure?.detail ?? "the server closed the stream");
      this.#stopListening.push(shared.onChange(check));
    }
    if (at(session.capabilities, "resources", "subscribe") === true) {
      await this.#listen();
      if (session.era === "legacy") await this.#subscribeEach();
    } else this.#doWithout(uris);
    this.markDue(uris, "re-read");
  }

  markDue(uris: Iterable<string>, via: Via): void {
    for (const uri of uris)
      if (via === "notification" || !this.due.has(uri)) this.due.set(uri, via);
    this.changed();
  }

  /** How much longer the stream may stay silent. Regular keep-alives shorten the default. */
  get patienceMs(): number {
    if (this.unannounced.size === this.uris.length) return Infinity;
    const { count, longestGapMs } = this.#keepAlives;
    const learnt =
      count > 2 ? Math.max(SHORTEST_SILENCE_MS, KEEP_ALIVES_MISSED * longestGapMs) : Infinity;
    return (this.silenceMs ?? Math.min(45_000, learnt)) - (performance.now() - this.#heardAt);
  }

  /** An answer proves the stream alive only where it comes down that same stream. */
  async endSilence(): Promise<void> {
    const seconds = Math.round((performance.now() - this.#heardAt) / 100) / 10;
    const { session } = this;
    const shared = session.transport !== "http";
    if (shared && (await session.request(session.usual)).response) return;
    this.lose(`the stream was silent for ${seconds} s`, !shared);
  }

  /** Whether the server itself answered. If it did not, the subscription is lost. */
  accepts(answer: Answer): boolean {
    const gone = showsSessionGone(answer, this.session);
    if (!gone && fateOf(answer, this.session) === "answered") return true;
    const askedMs = retryAfterMs(answer.headers, Date.now());
    const keep = answer.status === undefined && this.session.transport === "http";
    this.lose(gone ? "the session is gone" : troubleOf(answer), keep, askedMs);
    return false;
  }

  lose(reason: string, keepSession = false, askedMs = this.#retryMs): void {
    if (this.loss) return;
    this.loss = { reason, keepSession, askedMs };
    for (const stop of this.#stopListening) stop();
    this.#stream?.close();
    this.changed(true);
  }

  async #listen(): Promise<void> {
    const filter = { resourceSubscriptions: [...this.uris] };
    const stream = openQuietStream(this.session, filter, {
      unpaced: true,
      onItem: (item) => this.#item(item),
    });
    if (!stream) return this.#confirm();
    this.#stream = stream;
    const follow = () => {
      const { status, code, call } = stream;
      const isOpen = status === 200 && call?.isStream === true;
      if (isOpen && this.session.era === "legacy") this.#confirm();
      if (!stream.over && !stream.response) return;
      if (!this.confirmed && (status === 405 || code === ERROR.methodNotFound || stream.ok)) {
        this.#doWithout(this.uris);
      } else if (this.confirmed || isOpen) {
        const reason = stream.failure ? "the stream was cut" : "the server ended the stream";
        this.lose(reason, this.session.transport === "http" || stream.ok);
      } else if (stream.failure || (status ?? 0) >= 400) {
        if (this.accepts(stream)) this.#doWithout(this.uris);
      } else this.#doWithout(this.uris);
    };
    this.#stopListening.push(stream.onChange(follow));
    follow();
    await this.until(() => this.confirmed || this.unannounced.size > 0, OPENING_MS);
  }

  async #subscribeEach(): Promise<void> {
    for (const uri of this.uris) {
      if (this.loss || this.unannounced.has(uri)) continue;
      const answer = await this.session.request("resources/subscribe", { uri });
      if (this.accepts(answer) && !answer.ok) this.#doWithout([uri]);
    }
  }

  /** If this comes late, what was read in the meantime may have changed unannounced. */
  #confirm(): void {
    if (this.confirmed) return;
    this.confirmed = true;
    this.markDue(this.uris, "re-read");
  }

  #doWithout(uris: readonly string[]): void {
    for (const uri of uris) this.unannounced.add(uri);
    this.changed();
  }

  #item(item: SseItem): void {
    const now = (this.#heardAt = performance.now());
    if (item.kind === "retry") this.#retryMs = item.ms;
    const beats = this.#keepAlives;
    // Comments that arrive together are one keep-alive.
    if (item.kind !== "comment" || now - beats.lastAt < 20) return;
    if (beats.count++ > 0) beats.longestGapMs = Math.max(beats.longestGapMs, now - beats.lastAt);
    beats.lastAt = now;
  }

  #heard(message: Message): void {
    if (this.session.transport !== "http") this.#heardAt = performance.now();
    if (message.kind !== "notification" || this.loss) return;
    if (message.method === ACKNOWLEDGED) {
      const agreed = arrayAt(message.params, "notifications", "resourceSubscriptions");
      this.#doWithout(this.uris.filter((uri) => !agreed.includes(uri)));
      this.#confirm();
    } else if (message.method === "notifications/resources/updated") {
      // It may name a part of a resource, or spell its URI another way.
      const uri = stringAt(message.params, "uri") ?? "";
      const named = this.uris.filter((watched) => uri.startsWith(watched));
      this.markDue(named.length > 0 ? named : this.uris, "notification");
    }
  }
}
