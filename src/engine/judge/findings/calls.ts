import type { SessionState, TranscriptEvent } from "../../../capture/events.ts";
import type { Exchange } from "../../../capture/exchange.ts";
import { Recent } from "../../../capture/recent.ts";
import { at } from "../../../wire/json.ts";
import type { Request, Response } from "../../../wire/jsonrpc.ts";

/** One of the client's requests, and how it ended. */
export interface ObservedCall {
  request: Request;
  session: SessionState;
  exchange: Exchange;
  /** Names the endpoint or the process. */
  place: string;
  /** The length of the request's text. */
  size: number;
  sentAt: number;
  tookMs: number;
  /** How long the session had been quiet before it. */
  idleMs: number;
  /** Other requests of the session were under way when it was sent. */
  overlaps: boolean;
  status?: number;
  response?: Response;
  /** How it failed, in a few words such as "HTTP 404". */
  failure?: string;
}

const MAX_OPEN = 10_000;
const TOOL_ERROR = "a tool error";

/** The protocol did its work, even if the tool then reported an error. */
export const wentThrough = ({ failure }: ObservedCall) =>
  failure === undefined || failure === TOOL_ERROR;

function failureOf(status: number | undefined, response: Response | undefined): string | undefined {
  if (status !== undefined && status >= 400) return `HTTP ${status}`;
  if (!response) return "no answer";
  if (response.kind === "error") return `error ${response.code ?? "without a code"}`;
  return at(response.result, "isError") === true ? TOOL_ERROR : undefined;
}

/** Folds events into calls. A call whose end the capture does not show is never reported. */
export function followCalls(
  onCall: (call: ObservedCall) => void,
): (event: TranscriptEvent) => void {
  const open = new Recent<Request, ObservedCall>(MAX_OPEN);
  const activity = new WeakMap<SessionState, { underWay: number; lastAt: number }>();

  const close = (request: Request, now: number): ObservedCall | undefined => {
    const call = open.get(request);
    const state = call && activity.get(call.session);
    if (!call || !state) return undefined;
    open.delete(request);
    if (request.method !== "subscriptions/listen") state.underWay--;
    state.lastAt = now;
    call.tookMs = now - call.sentAt;
    return call;
  };

  const report = (request: Request, now: number, response?: Response) => {
    const call = close(request, now);
    if (!call) return;
    call.status = call.exchange.transport === "http" ? call.exchange.response?.status : undefined;
    call.response = response;
    call.failure = failureOf(call.status, response);
    onCall(call);
  };

  return (event) => {
    const { session, exchange, at: now } = event;
    if (event.type === "message" && event.from === "client" && event.message.kind === "request") {
      const state = activity.get(session) ?? { underWay: 0, lastAt: now };
      activity.set(session, state);
      open.set(event.message, {
        request: event.message,
        session,
        exchange,
        place: exchange.transport === "http" ? exchange.request.url : `process ${event.channel}`,
        size: event.text.length,
        sentAt: now,
        tookMs: 0,
        idleMs: state.underWay > 0 ? 0 : now - state.lastAt,
        overlaps: state.underWay > 0,
        status: undefined,
        response: undefined,
        failure: undefined,
      });
      if (event.message.method !== "subscriptions/listen") state.underWay++;
    } else if (event.type === "message" && event.from === "server" && event.answers) {
      report(event.answers, now, event.message as Response);
    } else if (event.type === "exit") {
      for (const request of event.afterEof ? [] : event.unanswered) report(request, now);
    } else if (event.type === "end" && event.sent?.kind === "messages") {
      const { response, ending } = event.exchange;
      const status = response?.status ?? 0;
      const failed = status >= 400 || ending === "server-closed" || ending === "unsent";
      const mayFollow = status < 300 && session.era === "legacy" && ending === "complete";
      for (const message of event.sent.messages) {
        if (message.kind !== "request") continue;
        if (failed) report(message, now);
        else if (!mayFollow) close(message, now);
      }
    }
  };
}
