/** The by-hand client: the plainest conforming session there is, with every byte open to edits. */
import type { Exchange } from "../capture/exchange.ts";
import { ERROR, HEADER, MEDIA, META } from "../spec/names.ts";
import { eraOf, has, isRevision, type Era, type Revision } from "../spec/revisions.ts";
import type { Transport } from "../spec/revisions.ts";
import { NAME, VERSION } from "../version.ts";
import { header, type Header } from "../wire/headers.ts";
import { objectAt, type JsonObject } from "../wire/json.ts";
import { isResponse, type Message, type Request } from "../wire/jsonrpc.ts";
import { mirrorsOf } from "../wire/mirrored.ts";
import type { Answer } from "./answer.ts";
import type { Credentials } from "./credentials.ts";
import { setHeader, type Draft, type Edit } from "./draft.ts";
import { isOurLimit, timedOut, type Failure } from "./failure.ts";
import { Changing, sleep } from "./link.ts";
import type { Outbox } from "./outbox.ts";
import { hasSameId, isCutAndRepeatable } from "./resending.ts";
import { SentSteps } from "./sent-steps.ts";
import type { SendOptions, Wire } from "./wires/wire.ts";

export interface SessionOptions {
  /** What we declare. Nothing, unless given. */
  capabilities?: JsonObject;
  /** Applied to every step, before the step's own. */
  edit?: Edit;
  /** The result for a request from a legacy server. Without one we answer -32601. */
  onRequest?: (request: Request) => JsonObject | undefined | Promise<JsonObject>;
}

export interface StepOptions extends Omit<SendOptions, "resume"> {
  edit?: Edit;
  timeoutMs?: number;
  /** The tool's schema, which says what a `tools/call` mirrors into headers. */
  inputSchema?: unknown;
}

export interface SessionEnvironment {
  timeoutMs: number;
  spell: Draft["spell"];
  outbox: Outbox;
  credentials?: Credentials;
  /** How often a request that changes nothing is sent again after a reset or a cut. */
  resends?: number;
  onResent?: () => void;
  onSent?: (answer: Answer) => void;
  /** Hears of an answer that is past one of our limits. */
  onLimit?: (failure: Failure) => void;
  /** Hears of a session that the server was too busy to end. */
  onLeftOpen?: () => void;
  /** Hears every message from the server. */
  onMessage?: (session: Session, message: Message) => void;
  signal?: AbortSignal;
}

const CLIENT_INFO = { name: NAME, version: VERSION };
const UNASKED_KEPT = 1000;
const MAX_RENEWALS = 3;
/** Many requests may wait for one new session, and use it up before this one has its turn. */
const MAX_RECOVERIES = 10;
/** A request that gets a 429 in so many closures, while others are served, has a limit of its own. */
const MAX_CLOSURES = 4;

/** It is `over` once it has been closed. */
export class Session extends Changing {
  readonly era: Era;
  /** The value of `Mcp-Session-Id`. */
  id?: string;
  /** The answer to `initialize` or `server/discover`. */
  greeting?: Answer;
  /** The answer to `notifications/initialized`. */
  initialized?: Answer;
  /** The steps that a repro must send first. */
  readonly opening: Exchange[];
  /** The latest notifications and requests from the server, whichever way they came. */
  readonly unasked: Message[] = [];
  /** Hears every message from the server. */
  onMessage: (message: Message) => void = () => {};
  /** A request that this server answers, and that changes nothing: the control for most trials. */
  usual: string;
  /** The server has answered something. */
  heard = false;
  readonly sent = new SentSteps();
  /** The answer to the last step. */
  latest?: Answer;
  /** Says whether a step should be sent again, having mended what was in its way. */
  recover?: (answer: Answer) => Promise<boolean> | false;
  /** The server has confirmed our DELETE. */
  #deleted = false;
  #lastId = 0;
  #closing?: Promise<void>;

  constructor(
    readonly wire: Wire,
    /** The revision that we ask for, and after the handshake the one that was agreed. */
    public revision: Revision,
    readonly around: SessionEnvironment,
    private readonly options: SessionOptions = {},
  ) {
    super();
    this.era = eraOf(revision);
    this.usual = this.era === "legacy" ? "ping" : "server/discover";
    this.opening = [...wire.prelude];
    wire.onMessage = (message) => this.#heard(message);
  }

  get transport(): Transport {
    return this.wire.transport;
  }

  /** The server greeted us in a revision that we know. */
  get ready(): boolean {
    const offered = this.greeting?.result?.protocolVersion;
    if (!this.greeting?.result) return false;
    return this.era === "modern" || typeof offered !== "string" || offered === this.revision;
  }

  /** We have begun to close it. */
  get closing(): boolean {
    return this.#closing !== undefined;
  }

  get capabilities(): JsonObject {
    return objectAt(this.greeting?.result, "capabilities") ?? {};
  }

