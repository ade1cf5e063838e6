/** The HTTP+SSE transport of 2024-11-05: one stream down, and POSTs up. */
import { formatSse } from "../../../wire/sse.ts";
import { readPayload } from "../../../wire/jsonrpc.ts";
import { ERROR } from "../../../spec/names.ts";
import type { HttpAnswer, IncomingRequest, ReplyRoute } from "../layer.ts";
import type { Server } from "../server.ts";
import { ServerSession } from "../session.ts";
import { emptyAnswer, notAllowed, openStream, refusal, unsupportedBody } from "./answers.ts";

export class SseEndpoints {
  readonly #routes = new Map<string, ReplyRoute>();

  constructor(
    private readonly server: Server,
    private readonly postPath: string,
  ) {}

  stream(request: IncomingRequest): HttpAnswer {
    if (request.method !== "GET") return notAllowed("GET");
    const stream = openStream(request);
    const session = new ServerSession();
    const deliver = (data: string) => stream.write(formatSse({ event: "message", data }));
    session.route = { transport: "sse", session, deliver };
    this.#routes.set(session.id, session.route);
    this.server.adopt(session);
    request.signal.addEventListener("abort", () => session.end());
    session.ended.addEventListener("abort", () => {
      this.#routes.delete(session.id);
      stream.end();
    });
    stream.write(formatSse({ event: "endpoint", data: `${this.postPath}?session=${session.id}` }));
    return stream.answer;
  }

  post(request: IncomingRequest): HttpAnswer {
    if (request.method !== "POST") return notAllowed("POST");
    const route = this.#routes.get(request.url.searchParams.get("session") ?? "");
    if (!route) return refusal(request, 404, "No such session. Open the stream again.");
    const unsupported = unsupportedBody(request);
    if (unsupported) return unsupported;
    const { kind } = readPayload(request.body);
    if (kind === "other-json") return refusal(request, 400, "Not a message.");
    if (kind !== "messages") return refusal(request, 400, "Not JSON.", ERROR.parse);
    void this.server
      .receive(request.body, { ...route, http: request })
      .then(({ texts }) => texts.forEach((text) => route.deliver(text)));
    return emptyAnswer(202);
  }
}
