import { HEADER, MEDIA, META } from "../../spec/names.ts";
import { has, type Revision } from "../../spec/revisions.ts";
import { acceptedTypes, header } from "../../wire/headers.ts";
import { stringAt } from "../../wire/json.ts";
import { readPayload, type Message, type Payload } from "../../wire/jsonrpc.ts";
import { toBuffer } from "../bytes.ts";
import type { Emit } from "../events.ts";
import type { CaptureHeader, FrameOf } from "../frames.ts";
import { Recent } from "../recent.ts";
import { claimedVersion, Conversation, isInitialize, revisionIn } from "./conversation.ts";
import { Logins } from "./logins.ts";
import { ServerState } from "./peer.ts";
import { hasMcpHeader, isDiscovery, isMcpMessage, looksLikeSseEndpoint } from "./recognise.ts";

/** An HTTP request, read. A GET may be known for MCP only by the stream that answers it. */
export interface Arrival {
  frame: FrameOf<"request">;
  body: string | undefined;
  sent: Payload | undefined;
  messages: Message[];
  mcp: boolean | "maybe";
}

/** What is known of one client's dealings with one endpoint. */
interface Caller {
  latest?: Conversation;
  byRevision: Map<Revision | undefined, Conversation>;
  modern?: Conversation;
}

const MAX_REMEMBERED = 2000;
const MAX_HOSTS = 100;

/** Finds the session that an HTTP request belongs to. */
export class Directory {
  /** Work to do once the capture has ended. */
  readonly atEnd = new Set<() => void>();
  /** Messages on HTTP+SSE streams that wait for a POST, by conversation. */
  readonly waiting = new WeakMap<Conversation, () => void>();
  readonly logins: Logins;
  readonly #peers = new Recent<string, ServerState>(MAX_REMEMBERED);
  readonly #callers = new Recent<string, Caller>(MAX_REMEMBERED);
  /** By host and then by id, since a redirect may change the scheme or the path. */
  readonly #sessions = new Recent<string, Recent<string, Conversation>>(MAX_HOSTS);
  readonly #sseEndpoints = new Recent<string, Conversation>(MAX_REMEMBERED);
  #exchanges = 0;

  constructor(
    readonly source: CaptureHeader["source"],
    private readonly emit: Emit,
  ) {
    this.logins = new Logins(emit, source === "record");
  }

  /** Whether the capture holds each piece of a stream at the time when it passed. */
  get live(): boolean {
    return this.source !== "har" && this.source !== "text";
  }

  /** Numbers an exchange: an HTTP request that is MCP, or a line from a stdio client. */
  nextNumber(): number {
    return ++this.#exchanges;
  }

