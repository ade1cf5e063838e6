/** Works out what each of one side's responses is a response to. */
import type { MessageEvent, Side, TranscriptEvent } from "../../capture/events.ts";
import type { Exchange } from "../../capture/exchange.ts";
import { Recent } from "../../capture/recent.ts";
import type { Tally, RuleHandlers } from "../../engine/rule.ts";
import { ERROR } from "../../spec/names.ts";
import { has } from "../../spec/revisions.ts";
import type { Json } from "../../wire/json.ts";
import { idKey, isResponse, type Request, type Response } from "../../wire/jsonrpc.ts";
import {
  isGetStream,
  isHttpError,
  keyIn,
  REMEMBERED,
  seenWhole,
  sentBy,
  statusOf,
} from "../common/events.ts";
import { scopeOf, SeenIds } from "../common/seen-ids.ts";
import { envelopeFlaw } from "./envelope.ts";

export type PairingState = { event: MessageEvent; response: Response } & (
  | { kind: "paired" }
  /** It answers the request that was sent in `asked`, under another id or none. */
  | { kind: "wrong-id"; request: Request; asked: Pick<TranscriptEvent, "exchange"> }
  | { kind: "invented" }
  | { kind: "repeated" }
  | { kind: "to-notification"; notification: MessageEvent }
);

/** One connection on which responses find their requests by id alone. */
interface Line {
  waiting: Map<string, MessageEvent & { message: Request }>;
  notification?: MessageEvent;
  /** The end of what the asker has sent that was no sound message. */
  unreadable: string;
  /** The notification came after all of that. */
  notifiedSince?: boolean;
  /** Responses without an id, and the requests that each may belong to. */
  nameless: { event: MessageEvent; response: Response; candidates: string[] }[];
}

const KEPT_UNREADABLE = 65_536;
const MAX_WAITING = 1000;

const lacksId = ({ id }: Response) => id === undefined || id === null;
const codeIn = (response: Response) => (response.kind === "error" ? response.code : undefined);
const sameDigits = (a?: Json, b?: Json) =>
  idKey(a).replaceAll('"', "") === idKey(b).replaceAll('"', "");

/** Over HTTP+SSE too, a refusal comes in the answer to the POST and not on the stream. */
const inHttpAnswer = ({ session, exchange }: MessageEvent) =>
  session.transport === "http" || isHttpError(exchange);

function blamesTheRequest(response: Response): boolean {
  return (
    response.kind === "error" &&
    (response.code === ERROR.parse || response.code === ERROR.invalidRequest)
  );
}

class Pairer {
  readonly #lines = new Recent<number, Line>(REMEMBERED);
  readonly #asked = new SeenIds();
  readonly #postedIn = new Recent<string, Exchange>(REMEMBERED / 10);

  constructor(
    private readonly tally: Tally,
    private readonly found: (pairing: PairingState) => void,
  ) {}

  unreadable(event: TranscriptEvent, text: string): void {
    const line = this.#lineOf(event);
    line.unreadable = `${line.unreadable}\n${text}`.slice(-KEPT_UNREADABLE);
    line.notifiedSince = false;
  }

  asked(event: MessageEvent): void {
    const { message } = event;
    const line = this.#lineOf(event);
    if (
      envelopeFlaw(message) ||
      (event.batch && !(event.revision && has(event.revision, "batches")))
    ) {
      this.unreadable(event, event.text);
    }
    if (message.kind === "notification") {
      line.notification = event;
      line.notifiedSince = !envelopeFlaw(message) && !event.batch;
    }
    if (message.kind !== "request") return;
    this.#asked.add(event, message.id);
    // Over Streamable HTTP the POST pairs a request with the server's response.
    const byPost = event.from === "client" && event.session.transport === "http";
    if (!byPost && line.waiting.size < MAX_WAITING)
      line.waiting.set(idKey(message.id), { ...event, message });
  }

