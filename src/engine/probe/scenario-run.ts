/** One server that a client meets, in one scenario, with all that it saw the client do. */
import type { Emit, MessageEvent, TranscriptEvent } from "../../capture/events.ts";
import type { Frame } from "../../capture/frames.ts";
import { Judge } from "../judge/engine.ts";
import { evidenceOf } from "../judge/evidence.ts";
import type { Evidence, Result } from "../../results/result.ts";
import type { Habits } from "../judge/habits.ts";
import { sessionOf } from "../../server/demo/wrap.ts";
import type { Call } from "../../server/kit/call.ts";
import type { Layer } from "../../server/kit/layer.ts";
import { Server, type ListKind } from "../../server/kit/server.ts";
import { eraOf } from "../../spec/revisions.ts";
import { stringAt } from "../../wire/json.ts";
import { Loops } from "./loops.ts";
import { changeList, namedEvents, probeServer } from "./offer.ts";
import type { Scenario } from "./scenario.ts";
import { ClientGone, ClientConnection } from "./connection.ts";
import { Waiters } from "./waiters.ts";
import type { Rule } from "../rule.ts";

/**
 * `left`: the client ended it. `done`: we had seen enough. `stalled`: the client fell silent.
 * `limit` and `stopped`: our time limit, or a signal, cut it short. `looped`: we ended a loop.
 */
export type ScenarioEnding = "left" | "done" | "stalled" | "limit" | "stopped" | "looped";

export interface ScenarioSettings {
  /** We start the client, so no person is there to be disturbed or waited for. */
  scripted: boolean;
  /** How long a client gets to react. */
  windowMs: number;
  rules: readonly Rule[];
  habits: Habits;
  /** Called when the report would read differently. */
  onChange: () => void;
}

const KEPT_EVENTS = 2000;
const MOST_CONNECTIONS = 100;
const SHOWN_EXCHANGES = 4;
/** A client that has been silent for this long has done what it was going to do. */
const SETTLED_MS = 2000;

export class ScenarioRun {
  readonly startedAt = Date.now();
  readonly server: Server;
  readonly watch = new Waiters();
  readonly connections: ClientConnection[] = [];
  readonly loops = new Loops();
  /** The latest messages of both sides, refused ones included. */
  readonly events: MessageEvent[] = [];
  /** The kinds of message that the server took from the client, such as `legacy tools/list`. */
  readonly steps = new Set<string>();
  /** On `performance.now()`; undefined until the client has made contact. */
  lastHeardAt: number | undefined;
  ending: ScenarioEnding | undefined;
  restedAtEndMs = 0;
  /** Experiments and tool calls in progress. */
  busy = 0;
  /** What a client that we started has printed. */
  output = { stdout: "", stderr: "" };
  /** Each gets every event of the transcript. */
  readonly listeners: Emit[] = [];
  /** We play the client's model, and know that it has not finished. */
  working = false;

  readonly #judge: Judge;
  #final: Result[] | undefined;
  #endedAt: number | undefined;
  #blockedMs = 0;

