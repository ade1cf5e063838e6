import { META, MODERN_ERRORS } from "../../spec/names.ts";
import { eraOf, isRevision, LATEST, type Era, type Revision } from "../../spec/revisions.ts";
import { arrayAt, at, isObject, objectAt, stringAt } from "../../wire/json.ts";
import type { Message, Request } from "../../wire/jsonrpc.ts";
import type { SessionState, TranscriptEvent } from "../events.ts";
import type { Exchange } from "../exchange.ts";
import type { ServerState } from "./peer.ts";
import { Pairing } from "../pairing.ts";

const MAX_HELD = 200;
const MAX_TOOLS = 50_000;
const MAX_ISSUERS = 50;
const HANDED_BACK = ["nextCursor", "requestState", "task", "taskId"];
let sessions = 0;

export function revisionIn(era: Era, version: unknown): Revision | undefined {
  return isRevision(version) && eraOf(version) === era ? version : undefined;
}

/** The version that a modern request names in its `_meta`. */
export function claimedVersion(message: Message | undefined): unknown {
  return message && "params" in message ? at(message.params, "_meta", META.version) : undefined;
}

export function isInitialize(message: Message | undefined): message is Request {
  return message?.kind === "request" && message.method === "initialize";
}

function showsModern(message: Message, request: Request | undefined): boolean {
  switch (message.kind) {
    case "result":
      return (
        at(message.result, "resultType") !== undefined ||
        (request?.method === "server/discover" &&
          at(message.result, "supportedVersions") !== undefined)
      );
    case "error":
      return MODERN_ERRORS.includes(message.code ?? 0);
    default:
      return message.method === "notifications/subscriptions/acknowledged";
  }
}

/** Where a request was sent. */
export interface SentIn {
  exchange: Exchange;
  conversation: Conversation;
}

/** Keeps one session up to date, and decides which revision governs each of its events. */
export class Conversation {
  readonly session: SessionState;
  /** The server's requests that await the client's answer. */
  readonly serverAsked = new Pairing<SentIn>();
  /** The revision that the client named last. */
  #claimed: Revision | undefined;
  /** The handshake settled on a revision that we do not know. */
  #foreign = false;
  #negotiating = false;
  #held: TranscriptEvent[] = [];

  constructor(
    readonly peer: ServerState,
    start: Pick<SessionState, "transport" | "era" | "sawStart"> & Partial<SessionState>,
    /** The client's requests that await the server's answer. */
    readonly clientAsked = new Pairing<SentIn>(),
  ) {
    this.session = {
      id: ++sessions,
      ambiguous: false,
      initialized: !start.sawStart,
      client: {},
      server: start.era === "modern" ? peer.declared : {},
      tools: new Map(),
      opening: [],
      issuers: [],
      ...start,
    };
  }

  /** Takes the version header as the revision of a session whose handshake is not shown. */
  claim(version: string | undefined): void {
    const { session } = this;
    this.#claimed = revisionIn(session.era, version) ?? this.#claimed;
    if (session.era === "modern" || session.sawStart || !this.peer.assumes) return;
    session.revision = this.#claimed;
    this.#foreign = !this.#claimed && /^\d{4}-\d\d-\d\d$/.test(version ?? "");
  }

  /** Gives up on the handshake. What the client asked for need not be what it got. */
  forgetStart(): void {
    this.session.sawStart = false;
    this.#claimed = undefined;
  }

  noteClient(message: Message, exchange: Exchange): void {
    const { session } = this;
    if (message.kind === "request")
      this.clientAsked.sent({ exchange, conversation: this }, [message]);
    if (session.era === "modern") {
      if (message.kind !== "request") return;
      const meta = objectAt(message.params, "_meta");
      this.#claimed = revisionIn("modern", meta?.[META.version]) ?? this.#claimed;
      session.client = {
        info: objectAt(meta, META.clientInfo),
        capabilities: objectAt(meta, META.clientCapabilities),
      };
    } else if (isInitialize(message) && session.negotiatedAt === undefined) {
      this.#negotiating = true;
      this.#claimed = revisionIn("legacy", message.params?.protocolVersion);
      session.sawStart = true;
      session.initialized = false;
      session.client = {
        info: objectAt(message.params, "clientInfo"),
        capabilities: objectAt(message.params, "capabilities"),
      };
      session.opening = [
        ...session.opening.slice(0, session.transport === "sse" ? 1 : 0),
        exchange,
      ];
    } else if (message.kind === "notification" && message.method === "notifications/initialized") {
      if (!session.initialized) session.opening.push(exchange);
      session.initialized = true;
    }
  }

