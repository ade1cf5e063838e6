/** Captures as HAR 1.2. Members that begin with `_` hold what HAR has no place for. */
import { NAME, VERSION } from "../../version.ts";
import { header, type Header } from "../../wire/headers.ts";
import { fromBuffer, toBuffer, type Bytes } from "../bytes.ts";
import type { CaptureHeader, Frame, FrameOf } from "../frames.ts";

const named = (pairs: Iterable<Header>) => [...pairs].map(([name, value]) => ({ name, value }));
const rounded = (ms: number) => Math.max(0, Math.round(ms * 100) / 100);
const UNMEASURED = { cookies: [], headersSize: -1, bodySize: -1 };

/** Every HTTP exchange is an entry. So is every process, with its lines as a socket's messages. */
export function toHar(capture: { header: CaptureHeader; frames: Iterable<Frame> }) {
  const channels = new Map<number, Frame[]>();
  for (const frame of capture.frames) {
    const frames = channels.get(frame.channel) ?? [];
    frames.push(frame);
    channels.set(frame.channel, frames);
  }
  const entries = [...channels.values()].flatMap((frames) => {
    const entry = entryOf(frames, capture.header);
    if (!entry || !("_frames" in entry)) return entry ?? [];
    return { ...entry, _webSocketMessages: [...entry._webSocketMessages] };
  });
  return { log: { ...harHead(capture.header), entries } };
}

/** The members of `log` that come before its entries. */
export function harHead(header: CaptureHeader) {
  const creator = { name: NAME, version: VERSION };
  return { version: "1.2", creator, comment: header.notes.join(" "), _capture: header };
}

/** The entry for the frames of one channel. There is none if the capture lacks its start. */
export function entryOf(frames: Frame[], { startedAt }: CaptureHeader) {
  const [first] = frames;
  if (first?.kind !== "request" && first?.kind !== "spawn") return undefined;
  const origin = Date.parse(startedAt) || 0;
  return {
    startedDateTime: new Date(origin + first.at).toISOString(),
    time: rounded((frames.at(-1)?.at ?? 0) - first.at),
    cache: {},
    _at: first.at,
    ...(first.kind === "request" ? httpEntry(first, frames) : processEntry(first, frames, origin)),
  };
}

function httpEntry(request: FrameOf<"request">, frames: Frame[]) {
  const response = frames.find((frame) => frame.kind === "response");
  const end = frames.find((frame) => frame.kind === "end");
  const pieces = frames.flatMap((frame) => {
    const bytes = frame.kind === "data" ? toBuffer(frame) : undefined;
    return bytes ? [{ at: frame.at, bytes }] : [];
  });
  const body = Buffer.concat(pieces.map(({ bytes }) => bytes));
  const sent = toBuffer(request);
  const httpVersion = `HTTP/${request.httpVersion ?? "1.1"}`;
  const lastAt = frames.at(-1)?.at ?? request.at;
  const headersAt = response?.at ?? lastAt;
  const headers = response?.headers ?? [];
  const mimeType = header(request.headers, "content-type") ?? "";
  return {
    request: {
      ...UNMEASURED,
      method: request.method,
      url: request.url,
      httpVersion,
      headers: named(request.headers),
      queryString: URL.canParse(request.url) ? named(new URL(request.url).searchParams) : [],
      bodySize: sent?.length ?? -1,
      ...(sent?.length && { postData: { mimeType, ...content(request, "_encoding") } }),
    },
    response: {
      ...UNMEASURED,
      status: response?.status ?? 0,
      statusText: response?.statusText ?? "",
      httpVersion,
      headers: named(headers),
      redirectURL: header(headers, "location") ?? "",
      content: {
        size: body.length,
        mimeType: header(headers, "content-type") ?? "",
        ...(body.length > 0 && content(fromBuffer(body), "encoding")),
      },
      _error: end?.error,
    },
    timings: {
      send: 0,
      wait: rounded(headersAt - request.at),
      receive: rounded(lastAt - headersAt),
    },
    _ending: end?.how ?? "unknown",
    _pieces: pieces.map(({ at, bytes }) => [rounded(at - headersAt), bytes.length]),
  };
}

function content({ text, base64 }: Bytes, member: string) {
  return text === undefined ? { text: base64, [member]: "base64" } : { text };
}

/** Chrome's network panel shows `_webSocketMessages` as a list of what each side said. */
function processEntry(spawn: FrameOf<"spawn">, frames: Frame[], origin: number) {
  const common = { ...UNMEASURED, httpVersion: "", headers: [] };
  const url = `stdio:${spawn.command.map(encodeURI).join("%20")}`;
  return {
    request: { ...common, method: "GET", url, queryString: [] },
    response: {
      ...common,
      status: 101,
      statusText: "",
      redirectURL: "",
      content: { size: 0, mimeType: "" },
    },
    timings: { send: 0, wait: 0, receive: rounded((frames.at(-1)?.at ?? 0) - spawn.at) },
    _resourceType: "websocket",
    _webSocketMessages: socketMessages(frames, origin),
    _frames: frames,
  };
}

function* socketMessages(frames: Frame[], origin: number) {
  for (const frame of frames) {
    if (frame.kind !== "stdin" && frame.kind !== "stdout") continue;
    yield {
      type: frame.kind === "stdin" ? "send" : "receive",
      time: (origin + frame.at) / 1000,
      opcode: frame.text === undefined ? 2 : 1,
      data: frame.text ?? frame.base64,
    };
  }
}
