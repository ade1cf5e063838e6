/** One connection of a client, as the server kit sees it: a session, or a run of modern requests. */
import type { MessageEvent } from "../../capture/events.ts";
import type { Evidence } from "../../results/result.ts";
import type { Call } from "../../server/kit/call.ts";
import { notification } from "../../server/kit/rpc.ts";
import type { ListKind } from "../../server/kit/server.ts";
import type { ClientIdentity, ServerSession } from "../../server/kit/session.ts";
import type { Outcome } from "../outcome.ts";
import { META } from "../../spec/names.ts";
import type { Revision, Transport } from "../../spec/revisions.ts";
import { at, type Json, type JsonObject } from "../../wire/json.ts";
import type { Response } from "../../wire/jsonrpc.ts";
import type { Check } from "../check.ts";
import type { ScenarioRun } from "./scenario-run.ts";

/** Ends an experiment whose client has gone. What it had noted by then stands. */
export class ClientGone extends Error {}

const KEPT_READS = 5000;

export class ClientConnection {
  readonly startedAt = Date.now();
  lastHeardAt = Date.now();
  readonly outcomes = new Map<Check, Outcome>();
  /** When the client asked for the first page of each list. */
  readonly reads: Record<ListKind, number[]> = { tools: [], prompts: [], resources: [] };
  laterPages = 0;
  /** The client has shown that it read an answer: an attempt is not yet a connection. */
  connected = false;
  /** The `subscriptions/listen` requests that are open. */
  readonly listens = new Set<Call>();
  getStreams = 0;
  /** How often a stream for notifications has closed. */
  drops = 0;
  /** The client ended its session while the run was going, and so not because we stopped it. */
  left = false;

  readonly session: ServerSession | undefined;
  readonly transport: Transport;
  #latest: Call;
  #latestListen: Call | undefined;

  constructor(
    readonly scenarioRun: ScenarioRun,
    first: Call,
  ) {
    this.session = first.session;
    this.transport = first.transport;
    this.#latest = first;
  }

  get revision(): Revision {
    return this.session?.revision ?? this.#latest.revision;
  }

  get client(): ClientIdentity {
    return this.session?.client ?? this.#latest.client;
  }

  get over(): boolean {
    return this.scenarioRun.ending !== undefined || this.session?.ended.aborted === true;
  }

  heard(call: Call): void {
    this.#latest = call;
    this.lastHeardAt = Date.now();
    if (call.method === "subscriptions/listen") this.#latestListen = call;
    if (!this.session || !/^(initialize|ping)$/.test(call.method)) this.connected = true;
    const kind = /^(tools|prompts|resources)\/list$/.exec(call.method)?.[1] as ListKind | undefined;
    if (!kind) return;
    if (call.params.cursor !== undefined) this.laterPages++;
    else if (this.reads[kind].length < KEPT_READS) this.reads[kind].push(performance.now());
  }

  note(check: Check, outcome: Outcome): void {
    this.outcomes.set(check, outcome);
    this.scenarioRun.changed();
  }

  /** Whether the condition came true in time. It throws `ClientGone` if the connection ends first. */
  async until(condition: () => unknown, ms?: number): Promise<boolean> {
    await this.scenarioRun.watch.until(() => this.over || condition(), ms);
    if (condition()) return true;
    if (this.over) throw new ClientGone();
    return false;
  }

  /** How a notification would reach the client now, if it can. Requests go the legacy ways. */
  path(kind?: ListKind): string | undefined {
    if (!this.session) return kind && this.#listenFor(kind) && "subscriptions/listen";
    if (!this.session.initialized) return undefined;
    if (this.transport === "http") return this.getStreams > 0 ? "GET stream" : undefined;
    return this.transport === "sse" ? "HTTP+SSE stream" : "stdout";
  }

  /** The same, or else the path that the client had opened and has closed since. */
  pathSeen(kind: ListKind): string | undefined {
    const open = this.path(kind);
    if (open || this.drops === 0) return open;
    if (this.session) return "GET stream";
    return asksFor(this.#latestListen, kind) ? "subscriptions/listen" : undefined;
  }

  announce(kind: ListKind): void {
    this.scenarioRun.changeList(kind);
    const method = `notifications/${kind}/list_changed`;
    if (this.session) return this.scenarioRun.server.push(this.session, notification(method));
    const listen = this.#listenFor(kind);
    listen?.notify(method, { _meta: { [META.subscriptionId]: listen.id } });
  }

  /** Sends a legacy client a request. Undefined means that the time ran out. */
  async request(
    request: { id?: Json; method: string; params?: JsonObject },
    ms: number,
  ): Promise<Response | undefined> {
    const { session, scenarioRun } = this;
    const send = (message: JsonObject) => session && scenarioRun.server.push(session, message);
    const patience = new AbortController();
    let response: Response | undefined;
    void session?.request(send, request, patience.signal).then((answer) => {
      response = answer;
      scenarioRun.watch.changed();
    });
    if (!(await this.until(() => response, ms))) patience.abort();
    return response;
  }

  /** The latest exchanges of this connection that hold a message of these methods, or answer one. */
  evidence(methods: RegExp): Evidence {
    const own = ({ session, revision }: MessageEvent) =>
      this.session && this.transport === "http"
        ? session.sessionId === this.session.id
        : revision === this.revision;
    return this.scenarioRun.evidence(methods, own);
  }

  #listenFor(kind: ListKind): Call | undefined {
    return [...this.listens].findLast((listen) => asksFor(listen, kind));
  }
}

function asksFor(listen: Call | undefined, kind: ListKind): boolean {
  return at(listen?.params, "notifications", `${kind}ListChanged`) === true;
}