  answered(event: MessageEvent, response: Response): void {
    const { answers: request } = event;
    if (this.#resends(event, response)) return;
    if (request && idKey(request.id) === idKey(response.id)) {
      this.#settle(this.#lineOf(event), idKey(request.id));
      this.found({ kind: "paired", event, response });
    } else if (event.from === "server" && inHttpAnswer(event)) {
      if (request) this.#lineOf(event).waiting.delete(idKey(request.id));
      this.#inPost(event, response);
    } else if (seenWhole(event, this.tally) && !event.session.ambiguous) {
      this.#onLine(event, response);
    }
  }

  /** A nameless response whose candidates were never answered was the answer to one of them. */
  finish(): void {
    for (const { nameless, waiting } of this.#lines.values()) {
      for (const { event, response, candidates } of nameless) {
        const asked = waiting.get(candidates.at(-1) ?? "");
        if (!asked || blamesTheRequest(response)) continue;
        this.found({ kind: "wrong-id", event, response, request: asked.message, asked });
      }
    }
  }

  /** A response whose POST was redirected, refused or lost may be sent again. */
  #resends(event: MessageEvent, { id }: Response): boolean {
    if (event.from !== "client" || event.exchange.transport !== "http") return false;
    const key = keyIn(event, id);
    const earlier = this.#postedIn.get(key);
    this.#postedIn.set(key, event.exchange);
    if (event.answers || earlier?.transport !== "http") return false;
    return (statusOf(earlier) ?? 0) >= 300 || (!earlier.response && earlier.ending !== undefined);
  }

  #lineOf(event: TranscriptEvent): Line {
    return this.#lines.obtain(scopeOf(event), () => ({
      waiting: new Map(),
      unreadable: "",
      nameless: [],
    }));
  }

  #inPost(event: MessageEvent, response: Response): void {
    const { answers: request, exchange } = event;
    if (isGetStream(event) || exchange.transport !== "http") return;
    if (lacksId(response) && response.kind === "error") {
      const sound = request && !envelopeFlaw(request) && !blamesTheRequest(response);
      // A refusal at the HTTP level may come before the body is read.
      if (!sound || isHttpError(exchange)) return;
    }
    if (request) return this.found({ kind: "wrong-id", event, response, request, asked: event });
    const { method, body } = exchange.request;
    if (lacksId(response) || (method === "POST" && body === undefined)) return;
    if (event.during && idKey(event.during.id) === idKey(response.id)) {
      this.found({ kind: "repeated", event, response });
    } else if (!body?.includes(idKey(response.id)))
      this.found({ kind: "invented", event, response });
  }

  #onLine(event: MessageEvent, response: Response): void {
    const line = this.#lineOf(event);
    if (lacksId(response)) {
      const aboutMethod = line.notifiedSince && codeIn(response) === ERROR.methodNotFound;
      if ((line.unreadable !== "" && !aboutMethod) || line.nameless.length >= MAX_WAITING) return;
      line.nameless.push({ event, response, candidates: [...line.waiting.keys()] });
      return this.#settle(line, "");
    }
    if (line.unreadable.includes(idKey(response.id))) return;
    const waiting = [...line.waiting.values()];
    const known = this.#asked.has(event, response.id);
    const asked =
      waiting.find(({ message }) => sameDigits(message.id, response.id)) ??
      (!known && waiting.length === 1 ? waiting[0] : undefined);
    if (!asked) return this.found({ kind: known ? "repeated" : "invented", event, response });
    this.#settle(line, idKey(asked.message.id));
    this.found({ kind: "wrong-id", event, response, request: asked.message, asked });
  }

  /** Once each request that it might answer has an answer of its own, it answered a notification. */
  #settle(line: Line, key: string): void {
    line.waiting.delete(key);
    if (line.nameless.length === 0) return;
    line.nameless = line.nameless.filter((held) => {
      const { event, response } = held;
      held.candidates = held.candidates.filter((candidate) => candidate !== key);
      if (held.candidates.length > 0) return true;
      const { notification } = line;
      // A line that is cut off is known as unreadable only once the next line has come.
      if (notification && codeIn(response) !== ERROR.parse) {
        this.found({ kind: "to-notification", event, response, notification });
      }
      return false;
    });
  }
}

/** Calls `found` for each response of that side that the capture can place. */
export function watchPairings(
  side: Side,
  tally: Tally,
  found: (pairing: PairingState) => void,
): RuleHandlers {
  const pairer = new Pairer(tally, found);
  return {
    line(event) {
      const { from, line } = event;
      if (from !== side && line.kind !== "message") pairer.unreadable(event, line.text);
    },
    request(event) {
      if (side === "client" || event.session.transport !== "sse") return;
      const { method, body = "" } = event.exchange.request;
      if (method === "POST" && event.sent?.kind !== "messages") pairer.unreadable(event, body);
    },
    message(event) {
      if (event.from !== side) pairer.asked(event);
      else if (isResponse(event.message) && sentBy(side, event))
        pairer.answered(event, event.message);
    },
    finish: () => pairer.finish(),
  };
}
