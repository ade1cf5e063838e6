/** Reads a capture as the list of what the server answered to each message of the client's. */
import { isUtf8 } from "node:buffer";
import { toBuffer, type Bytes } from "../../capture/bytes.ts";
import type { Ending, Frame, FrameOf } from "../../capture/frames.ts";
import { Pairing } from "../../capture/pairing.ts";
import { Transcript } from "../../capture/transcript.ts";
import { MEDIA } from "../../spec/names.ts";
import type { Revision, Transport } from "../../spec/revisions.ts";
import { mediaType } from "../../wire/headers.ts";
import { stringAt } from "../../wire/json.ts";
import { isResponse, messagesIn, type Message } from "../../wire/jsonrpc.ts";
import { readSse } from "../../wire/sse.ts";
import type { RequestKey } from "./playback.ts";

/** A body, an event with its framing, or a line with its newline. */
export interface AnswerPiece {
  text: string;
  at: number;
  /** The message in it, as text and as read. */
  data: string;
  message?: Message;
  /** It arrived in more than one read. */
  split: boolean;
  latin1: boolean;
}

export interface RecordedAnswer extends RequestKey {
  request?: Message;
  at: number;
  channel: number;
  revision?: Revision;
  head?: FrameOf<"response">;
  form: "body" | "events" | "lines";
  /** Its pieces came on the GET stream of HTTP+SSE. */
  onStream?: boolean;
  pieces: AnswerPiece[];
  /** The piece that responds to the request. */
  response?: AnswerPiece;
  end?: { at: number; how: Ending | { exit: number } };
}

export interface RecordedSession {
  transport: Transport;
  /** The path and query that the client asked for first. */
  path: string;
  answers: RecordedAnswer[];
}

export function keyOf(message: Message | undefined, verb = "POST"): RequestKey {
  if (verb !== "POST") return { method: verb };
  if (!message || isResponse(message)) return { method: "reply" };
  const { method, params } = message;
  const subject = stringAt(params, "name") ?? stringAt(params, "uri") ?? stringAt(params, "cursor");
  return { method, subject };
}

export const labelOf = ({ method, subject }: RequestKey) =>
  subject === undefined ? method : `${method} ${subject}`;

const ENDS = { events: /(?:\r\n|\r(?!\n)|\n){2}/g, lines: /\n/g, body: /(?!)/g };

/** Cuts one stream of bytes into pieces. */
class Cutter {
  /** One character a byte. */
  #rest = "";
  #reads = 0;
  #at = 0;

  constructor(
    private readonly form: RecordedAnswer["form"],
    private readonly emit: (piece: AnswerPiece) => void,
  ) {}

