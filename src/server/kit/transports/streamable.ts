/** The Streamable HTTP endpoint, in both eras. */
import { HEADER, MEDIA } from "../../../spec/names.ts";
import { LEGACY, type Revision } from "../../../spec/revisions.ts";
import { header } from "../../../wire/headers.ts";
import { stringAt } from "../../../wire/json.ts";
import { messagesIn, readPayload, type Message } from "../../../wire/jsonrpc.ts";
import type { HttpAnswer, IncomingRequest } from "../layer.ts";
import { isModern, newest } from "../modern.ts";
import type { Server } from "../server.ts";
import { ServerSession } from "../session.ts";
import {
  accepts,
  emptyAnswer,
  jsonAnswer,
  notAllowed,
  refusal,
  unsupportedBody,
} from "./answers.ts";
import { SessionStreams, Stream } from "./streams.ts";

const MOST_SESSIONS = 10_000;
/** What a request that has neither a session nor a version header is taken for. */
const ASSUMED: Revision = "2025-03-26";

export class StreamableEndpoint {
  readonly #sessions = new Map<string, SessionStreams>();

  constructor(private readonly server: Server) {}

  async handle(request: IncomingRequest): Promise<HttpAnswer> {
    const { definition } = this.server;
    if (request.method === "POST") return this.#post(request);
    const legacy = newest(definition, LEGACY) && definition.http.sessions;
    const offered = legacy ? [...(definition.http.getStream ? ["GET"] : []), "DELETE"] : [];
    const modern = isModern(definition, undefined, { transport: "http", http: request });
    if (modern || !offered.includes(request.method)) {
      return notAllowed(["POST", ...(modern ? [] : offered)].join(", "));
    }
    const found = this.#find(request);
    if (!(found instanceof SessionStreams)) return found;
    if (request.method === "DELETE") {
      found.session.end();
      return emptyAnswer(204);
    }
    if (!accepts(request, MEDIA.sse)) return refusal(request, 406, `Accept ${MEDIA.sse}.`);
    return found.get(request, header(request.headers, HEADER.lastEventId));
  }

  async #post(request: IncomingRequest): Promise<HttpAnswer> {
    const unsupported = unsupportedBody(request);
    if (unsupported) return unsupported;
    if (!accepts(request, MEDIA.json) && !accepts(request, MEDIA.sse)) {
      return refusal(request, 406, `Accept ${MEDIA.json} and ${MEDIA.sse}.`);
    }
    const payload = readPayload(request.body);
    if (payload.kind === "syntax" || payload.kind === "too-deep") return answer(request, []);
    const messages = payload.kind === "messages" ? payload.messages : [];
    const [first] = messages;
    if (isModern(this.server.definition, first, { transport: "http", http: request })) {
      if (first?.kind !== "result" && first?.kind !== "error") return answer(request, messages);
      return refusal(request, 400, "This revision has no responses from the client.");
    }
    if (stringAt(first?.value, "method") === "initialize") return this.#initialize(request);
    const found = this.#find(request);
    return found instanceof SessionStreams ? answer(request, messages, found) : found;
  }

  async #initialize(request: IncomingRequest): Promise<HttpAnswer> {
    const { sessions } = this.server.definition.http;
    const stale = header(request.headers, HEADER.session);
    if (sessions && stale !== undefined && !this.#sessions.has(stale)) return ended(request);
    const streams = new SessionStreams(new ServerSession());
    const { session } = streams;
    const reply = await answer(request, messagesIn(request.body), streams);
    if (!sessions || !session.revision) return reply;
    session.route = { transport: "http", session, deliver: (text) => streams.push(text) };
    this.server.adopt(session);
    this.#sessions.set(session.id, streams);
    session.ended.addEventListener("abort", () => this.#sessions.delete(session.id));
    if (this.#sessions.size > MOST_SESSIONS) [...this.#sessions.values()][0]?.session.end();
    return { ...reply, headers: [...reply.headers, [HEADER.session, session.id]] };
  }

  /** The session of a legacy request, or its refusal. */
  #find(request: IncomingRequest): SessionStreams | HttpAnswer {
    const { definition } = this.server;
    const stated = header(request.headers, HEADER.version);
    const known = LEGACY.filter((revision) => revision === stated);
    if (stated !== undefined && !newest(definition, known)) {
      const supported = LEGACY.filter((revision) => definition.revisions.includes(revision));
      return refusal(request, 400, `Unsupported version. Supported: ${supported.join(", ")}.`);
    }
    if (!definition.http.sessions) {
      const session = new ServerSession();
      session.revision = known[0] ?? newest(definition, [ASSUMED]) ?? newest(definition, LEGACY);
      session.initialized = true;
      return new SessionStreams(session);
    }
    const id = header(request.headers, HEADER.session);
    if (id === undefined) return refusal(request, 400, `The ${HEADER.session} header is missing.`);
    return this.#sessions.get(id) ?? ended(request);
  }
}

function ended(request: IncomingRequest): HttpAnswer {
  return refusal(request, 404, "No such session. Send initialize to start another.");
}

/** Answers a POST with JSON, or with a stream as soon as something must precede the response. */
function answer(
  request: IncomingRequest,
  messages: Message[],
  streams?: SessionStreams,
): Promise<HttpAnswer> {
  const { server } = request;
  const { answers } = server.definition.http;
  const requests = messages.filter((message) => message.kind === "request");
  const listening = requests[0]?.method === "subscriptions/listen";
  const mustStream = !accepts(request, MEDIA.json) || answers === "sse";
  const mayStream = accepts(request, MEDIA.sse) && (answers !== "json" || listening);

  return new Promise((resolve, reject) => {
    let stream: Stream | undefined;
    let over = false;
    const streaming = (): Stream => {
      if (stream) return stream;
      const opened = streams?.open(request);
      stream = opened?.stream ?? new Stream();
      resolve(opened?.answer ?? stream.connect(request));
      return stream;
    };
    const deliver = (text: string) => {
      if (mayStream && !over) streaming().send(text);
      else streams?.push(text);
    };
    const route = { transport: "http", session: streams?.session, http: request, deliver } as const;
    server.receive(request.body, route).then(({ texts, status }) => {
      over = true;
      const [only] = texts;
      const plain = status !== 200 || requests.length === 0 || !(mustStream && mayStream);
      if (!stream && only === undefined && requests.length === 0) return resolve(emptyAnswer(202));
      if (!stream && only !== undefined && texts.length === 1 && plain) {
        return resolve(jsonAnswer(status, only, status === 429 ? [["Retry-After", "1"]] : []));
      }
      for (const text of texts) streaming().send(text);
      streaming().end();
    }, reject);
  });
}