  constructor(
    readonly scenario: Scenario,
    readonly settings: ScenarioSettings,
  ) {
    const onEvent = (event: TranscriptEvent) => this.#saw(event);
    this.#judge = new Judge({ source: "probe", blind: [] }, { rules: settings.rules, onEvent });
    const layers = [...scenario.layers(this), namedEvents, this.#observer()];
    this.server = new Server(probeServer(settings.scripted), layers);
  }

  push(frame: Frame): void {
    if (this.ending) return;
    if (frame.kind === "request" || frame.kind === "stdin") {
      this.lastHeardAt = performance.now();
      this.#blockedMs = 0;
    }
    this.#judge.push(frame);
    this.changed();
  }

  changed(): void {
    this.watch.changed();
    this.settings.onChange();
  }

  end(ending: ScenarioEnding): void {
    if (this.ending) return;
    // Some rules blame a client for what it never did, which is fair only if it had the time.
    const midList = this.connections.some(({ laterPages }) => laterPages > 0);
    const settled =
      ending === "left" || this.silentMs >= SETTLED_MS || (ending === "done" && !midList);
    const complete =
      settled && ending !== "limit" && ending !== "looped" && this.scenario.judgedToTheEnd;
    this.#final = complete ? this.#judge.finish() : this.#judge.results();
    this.ending = ending;
    this.#endedAt = performance.now();
    this.restedAtEndMs = this.loops.restedMs;
    this.changed();
  }

  /** How long the client has been silent, or had been when the run ended. */
  get silentMs(): number {
    const now = this.#endedAt ?? performance.now();
    return Math.max(0, now - (this.lastHeardAt ?? now) - this.#blockedMs);
  }

  /** We could neither answer nor listen for this long, so it is no silence of the client's. */
  wasBlocked(ms: number): void {
    this.#blockedMs += ms;
  }

  /** The client has exited or has had its time, so what it has not done it was not going to do. */
  get hadItsTime(): boolean {
    if (this.ending === "left" || this.ending === "stalled") return true;
    return !this.working && this.silentMs >= this.settings.windowMs;
  }

  /** The client's calls of a tool, refused ones included. */
  callsOf(tool: string) {
    return this.requests().filter(
      ({ message }) => message.method === "tools/call" && message.params?.name === tool,
    );
  }

  ruleResults(): Result[] {
    return this.#final ?? this.#judge.results();
  }

  changeList(kind: ListKind): void {
    changeList(this.server.definition, kind);
  }

  /** The client's requests, refused ones included. */
  requests(): (MessageEvent & { message: { kind: "request" } })[] {
    return this.events.filter(
      (event): event is MessageEvent & { message: { kind: "request" } } =>
        event.from === "client" && event.message.kind === "request",
    );
  }

  evidence(methods = /./, own: (event: MessageEvent) => boolean = () => true): Evidence {
    const methodOf = (e: MessageEvent) => e.answers?.method ?? stringAt(e.message.value, "method");
    const related = this.events.filter((e) => methods.test(methodOf(e) ?? "") && own(e));
    const shown = [...new Map(related.map((event) => [event.exchange, event])).values()];
    const last = shown.pop();
    return last ? evidenceOf(last, { message: "", after: shown.slice(1 - SHOWN_EXCHANGES) })() : {};
  }

  /** Runs an experiment in the background, until it is done or its client is gone. */
  async inBackground(experiment: () => Promise<unknown>): Promise<void> {
    this.busy++;
    try {
      await experiment();
    } catch (error) {
      if (!(error instanceof ClientGone)) throw error;
    } finally {
      this.busy--;
      this.changed();
    }
  }

  connectionOf({
    session,
    client,
  }: Pick<Call, "session" | "client">): ClientConnection | undefined {
    if (session) return this.connections.find((connection) => connection.session === session);
    const name = stringAt(client.info, "name");
    return this.connections.findLast((v) => !v.session && stringAt(v.client.info, "name") === name);
  }

  #admit(call: Call): ClientConnection | undefined {
    const known = this.connectionOf(call);
    // Modern requests belong to no connection. A greeting after all streams closed is a new start.
    const anew = call.method === "server/discover" && known?.drops && known.listens.size === 0;
    if ((known && !anew) || this.connections.length >= MOST_CONNECTIONS) return known;
    const connection = new ClientConnection(this, call);
    this.connections.push(connection);
    call.session?.ended.addEventListener("abort", () => {
      connection.left = this.ending === undefined;
      this.changed();
    });
    void this.inBackground(async () => {
      await connection.until(
        () => connection.connected,
        this.settings.scripted ? SETTLED_MS * 2 : undefined,
      );
      if (connection.connected) await this.scenario.onConnection?.(connection);
    });
    return connection;
  }

  #saw(event: TranscriptEvent): void {
    this.settings.habits.saw(event);
    for (const listener of this.listeners) listener(event);
    if (event.type !== "message") return;
    if (this.events.push(event) > KEPT_EVENTS) this.events.splice(0, KEPT_EVENTS / 2);
    if (event.from === "client" && event.message.kind === "request") {
      this.loops.saw(event.message, event.at);
    }
  }

  #observer(): Layer {
    return {
      message: async (message, next, { session }) => {
        const response = await next(message);
        const connection = this.connections.find((one) => session && one.session === session);
        if (connection && session?.initialized && !connection.connected) {
          connection.connected = true;
          this.steps.add("legacy notifications/initialized");
        }
        this.changed();
        return response;
      },
      method: async (call, next) => {
        const connection = this.#admit(call);
        connection?.heard(call);
        const page = call.params.cursor === undefined ? "" : " (next page)";
        if (this.steps.size < 50) this.steps.add(`${eraOf(call.revision)} ${call.method}${page}`);
        if (call.method === "subscriptions/listen") connection?.listens.add(call);
        try {
          return await next(call);
        } finally {
          if (connection?.listens.delete(call)) connection.drops++;
        }
      },
      http: async (request, next) => {
        const answer = await next(request);
        const session = request.method === "GET" && answer.status === 200 && sessionOf(request);
        const connection = this.connections.find((one) => session && one.session === session);
        if (!connection || request.signal.aborted) return answer;
        connection.getStreams++;
        request.signal.addEventListener("abort", () => {
          connection.getStreams--;
          connection.drops++;
          this.changed();
        });
        return answer;
      },
    };
  }
}