  noteServer(
    message: Message,
    exchange: Exchange,
    answers: Request | undefined,
    now: number,
  ): void {
    const { session, peer } = this;
    peer.spoke = true;
    if (message.kind === "request")
      this.serverAsked.sent({ exchange, conversation: this }, [message]);
    if (session.era === "modern" && !peer.modern && showsModern(message, answers)) {
      peer.learn("modern", this.#claimed ?? LATEST.modern);
    }
    if (message.kind !== "result" || !answers) return;
    this.#noteResult(answers, message.result, now);
    const issues = HANDED_BACK.some((member) => at(message.result, member) !== undefined);
    // An answer about a task only repeats its id.
    if (issues && !/^tasks\/(get|cancel)$/.test(answers.method)) {
      session.issuers = [
        ...session.issuers.slice(1 - MAX_ISSUERS),
        { askedIn: exchange, response: message },
      ];
    }
  }

  #noteResult({ method }: Request, result: unknown, now: number): void {
    const { session } = this;
    if (method === "tools/list") {
      if (session.tools.size > MAX_TOOLS) session.tools.clear();
      for (const tool of arrayAt(result, "tools")) {
        if (isObject(tool) && typeof tool.name === "string") session.tools.set(tool.name, tool);
      }
    } else if (session.era === "modern") {
      session.server.info ??= objectAt(result, "_meta", META.serverInfo);
      if (method !== "server/discover") return;
      session.server.capabilities = objectAt(result, "capabilities");
      session.server.versions = arrayAt(result, "supportedVersions");
    } else if (method === "initialize") {
      const version = stringAt(result, "protocolVersion");
      session.negotiatedAt ??= now;
      // A result that names no version is judged by the one that was asked for.
      session.revision = version === undefined ? this.#claimed : revisionIn("legacy", version);
      session.server = {
        info: objectAt(result, "serverInfo"),
        capabilities: objectAt(result, "capabilities"),
      };
      this.#foreign = !session.revision;
      if (session.revision) this.peer.learn("legacy", session.revision);
    }
  }

  /** Emits what the client did. `foreign` marks a request in a version that we do not know. */
  fromClient(event: TranscriptEvent, foreign = false): void {
    if (!foreign && !this.#foreign) {
      event.revision = this.session.revision ?? this.#claimed;
      if (!event.revision) this.#assume(event);
    }
    this.peer.emit(event);
  }

  /** Emits what the server did, at once if its revision is known, and otherwise on `settle`. */
  fromServer(event: TranscriptEvent, foreign = false): void {
    const refusal = event.type === "message" && event.message.kind === "error";
    if ((foreign && !refusal) || this.#foreign) return this.peer.emit(event);
    event.revision = this.#serverRevision();
    if (event.revision && this.#held.length === 0) return this.peer.emit(event);
    this.#held.push(event);
    const undecided = this.#negotiating || this.session.era === "modern";
    if (event.revision || !undecided || this.#held.length >= MAX_HELD) this.settle();
  }

  /** An answer is complete, so waiting would show no more about the revision. */
  settle(): void {
    this.#negotiating = false;
    if (this.#held.length === 0) return;
    const { session, peer } = this;
    const midSession = session.era === "legacy" && !session.sawStart && peer.assumes;
    for (const event of this.#held.splice(0)) {
      event.revision = this.#serverRevision();
      if (!event.revision && midSession) this.#assume(event);
      if (event.revision || this.#foreign) peer.emit(event);
      else peer.adopt(event);
    }
  }

  #serverRevision(): Revision | undefined {
    if (this.session.era === "legacy") return this.session.revision;
    return this.peer.modern && (this.#claimed ?? this.peer.modern);
  }

  #assume(event: TranscriptEvent): void {
    if (this.session.era === "modern") {
      event.revision = LATEST.modern;
    } else if (this.peer.assumes) {
      event.revision = this.session.transport === "sse" ? "2024-11-05" : LATEST.legacy;
      event.assumed = true;
    }
  }
}

/** Whether a request names a version in its `_meta` that we cannot judge by. */
export function isForeign(message: Message | undefined): boolean {
  const version = claimedVersion(message);
  return typeof version === "string" && !isRevision(version);
}