  get serverInfo(): JsonObject | undefined {
    const result = this.greeting?.result;
    return objectAt(result, "serverInfo") ?? objectAt(result, "_meta", META.serverInfo);
  }

  /** Shakes hands, or in the modern era asks the server to describe itself. */
  async greet(timeoutMs?: number): Promise<Answer> {
    if (this.era === "modern") {
      return (this.greeting = await this.request("server/discover", {}, { timeoutMs }));
    }
    const params = this.handshake(this.revision);
    const step = { timeoutMs, session: "opens" } as const;
    const greeting = (this.greeting = await this.request("initialize", params, step));
    const offered = greeting.result?.protocolVersion;
    if (isRevision(offered) && eraOf(offered) === "legacy") this.revision = offered;
    if (!greeting.ok) return greeting;
    this.id = header(greeting.headers, HEADER.session);
    this.opening.push(greeting.exchange);
    if (!this.ready) return greeting;
    this.initialized = await this.notify("notifications/initialized");
    this.opening.push(this.initialized.exchange);
    return greeting;
  }

  /** The `params` of `initialize`. */
  handshake(protocolVersion: string): JsonObject {
    const { capabilities = {} } = this.options;
    return { protocolVersion, capabilities, clientInfo: CLIENT_INFO };
  }

  /** Sends a request and waits for its response. What goes wrong is in the answer's `failure`. */
  request(method: string, params: JsonObject = {}, options: StepOptions = {}): Promise<Answer> {
    const resend = options.resend ?? method !== "tools/call";
    return this.send(() => this.draftRequest(method, params, options), { ...options, resend });
  }

  notify(method: string, params?: JsonObject, options: StepOptions = {}): Promise<Answer> {
    const message = { jsonrpc: "2.0", method, ...(params && { params }) };
    return this.send(() => this.draft("POST", message, options), { resend: true, ...options });
  }

  /** A GET or a DELETE. A GET that opens a stream resolves at its headers, and stays open. */
  http(verb: string, options: StepOptions = {}): Promise<Answer> {
    return this.send(() => this.draft(verb, undefined, options), { resend: true, ...options });
  }

  /** Sends a request and returns at once: no deadline, no second try after a 429. */
  start(method: string, params: JsonObject = {}, options: StepOptions = {}): Answer {
    return this.dispatch(this.draftRequest(method, params, options), options);
  }

