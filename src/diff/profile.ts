/** What a capture is compared by. */
import type { EventOf, TranscriptEvent } from "../capture/events.ts";
import type { Capture } from "../capture/open.ts";
import { Transcript } from "../capture/transcript.ts";
import { OfferCollector } from "../engine/judge/offers.ts";
import type { Offers } from "../results/offers.ts";
import { HEADER, META } from "../spec/names.ts";
import { header, sameName, type Header } from "../wire/headers.ts";
import { stringAt, type JsonObject } from "../wire/json.ts";
import { isResponse, type Notification, type Request } from "../wire/jsonrpc.ts";
import { bodyFacts, headerFacts, type Facts } from "./facts.ts";

/** All that was sent under one name, such as `tools/call search` or `answer to tools/list`. */
export interface Kind {
  count: number;
  /** The first few, in order. */
  samples: Facts[];
}

export interface Profile {
  first: Facts;
  session: Facts;
  /** In order of first appearance. */
  kinds: Map<string, Kind>;
  offers?: Offers;
}

const SAMPLES = 20;
const MOST_KINDS = 2000;

/** The capture has to be redacted already. */
export async function profileOf({ header: described, frames }: Capture): Promise<Profile> {
  const profile: Profile = { first: new Map(), session: new Map(), kinds: new Map() };
  const note = (name: string, facts: () => Facts) => {
    const kind = profile.kinds.get(name) ?? { count: 0, samples: [] };
    if (profile.kinds.size < MOST_KINDS) profile.kinds.set(name, kind);
    if (kind.count++ < SAMPLES) kind.samples.push(facts());
  };
  const offered = new OfferCollector(described.source);
  const transcript = new Transcript(described, (event) => {
    offered.saw(event);
    if (event.type === "message") {
      note(nameOf(event), () => messageFacts(event));
      noteSession(profile.session, event);
      if (profile.first.size === 0 && event.from === "client" && !isResponse(event.message)) {
        profile.first = firstFacts(event, event.message, described.blind.includes("header-case"));
      }
    } else noteTransport(event, note);
  });
  for await (const batch of frames) for (const frame of batch) transcript.push(frame);
  transcript.end();
  return { ...profile, offers: offered.offers };
}

function titleOf({ method, params }: Request | Notification): string {
  const subject = stringAt(params, "name") ?? stringAt(params, "uri");
  return subject === undefined ? method : `${method} ${subject}`;
}

function nameOf({ message, answers, from }: EventOf<"message">): string {
  if (!isResponse(message))
    return titleOf(message) + (from === "server" ? " (from the server)" : "");
  return answers ? `answer to ${titleOf(answers)}` : `unpaired answer from the ${from}`;
}

function responseFacts({ exchange }: TranscriptEvent): Facts {
  const response = exchange.transport === "http" ? exchange.response : undefined;
  return new Map(
    response && [["status", String(response.status)], ...headerFacts(response.headers)],
  );
}

function messageFacts(event: EventOf<"message">): Facts {
  const { exchange, message, from } = event;
  const sent = exchange.transport === "http" && from === "client" ? exchange.request.headers : [];
  const answer = from === "server" && isResponse(message) ? responseFacts(event) : [];
  return new Map([...headerFacts(sent), ...answer, ...bodyFacts(message.value)]);
}

/** The steps that no message stands for: a GET, a DELETE, a bare status, a stray line. */
function noteTransport(
  event: TranscriptEvent,
  note: (name: string, facts: () => Facts) => void,
): void {
  if (event.type === "line" && event.line.messages.length === 0) {
    note(`other line from the ${event.from}`, () => bodyFacts(event.line.text));
  }
  if (event.type !== "request" && event.type !== "end") return;
  const { request, response } = event.exchange;
  const [message] = event.sent?.kind === "messages" ? event.sent.messages : [];
  if (event.type === "request") {
    if (!message) note(request.method, () => headerFacts(request.headers));
    return;
  }
  const answered =
    message?.kind === "request"
      ? event.unanswered.length === 0
      : event.received?.kind === "messages";
  if (!response || (answered && message) || (message && isResponse(message))) return;
  note(`answer to ${message ? titleOf(message) : request.method}`, () => responseFacts(event));
}

function noteSession(facts: Facts, { session, revision, assumed }: EventOf<"message">): void {
  const named = (info: JsonObject | undefined) =>
    info && [stringAt(info, "name"), stringAt(info, "version")].join(" ").trim();
  const seen = {
    transport: session.transport,
    revision: assumed ? undefined : revision,
    client: named(session.client.info),
    server: named(session.server.info),
  };
  for (const [name, value] of Object.entries(seen)) if (value) facts.set(name, value);
}

function firstFacts(
  { exchange }: EventOf<"message">,
  message: Request | Notification,
  blind: boolean,
): Facts {
  const headers = exchange.transport === "http" ? exchange.request.headers : undefined;
  const revision =
    stringAt(message.params, "protocolVersion") ??
    stringAt(message.params, "_meta", META.version) ??
    header(headers ?? [], HEADER.version);
  const facts: Facts = new Map([
    ["method", message.method],
    ["revision", revision ?? "not stated"],
    ["id", message.kind === "request" ? typeof message.id : "none"],
  ]);
  if (!headers) return facts;
  const mirrored = headers.filter(([name]) => isMirror(name)).map(([name]) => name.toLowerCase());
  facts.set("mirrored headers", mirrored.sort().join(", ") || "none");
  return facts.set("header names", blind ? "not shown" : casingOf(headers));
}

function isMirror(name: string): boolean {
  const fixed = [HEADER.version, HEADER.method, HEADER.name];
  return (
    fixed.some((other) => sameName(name, other)) ||
    sameName(name.slice(0, HEADER.paramPrefix.length), HEADER.paramPrefix)
  );
}

function casingOf(headers: Header[]): string {
  const lower = headers.filter(([name]) => name === name.toLowerCase()).length;
  if (lower === 0) return "capitalised";
  return lower === headers.length ? "lower case" : "mixed";
}
