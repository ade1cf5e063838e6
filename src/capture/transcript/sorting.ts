/** Followers for HTTP exchanges that are not, or not yet, known to be MCP. */
import { MEDIA } from "../../spec/names.ts";
import { acceptedTypes, mediaType } from "../../wire/headers.ts";
import { messagesIn } from "../../wire/jsonrpc.ts";
import { readSse, type SseEvent } from "../../wire/sse.ts";
import { toBuffer } from "../bytes.ts";
import type { HttpExchange } from "../exchange.ts";
import type { Frame, FrameOf } from "../frames.ts";
import type { Follower } from "./follower.ts";
import { Body } from "./body.ts";
import type { Logins, PlacedStep } from "./logins.ts";
import type { Arrival, Directory } from "./directory.ts";
import { HttpStep } from "./http-step.ts";
import { hasMcpHeader, isDiscovery, isMcpMessage, looksLikeMcpPath } from "./recognise.ts";

export type Others = Map<string, number>;

const KINDS: [RegExp, string][] = [
  [/html/, "HTML"],
  [/^image\//, "image"],
  [/script/, "script"],
  [/css/, "style sheet"],
  [/font/, "font"],
  [/json/, "JSON"],
  [/event-stream/, "event stream"],
];

/** Counts an exchange that is not MCP, by what its answer holds. */
export class Bystander implements Follower {
  #kind: string | undefined;

  constructor(
    { method, url }: FrameOf<"request">,
    private readonly others: Others,
  ) {
    if (method === "OPTIONS") this.#kind = "CORS preflight";
    else if (isDiscovery(url) && /oauth|openid/.test(url)) this.#kind = "OAuth";
  }

  push(frame: Frame): void {
    if (frame.kind === "response") {
      const type = mediaType(frame.headers) ?? "";
      this.#kind ??= KINDS.find(([pattern]) => pattern.test(type))?.[1];
    } else if (frame.kind === "end") this.abandon();
  }

  abandon(): void {
    const kind = this.#kind ?? "other";
    this.others.set(kind, (this.others.get(kind) ?? 0) + 1);
  }
}

/** Gathers one OAuth exchange of a login. */
export class LoginStep implements Follower {
  readonly #exchange: HttpExchange;
  readonly #body = new Body();
  #lastAt = 0;

  constructor(
    private readonly placed: PlacedStep,
    private readonly arrival: Arrival,
    private readonly logins: Logins,
    others: Others,
  ) {
    const { at, method, url, headers } = arrival.frame;
    this.#exchange = {
      at,
      transport: "http",
      request: { method, url, headers, body: arrival.body },
    };
    others.set("OAuth", (others.get("OAuth") ?? 0) + 1);
  }

  push(frame: Frame): void {
    this.#lastAt = frame.at;
    if (frame.kind === "response")
      this.#exchange.response = { status: frame.status, headers: frame.headers };
    else if (frame.kind === "data") this.#body.keep(frame);
    else if (frame.kind === "end") {
      this.#exchange.ending = frame.how;
      this.abandon();
    }
  }

  abandon(): void {
    const { response } = this.#exchange;
    const { step } = this.placed;
    // The pages of a login hold the user's own data, and no rule reads them.
    const isPage = step === "authorization" && response?.status === 200;
    if (response && !isPage && step !== "callback" && !this.#body.gap) {
      response.body = this.#body.text;
    }
    this.logins.add(this.placed, this.#exchange, this.arrival.frame.channel, this.#lastAt);
  }
}

const MAX_UNDECIDED_CHARS = 65_536;

/** A GET with no MCP header. Its first event tells HTTP+SSE from Streamable HTTP from neither. */
export class UndecidedStream implements Follower {
  readonly #frames: Frame[] = [];
  #text = "";
  #decided: Follower | undefined;

  constructor(
    private readonly directory: Directory,
    private readonly arrival: Arrival,
    private readonly others: Others,
  ) {}

  push(frame: Frame): void {
    if (this.#decided) return this.#decided.push(frame);
    this.#frames.push(frame);
    if (frame.kind === "data") {
      this.#text += frame.text ?? toBuffer(frame)?.toString() ?? "";
      const start = this.#text.slice(0, MAX_UNDECIDED_CHARS);
      const first = readSse(start).find((item) => item.kind === "event");
      if (first || start.length === MAX_UNDECIDED_CHARS) this.#decide(first);
    } else if (
      frame.kind === "response" ? mediaType(frame.headers) !== MEDIA.sse : frame.kind === "end"
    ) {
      this.#decide();
    }
  }

  abandon(): void {
    (this.#decided ?? this.#decide()).abandon();
  }

  #decide(first?: SseEvent): Follower {
    const follower = (this.#decided = this.#followerFor(first));
    for (const frame of this.#frames.splice(0)) follower.push(frame);
    return follower;
  }

  #followerFor(first: SseEvent | undefined): Follower {
    const { directory, arrival } = this;
    const { url } = arrival.frame;
    if (first?.event === "endpoint" && URL.canParse(first.data.trim(), url)) {
      const endpoint = new URL(first.data.trim(), url).href;
      return new HttpStep(directory.sseSession(url, endpoint, true), arrival, directory);
    }
    // A client that is set to HTTP+SSE may never get further than this request.
    const opensStream =
      acceptedTypes(arrival.frame.headers).includes(MEDIA.sse) &&
      (directory.live || looksLikeMcpPath(url));
    const isMcp = opensStream || directory.knows(url) || hasMcpHeader(arrival.frame.headers);
    return isMcp || messagesIn(first?.data ?? "").some(isMcpMessage)
      ? new HttpStep(directory.place(arrival), arrival, directory)
      : new Bystander(arrival.frame, this.others);
  }
}