  push(frame: Bytes & { at: number }): void {
    const end = new RegExp(ENDS[this.form]);
    end.lastIndex = Math.max(0, this.#rest.length - 3);
    this.#rest += toBuffer(frame)?.toString("latin1") ?? "";
    this.#reads++;
    this.#at = frame.at;
    let from = 0;
    while (this.form !== "body" && end.test(this.#rest)) {
      this.#give(this.#rest.slice(from, (from = end.lastIndex)));
      this.#reads = from < this.#rest.length ? 1 : 0;
    }
    this.#rest = this.#rest.slice(from);
  }

  end(): void {
    if (this.#rest) this.#give(this.#rest);
    this.#rest = "";
  }

  #give(raw: string): void {
    const bytes = Buffer.from(raw, "latin1");
    const latin1 = !isUtf8(bytes);
    const text = latin1 ? raw : bytes.toString();
    const event =
      this.form === "events" && readSse(`${text}\n\n`).find((it) => it.kind === "event");
    const data = event === false ? text : (event?.data ?? "");
    const [message] = messagesIn(data);
    this.emit({ text, at: this.#at, data, message, split: this.#reads > 1, latin1 });
  }
}

/** The MCP channels of a capture, each with the last revision that governed it. */
function survey(frames: readonly Frame[]) {
  const revisions = new Map<number, Revision | undefined>();
  let transport: Transport | undefined;
  const transcript = new Transcript({ source: "record" }, (event) => {
    if (event.type === "login") return;
    revisions.set(event.channel, event.revision ?? revisions.get(event.channel));
    if (transport !== "sse") transport = event.session.transport;
  });
  for (const frame of frames) transcript.push(frame);
  transcript.end();
  return { revisions, transport: transport ?? "http" };
}

export function sessionIn(frames: readonly Frame[]): RecordedSession {
  const { revisions, transport } = survey(frames);
  const answers: RecordedAnswer[] = [];
  const byChannel = new Map<number, RecordedAnswer>();
  const cutters = new Map<string, Cutter>();
  const closedByClient = new Set<number>();
  let path: string | undefined;
  // On stdio and HTTP+SSE all answers share one stream, and only their ids tell them apart.
  const pairings = new Map<number, Pairing<RecordedAnswer>>();
  const pairingOf = (channel: number) => {
    const key = transport === "stdio" ? channel : 0;
    if (!pairings.has(key)) pairings.set(key, new Pairing(true));
    return pairings.get(key) as Pairing<RecordedAnswer>;
  };

  const ask = (at: number, channel: number, text: string, verb?: string) => {
    const messages = messagesIn(text);
    const [request] = messages;
    const form = transport === "stdio" ? "lines" : "body";
    const revision = revisions.get(channel);
    const answer: RecordedAnswer = {
      ...keyOf(request, verb),
      request,
      at,
      channel,
      revision,
      form,
      pieces: [],
    };
    answers.push(answer);
    byChannel.set(channel, answer);
    if (transport !== "http" && request) pairingOf(channel).sent(answer, messages);
  };
  const share = (channel: number, piece: AnswerPiece, fallback: RecordedAnswer | undefined) => {
    const pairing = pairingOf(channel);
    const response = piece.message && isResponse(piece.message) ? piece.message : undefined;
    const asked = response && (pairing.take(response) ?? pairing.guess(response))?.by;
    if (asked?.request?.kind === "request") pairing.remove(asked.request);
    const answer = asked ?? pairing.waiting().at(-1)?.by ?? fallback;
    if (!answer) return false;
    answer.pieces.push(piece);
    if (asked?.request?.kind === "request") asked.response ??= piece;
    if (transport === "sse" && answer.method !== "GET") answer.onStream = true;
    return true;
  };
  const cutter = (
    key: string,
    form: RecordedAnswer["form"],
    emit: (piece: AnswerPiece) => void,
  ) => {
    if (!cutters.has(key)) cutters.set(key, new Cutter(form, emit));
    return cutters.get(key) as Cutter;
  };
  /** Lines that a process wrote before it was asked anything. They go with its first answer. */
  let unasked: AnswerPiece[] = [];

  for (const frame of frames) {
    const { at, channel } = frame;
    if (!revisions.has(channel)) continue;
    const answer = byChannel.get(channel);
    if (frame.kind === "request") {
      path ??= frame.url.replace(/^[a-z]+:\/\/[^/]*/i, "");
      ask(at, channel, frame.text ?? "", frame.method);
    } else if (frame.kind === "stdin") {
      cutter(`${channel} in`, "lines", ({ text }) => {
        if (text.trim()) ask(at, channel, text);
        byChannel.get(channel)?.pieces.push(...unasked.map((piece) => ({ ...piece, at })));
        unasked = [];
      }).push(frame);
    } else if (frame.kind === "stdout") {
      cutter(`${channel}`, "lines", (piece) => {
        if (!share(channel, piece, byChannel.get(channel))) unasked.push(piece);
      }).push(frame);
    } else if (frame.kind === "eof") closedByClient.add(channel);
    else if (!answer) continue;
    else if (frame.kind === "response") {
      answer.head = frame;
      if (mediaType(frame.headers) === MEDIA.sse) answer.form = "events";
    } else if (frame.kind === "data") {
      cutter(`${channel}`, answer.form, (piece) => {
        if (transport === "sse" && answer.method === "GET") {
          const isEndpoint = /^event: ?endpoint/m.test(piece.text);
          if (!isEndpoint) return void share(channel, piece, answer);
        }
        // The body of an HTTP+SSE POST, such as "Accepted", is not the answer.
        if (transport === "sse" && answer.head?.status === 202) return;
        answer.pieces.push(piece);
        const responds = piece.message && isResponse(piece.message);
        if (responds && answer.request?.kind === "request") answer.response ??= piece;
      }).push(frame);
    } else if (frame.kind === "end") {
      cutters.get(`${channel}`)?.end();
      answer.end = { at, how: frame.how };
    } else if (frame.kind === "exit") {
      cutters.get(`${channel}`)?.end();
      const killed = frame.signal === "SIGTERM" || frame.signal === "SIGKILL";
      if (!closedByClient.has(channel) && !killed)
        answer.end = { at, how: { exit: frame.code ?? 1 } };
    }
  }
  for (const each of cutters.values()) each.end();
  return { transport, path: path || "/mcp", answers: withoutDetours(answers) };
}

/** The playback asks for no login and has one path, so a 401 or a redirect that was overcome goes. */
function withoutDetours(answers: RecordedAnswer[]): RecordedAnswer[] {
  const isDetour = ({ head }: RecordedAnswer) => /^(3\d\d|401|403)$/.test(`${head?.status}`);
  return answers.filter(
    (answer, at) =>
      !isDetour(answer) ||
      !answers
        .slice(at + 1)
        .some((later) => labelOf(later) === labelOf(answer) && !isDetour(later)),
  );
}
