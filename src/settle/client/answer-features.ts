/** The features of whole answers: status, headers, transport, timing, and the pieces in them. */
import { MEDIA } from "../../spec/names.ts";
import { LATEST, type Revision, type Transport } from "../../spec/revisions.ts";
import { METHODS } from "../../spec/shapes/methods.ts";
import { header, isFieldValue, isToken, type Header } from "../../wire/headers.ts";
import { brief, stringAt } from "../../wire/json.ts";
import { messagesIn } from "../../wire/jsonrpc.ts";
import { grouped, isKept, type Feature, type Reducible, type FeatureAmounts } from "./feature.ts";
import { frameFeatures, framing, messageFeatures, phraseFor } from "./piece-features.ts";
import { plainResult } from "./plain.ts";
import { BLANK, type PlaybackScript, type ServedAnswer, type ServedPart } from "./playback.ts";
import {
  labelOf,
  type AnswerPiece,
  type RecordedAnswer,
  type RecordedSession,
} from "./recorded.ts";

/** A shorter wait is the network's, and is not played. */
const NOTICED_MS = 300;
/** Node writes these itself. */
const CONNECTION_HEADER =
  /^(date|connection|keep-alive|content-length|transfer-encoding|upgrade|trailer)$/i;
const ABSOLUTE = /https?:\/\/[^/\s"?#]+/g;

export interface ReducibleSession extends Reducible<PlaybackScript> {
  /** The answer that each top-level feature stands for. */
  answerOf: Map<Feature, RecordedAnswer>;
  revision: Revision | undefined;
}

interface Setting {
  transport: Transport;
  revision: Revision;
  used: ReadonlySet<string>;
  maxPauseMs: number;
}

export function sessionFeatures(
  { transport, answers }: RecordedSession,
  maxPauseMs: number,
): ReducibleSession {
  const lastResult = answers.findLastIndex(({ response }) => response?.message?.kind === "result");
  const revision = answers[lastResult]?.revision ?? answers.findLast((it) => it.revision)?.revision;
  const usual = revision ?? LATEST.legacy;
  const used = new Set(answers.flatMap(({ subject }) => subject ?? []));
  const answerOf = new Map<Feature, RecordedAnswer>();
  const opened = answers.findIndex(({ response }) => response?.message?.kind === "result");
  const parts = answers.map((answer, at) => {
    const setting = { transport, revision: usual, used, maxPauseMs };
    const whole = answerFeatures(answer, setting);
    // A refusal that the client got past, such as that of an era probe, steers the session.
    const steers = whole.refuses && at < (answer.request?.kind === "request" ? lastResult : opened);
    if (steers) return { features: [], write: () => whole.write(new Map()) };
    const group = grouped(`the answer to ${labelOf(answer)}`, whole);
    for (const feature of group.features) answerOf.set(feature, answer);
    return group;
  });
  const common = [...METHODS.client.keys()].filter((method) =>
    /^(ping|tools\/call|logging\/setLevel|(tools|prompts|resources|resources\/templates)\/list)$/.test(
      method,
    ),
  );
  const otherwise = Object.fromEntries(
    common.map((method) => [method, plainResult(method, usual)]),
  );
  return {
    features: parts.flatMap(({ features }) => features),
    answerOf,
    revision,
    write: (selection) => ({
      transport,
      answers: parts.map((part) => part.write(selection)),
      otherwise,
    }),
  };
}

function answerFeatures(
  answer: RecordedAnswer,
  setting: Setting,
): Reducible<ServedAnswer> & { refuses: boolean } {
  const { method, subject, request, response, head } = answer;
  const asks = request?.kind === "request";
  const status = head?.status ?? 0;
  const recorded = recordedFeatures(answer, setting);
  // A client that fails leaves its other requests unanswered, through no fault of the server's.
  const waitedMs = (answer.end?.at ?? Infinity) - answer.at;
  const abandoned =
    answer.pieces.length === 0 && answer.end?.how === "client-closed" && waitedMs < NOTICED_MS;
  const refuses =
    status >= 300 ||
    (asks ? response?.message?.kind !== "result" : setting.transport !== "stdio" && !head);
  if (!refuses) return { ...recorded, refuses };

  const plain = { method, subject, ...plainAnswer(answer, setting) };
  if (abandoned && status < 300) return { features: [], write: () => plain, refuses };
  const declined = status === 405 && (method === "GET" || method === "DELETE");
  const feature: Feature = {
    phrase: refusalPhrase(answer),
    kind: declined ? "header" : "no-result",
    children: [],
  };
  const unfinished =
    asks && !response && status < 300 && (answer.form !== "body" || answer.onStream);
  if (unfinished && answer.pieces.length > 0) {
    const { then } = recorded.write(new Map());
    return { ...completed(answer, { ...feature, cutShort: true }, then, setting), refuses };
  }
  return {
    features: [feature],
    write: (selection) => (isKept(selection, feature) ? recorded.write(new Map()) : plain),
    refuses,
  };
}

/**
 * A client may fail on what comes before the response, and then the recording ends without one. So a
 * plain response is added, and its absence is one more feature.
 */
function completed(
  answer: RecordedAnswer,
  absence: Feature,
  then: ServedAnswer["then"],
  setting: Setting,
): Reducible<ServedAnswer> {
  const result = plainResult(answer.method, setting.revision);
  const data = JSON.stringify({ jsonrpc: "2.0", id: answer.request?.value.id, result });
  const text = answer.form === "lines" ? `${data}\n` : `event: message\ndata: ${data}\n\n`;
  const at = answer.pieces.at(-1)?.at ?? answer.at;
  const response = { text, data, at, message: messagesIn(data)[0], split: false, latin1: false };
  const pieces = [...answer.pieces, response];
  const whole = recordedFeatures(
    { ...answer, pieces, response, end: { at, how: "complete" } },
    setting,
  );
  return {
    features: [...whole.features, absence],
    write(selection) {
      const written = whole.write(selection);
      return isKept(selection, absence)
        ? { ...written, parts: written.parts.slice(0, -1), then }
        : written;
    },
  };
}

function refusalPhrase({ head, response, pieces, end, form }: RecordedAnswer): string {
  if (head && head.status >= 300) return `the status ${head.status}`;
  const error = response?.message?.kind === "error" ? response.message : undefined;
  if (error) return `the error ${error.code} ${brief(stringAt(error.error, "message"))}`;
  if (typeof end?.how === "object") return "no response, since the server exits";
  const last = pieces.at(-1);
  return last ? `no response, only ${phraseFor(last, form)}` : "no response";
}

function plainAnswer(
  { method, request }: RecordedAnswer,
  { transport, revision }: Setting,
): Omit<ServedAnswer, "method"> {
  const stream: Header[] = [["Content-Type", MEDIA.sse]];
  if (method === "GET") return { headers: stream, via: "chunks", parts: [], then: "stay-open" };
  if (request?.kind !== "request") return { status: method === "DELETE" ? 200 : 202, parts: [] };
  const result = JSON.stringify(plainResult(method, revision));
  const text = `{"jsonrpc":"2.0","id":${BLANK.id},"result":${result}}`;
  if (transport === "stdio") return { parts: [{ text: `${text}\n` }] };
  return transport === "sse"
    ? { status: 202, via: "stream", parts: [{ text: `event: message\ndata: ${text}\n\n` }] }
    : { headers: [["Content-Type", MEDIA.json]], parts: [{ text }] };
}

function delayOf(
  ms: number,
  before: string,
  { maxPauseMs }: Setting,
): Reducible<number | undefined> {
  if (ms < NOTICED_MS) return { features: [], write: () => undefined };
  const full = Math.round(Math.min(ms, maxPauseMs));
  const phrase = `a delay of ${Math.round(ms)} ms before ${before}`;
  const feature: Feature = { phrase, kind: "delay", children: [], amount: { full, unit: "ms" } };
  return {
    features: [feature],
    write: (selection) => (selection.get(feature) ?? full) || undefined,
  };
}

function recordedFeatures(answer: RecordedAnswer, setting: Setting): Reducible<ServedAnswer> {
  const { method, subject, head, response, pieces, end } = answer;
  const form = answer.onStream ? "events" : answer.form;
  const headDelay = delayOf(head ? head.at - answer.at : 0, "its headers", setting);
  const parts = pieces.map((piece, at) => {
    const since = pieces[at - 1]?.at ?? head?.at ?? answer.at;
    // The time that the client took to reply is not the server's delay.
    const gap = pieces[at - 1]?.message?.kind === "request" ? 0 : piece.at - since;
    return partFeatures(
      piece,
      answer,
      form,
      delayOf(gap, piece === response ? "its response" : phraseFor(piece, form), setting),
      setting,
    );
  });

  const endless = end === undefined || end.how === "client-closed" || end.how === "unknown";
  const lingered = (end?.at ?? Infinity) - (pieces.at(-1)?.at ?? 0) >= NOTICED_MS;
  const isEvents = answer.form === "events";
  const open =
    isEvents && response && endless && lingered
      ? framing("a stream that stays open after the response")
      : undefined;
  const stops =
    end?.how === "server-closed" ? "cut" : typeof end?.how === "object" ? end.how : undefined;
  const stop: Feature | undefined = stops && {
    phrase:
      stops === "cut" ? "a connection that the server cuts" : "an exit of the server after it",
    kind: "no-result",
    children: [],
  };
  const chunked =
    head && !isEvents && response && !answer.onStream && !header(head.headers, "content-length")
      ? framing("a chunked body")
      : undefined;
  // A response that came in a stream could have come as JSON, without all else that is in the stream.
  const inStream = [...parts.flatMap(({ framing }) => framing), ...(open ? [open] : [])];
  const streamed =
    isEvents && response
      ? { ...framing("the form of an SSE stream"), children: inStream }
      : undefined;
  const heading = headFeatures(answer);

  const write = (selection: FeatureAmounts): ServedAnswer => {
    const asJson = streamed !== undefined && !isKept(selection, streamed);
    const written = parts.flatMap((part) => part.write(selection, asJson) ?? []);
    const staysOpen =
      !asJson &&
      isEvents &&
      (response ? isKept(selection, open) : endless || (method === "GET" && stop !== undefined));
    const silent = setting.transport !== "stdio" && !head;
    const streams = isEvents ? !asJson : isKept(selection, chunked);
    return {
      method,
      subject,
      ...heading.write(selection)(asJson),
      afterMs: headDelay.write(selection),
      parts: written,
      latin1: pieces.some(({ latin1 }) => latin1) || undefined,
      via: answer.onStream ? "stream" : streams ? "chunks" : undefined,
      then: isKept(selection, stop)
        ? stops
        : silent
          ? "silence"
          : staysOpen
            ? "stay-open"
            : undefined,
    };
  };
  const features = [
    ...parts.flatMap(({ content }) => content),
    ...(streamed ? [streamed] : inStream),
    ...heading.features,
    ...headDelay.features,
    ...[chunked, stop].filter((feature) => feature !== undefined),
  ];
  return { features, write };
}

/** `content` holds the features that do not depend on the answer being a stream. */
function partFeatures(
  piece: AnswerPiece,
  answer: RecordedAnswer,
  form: RecordedAnswer["form"],
  delay: Reducible<number | undefined>,
  { revision, used }: Setting,
): {
  content: Feature[];
  framing: Feature[];
  write(selection: FeatureAmounts, asJson: boolean): ServedPart | undefined;
} {
  if (form === "events" && /^event: ?endpoint/m.test(piece.text)) {
    const text = piece.text.replace(ABSOLUTE, BLANK.origin);
    return { content: [], framing: [], write: () => ({ text }) };
  }
  const message = messageFeatures(piece, answer, revision, used);
  const frame = frameFeatures(piece, form);
  const split = piece.split ? framing("a message that arrives in more than one read") : undefined;
  const content = [...message.features, ...(split ? [split] : []), ...delay.features];
  const write = (selection: FeatureAmounts, asJson: boolean): ServedPart => {
    const data = message.write(selection);
    return {
      text: asJson ? data : piece.message ? frame.write(selection)(data) : piece.text,
      afterMs: delay.write(selection),
      split: isKept(selection, split) || undefined,
      awaitsReply: piece.message?.kind === "request" || undefined,
    };
  };
  if (piece === answer.response) return { content, framing: frame.features, write };

  const phrase = phraseFor(piece, form);
  const extra: Feature = {
    phrase,
    kind: piece.message ? "member" : "framing",
    children: piece.message ? [...content, ...frame.features] : delay.features,
    sameAs: phrase,
    flawed:
      !piece.message && piece.data.trim() !== "" && !/^event: ?(?! |message)/m.test(piece.text),
  };
  return {
    content: [],
    framing: [extra],
    write: (selection, asJson) =>
      !asJson && isKept(selection, extra) ? write(selection, false) : undefined,
  };
}

function headFeatures({
  head,
  form,
  response,
  request,
  method,
  onStream,
}: RecordedAnswer): Reducible<(asJson: boolean) => Pick<ServedAnswer, "status" | "headers">> {
  if (!head) return { features: [], write: () => () => ({}) };
  const feature = (phrase: string, sameAs = phrase): Feature => ({
    phrase,
    kind: "header",
    children: [],
    sameAs,
  });
  const usualStatus = onStream || (request && request.kind !== "request") ? 202 : 200;
  const status = head.status === usualStatus ? undefined : feature(`the status ${head.status}`);
  const hasBody = (response && !onStream) || (method === "GET" && form === "events");
  const usualType = hasBody ? (form === "events" ? MEDIA.sse : MEDIA.json) : undefined;
  const untyped =
    usualType && !header(head.headers, "content-type")
      ? feature("no Content-Type header")
      : undefined;
  const lines = head.headers
    .filter(
      ([name, value]) => isToken(name) && isFieldValue(value) && !CONNECTION_HEADER.test(name),
    )
    .filter(
      ([name, value]) => !/^content-encoding$/i.test(name) || /^(gzip|deflate|br)$/.test(value),
    )
    .map(([name, given]) => {
      // The client must not be led to the live server.
      const value = /^(location|www-authenticate)$/i.test(name)
        ? given.replace(ABSOLUTE, BLANK.origin)
        : given;
      const usual = name === "Content-Type" && value === usualType;
      const own = usual
        ? undefined
        : feature(`the header ${brief(`${name}: ${given}`, 100)}`, name);
      return { line: [name, value] satisfies Header, own };
    });
  return {
    features: [status, untyped, ...lines.map(({ own }) => own)].filter((it) => it !== undefined),
    write: (selection) => (asJson) => {
      const headers = lines
        .filter(
          ({ line, own }) => isKept(selection, own) && !(asJson && /^content-type$/i.test(line[0])),
        )
        .map(({ line }) => line);
      if (usualType && !isKept(selection, untyped) && !header(headers, "content-type"))
        headers.unshift(["Content-Type", asJson ? MEDIA.json : usualType]);
      return { status: isKept(selection, status) ? head.status : usualStatus, headers };
    },
  };
}