  draftRequest(method: string, params: JsonObject, options: StepOptions = {}): Draft {
    const full = structuredClone(params);
    if (this.era === "modern") {
      full._meta = {
        [META.version]: this.revision,
        [META.clientInfo]: { ...CLIENT_INFO },
        [META.clientCapabilities]: structuredClone(this.options.capabilities ?? {}),
        ...objectAt(full, "_meta"),
      };
    }
    const message = { jsonrpc: "2.0", id: ++this.#lastId, method, params: full };
    return this.draft("POST", message, options);
  }

  draft(verb: string, message: JsonObject | undefined, options: StepOptions = {}): Draft {
    const headers = this.#headers(verb, message, options.inputSchema);
    const draft: Draft = { verb, headers, spell: this.around.spell, message };
    this.options.edit?.(draft);
    options.edit?.(draft);
    return draft;
  }

  /** Sends a draft, after its pause, and waits for the answer. A 429 makes it wait and go again. */
  async send(make: () => Draft, options: StepOptions = {}): Promise<Answer> {
    const { outbox, signal, credentials } = this.around;
    const closures = new Set<number>();
    let cut: Answer | undefined;
    for (let recoveries = 0, renewals = 0, resends = 0; ;) {
      const draft = make();
      // A legacy session takes no id twice.
      if (cut && this.era === "legacy" && hasSameId(draft, cut)) return cut;
      if (draft.pauseMs) await sleep(draft.pauseMs, signal);
      // A greeting is not held back, since it is how we tell whether a command has started.
      if (this.transport === "stdio" && this.greeting) await outbox.turn();
      await credentials?.ready();
      const answer = this.dispatch(draft, options);
      await this.await(answer, options.timeoutMs);
      // The server has gone, and the first answer is the one that shows it.
      if (cut && answer.failure?.unsent) return cut;
      if (cut) {
        cut.resent = true;
        this.around.onResent?.();
      }
      const mayResend = options.resend && !this.wire.dead && resends < (this.around.resends ?? 0);
      cut = mayResend && isCutAndRepeatable(answer) ? answer : undefined;
      if (cut) {
        resends++;
        if (draft.message?.method === "initialize") await this.#abandon(cut);
        continue;
      }
      if (answer.status === 429 && !outbox.exhausted && !signal?.aborted) {
        if (closures.add(outbox.pace.closures).size < MAX_CLOSURES) continue;
      }
      const { exchange } = answer;
      const mayRenew = exchange.transport === "http" && renewals++ < MAX_RENEWALS;
      if (mayRenew && (await credentials?.renew(exchange))) continue;
      this.#deleted ||= draft.verb === "DELETE" && (answer.status ?? 500) < 300;
      const mayRecover = !this.#deleted && !this.#closing && recoveries++ < MAX_RECOVERIES;
      if (!mayRecover || !(await this.recover?.(answer))) return answer;
    }
  }

  /** Puts a draft on the wire as it is. */
  dispatch(draft: Draft, options: StepOptions = {}): Answer {
    const resumable = this.era === "legacy" && draft.message?.method && "id" in draft.message;
    const resume = (lastEventId: string): Draft => {
      // The answer to `initialize` may be cut short before we have taken its session id.
      this.id ??= header(answer.headers, HEADER.session);
      return this.draft("GET", undefined, { edit: setHeader(HEADER.lastEventId, lastEventId) });
    };
    // Over HTTP+SSE both copies of a request could be answered, so `send` makes one with a new id.
    const anew = this.transport === "sse" && resumable && this.around.resends;
    const resend = options.resend && !anew;
    const answer = this.wire.send(draft, {
      ...options,
      resend,
      resume: resumable ? resume : undefined,
    });
    answer.before = [...this.opening];
    this.around.onSent?.(answer);
    this.sent.add(draft, answer);
    if (draft.pauseMs) answer.exchange.pauseMs = draft.pauseMs;
    if (!answer.failure) this.latest = answer;
    return answer;
  }

  /** Waits for an answer. One that is late gets a `failure`, but is still heard if it comes. */
  async await(answer: Answer, timeoutMs = this.around.timeoutMs): Promise<Answer> {
    if (answer.queued) await answer.queued;
    const began = performance.now();
    if (!(await answer.until(() => answer.settled, timeoutMs))) {
      answer.call?.release();
      answer.failure = answer.call?.stalled ?? timedOut(timeoutMs);
    }
    answer.tookMs += performance.now() - began;
    if (answer.failure && isOurLimit(answer.failure)) this.around.onLimit?.(answer.failure);
    return answer;
  }

  /** Carries on in the session that `other` has opened, and leaves `other` without one. */
  takeOver(other: Session): void {
    this.id = other.id;
    other.id = undefined;
    this.opening.splice(0, Infinity, ...other.opening);
  }

  /** Ends the session as a polite client does. */
  close(): Promise<void> {
    return (this.#closing ??= (async () => {
      if (this.id !== undefined && this.transport === "http") {
        const timeoutMs = Math.min(this.around.timeoutMs, 2000);
        const { status } = await this.http("DELETE", { timeoutMs, session: "ends" });
        if (status === 429) this.around.onLeftOpen?.();
      }
      await this.wire.close();
      this.changed(true);
    })());
  }

  /** Ends the session that an `initialize` opened, whose answer was then cut. */
  async #abandon({ headers }: Answer): Promise<void> {
    this.id = header(headers, HEADER.session);
    if (this.id !== undefined) await this.await(this.dispatch(this.draft("DELETE", undefined)));
    this.id = undefined;
  }

  #headers(verb: string, message: JsonObject | undefined, inputSchema: unknown): Header[] {
    if (this.transport === "stdio") return [];
    const headers: Header[] = message ? [["Content-Type", MEDIA.json]] : [];
    if (this.transport === "sse") return headers;
    if (verb !== "DELETE") {
      headers.push(["Accept", message ? `${MEDIA.json}, ${MEDIA.sse}` : MEDIA.sse]);
    }
    if (this.id !== undefined) headers.push([HEADER.session, this.id]);
    const mirrors =
      message && has(this.revision, "mirroredHeaders") ? mirrorsOf(message, inputSchema) : [];
    const versioned = has(this.revision, "versionHeader") && message?.method !== "initialize";
    if (versioned && mirrors[0]?.name !== HEADER.version) {
      headers.push([HEADER.version, this.revision]);
    }
    return [...headers, ...mirrors.map(({ name, value }): Header => [name, value])];
  }

  #heard(message: Message): void {
    if (isResponse(message)) this.heard = true;
    else if (this.unasked.push(message) > UNASKED_KEPT) this.unasked.shift();
    if (message.kind === "request" && this.era === "legacy") this.#reply(message);
    this.around.onMessage?.(this, message);
    this.onMessage(message);
    this.changed();
  }

  #reply(request: Request): void {
    // A program that echoes its input, such as `cat`, is not asking us anything.
    if (request.method === "initialize") return;
    const result = this.options.onRequest?.(request) ?? (request.method === "ping" && {});
    if (result instanceof Promise)
      void result.then((late) => this.closing || this.#respond(request, late));
    else this.#respond(request, result);
  }

  #respond(request: Request, result: JsonObject | false): void {
    const error = { code: ERROR.methodNotFound, message: "Method not found" };
    const reply = { jsonrpc: "2.0", id: request.id, ...(result ? { result } : { error }) };
    this.dispatch(this.draft("POST", reply), { resend: true });
  }
}