  peer(name: string): ServerState {
    return this.#peers.obtain(
      name,
      () => new ServerState(name.split("/", 3)[2] ?? name, this.emit, this.source !== "check"),
    );
  }

  knows(url: string): boolean {
    return this.#peers.get(url) !== undefined || this.#sseEndpoints.get(url) !== undefined;
  }

  read(frame: FrameOf<"request">): Arrival {
    const body = frame.text ?? toBuffer(frame)?.toString();
    const sent = body ? readPayload(body) : undefined;
    const messages = sent?.kind === "messages" ? sent.messages : [];
    return { frame, body, sent, messages, mcp: this.#isMcp(frame, messages) };
  }

  #isMcp({ method, url, headers }: FrameOf<"request">, messages: Message[]): Arrival["mcp"] {
    if (method === "OPTIONS" || method === "HEAD") return false;
    if (messages.some(isMcpMessage) || (messages.length > 0 && this.live)) return true;
    if (isDiscovery(url)) return false;
    // Some clients send the version header on the GET that opens HTTP+SSE, too.
    const mayOpenSse = method === "GET" && !this.knows(url) && !header(headers, HEADER.session);
    if (hasMcpHeader(headers)) return mayOpenSse ? "maybe" : true;
    const accepted = acceptedTypes(headers);
    if (method === "GET") return !accepted.includes("text/html") && "maybe";
    const acceptsBoth = accepted.includes(MEDIA.json) && accepted.includes(MEDIA.sse);
    if (messages.length > 0 && looksLikeSseEndpoint(url)) return true;
    return (
      this.knows(url) || (acceptsBoth && messages.some(({ value }) => value.method === "ping"))
    );
  }

  place(arrival: Arrival): Conversation {
    const { url, headers } = arrival.frame;
    const [first] = arrival.messages;
    const sessionId = header(headers, HEADER.session);
    const version = header(headers, HEADER.version);
    const onSse = this.#sseEndpoints.get(url);
    if (onSse) return onSse;
    if (sessionId === undefined && looksLikeSseEndpoint(url)) return this.sseSession(url, url);

    const peer = this.peer(url);
    const claimed = claimedVersion(first);
    const known = sessionId === undefined ? undefined : this.#sessionsOf(peer).get(sessionId);
    const handshake = arrival.messages.some(isInitialize);
    const modern = known
      ? revisionIn("modern", claimed)
      : claimed !== undefined || revisionIn("modern", version);
    if (modern && !(handshake && claimed === undefined)) return this.#modern(peer, arrival);

    const legacy = (sawStart: boolean) =>
      new Conversation(peer, { transport: "http", era: "legacy", sawStart });
    if (handshake) {
      const begun = legacy(true);
      const caller = this.#caller(arrival);
      if (caller.latest?.session.negotiatedAt === undefined) caller.latest = begun;
      return begun;
    }
    if (sessionId !== undefined) return this.name(known ?? legacy(false), sessionId);

    const caller = this.#caller(arrival);
    const found = caller.byRevision.get(revisionIn("legacy", version)) ?? caller.latest;
    if (found) return found;
    const mayBeModern = peer.modern && this.source !== "check" && !revisionIn("legacy", version);
    if (caller.modern && mayBeModern) return caller.modern;
    caller.latest = legacy(false);
    caller.latest.session.ambiguous = true;
    return caller.latest;
  }

  /** Files a conversation under its session id. */
  name(conversation: Conversation, sessionId: string): Conversation {
    conversation.session.sessionId ??= sessionId;
    return this.#sessionsOf(conversation.peer).set(sessionId, conversation);
  }

  /** A handshake has succeeded: the client's requests without a session id now belong to it. */
  established(conversation: Conversation, arrival: Arrival): void {
    const { session } = conversation;
    const caller = this.#caller(arrival);
    const earlier = caller.latest === conversation ? undefined : caller.latest?.session;
    if (earlier && session.sessionId === undefined) {
      session.ambiguous = earlier.ambiguous = true;
      const same =
        JSON.stringify(earlier.client.capabilities) === JSON.stringify(session.client.capabilities);
      if (!same) session.client = { info: session.client.info };
    }
    caller.latest = conversation;
    const { revision } = session;
    // A request without the version header belongs to a revision that has none.
    caller.byRevision.set(
      revision && has(revision, "versionHeader") ? revision : undefined,
      conversation,
    );
  }

  /** The HTTP+SSE session whose messages are posted to `endpoint`. */
  sseSession(streamUrl: string, endpoint: string, fresh = false): Conversation {
    const known = this.#sseEndpoints.get(endpoint);
    if (known && !(fresh && this.live)) return known;
    const start = { transport: "sse", era: "legacy", sawStart: fresh } as const;
    return this.#sseEndpoints.set(endpoint, new Conversation(this.peer(streamUrl), start));
  }

  end(): void {
    for (const finish of this.atEnd) finish();
    for (const peer of this.#peers.values()) peer.release();
  }

  #sessionsOf({ host }: ServerState): Recent<string, Conversation> {
    return this.#sessions.obtain(host, () => new Recent(MAX_REMEMBERED));
  }

  #caller({ frame }: Arrival, name = ""): Caller {
    // Our own runs vary the client's name on purpose.
    const who = this.source === "check" ? "" : `${header(frame.headers, "user-agent")} ${name}`;
    return this.#callers.obtain(`${frame.url} ${who}`, () => ({ byRevision: new Map() }));
  }

  #modern(peer: ServerState, arrival: Arrival): Conversation {
    const name = stringAt(arrival.messages[0]?.value, "params", "_meta", META.clientInfo, "name");
    const named = this.#caller(arrival, name);
    named.modern ??= new Conversation(peer, {
      transport: "http",
      era: "modern",
      sawStart: true,
      ambiguous: true,
    });
    return (this.#caller(arrival).modern = named.modern);
  }
}
