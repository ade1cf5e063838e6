/** Turns a breach into the exchange that shows it. */
import type { TranscriptEvent } from "../../capture/events.ts";
import type { Exchange, HttpExchange, StdioExchange } from "../../capture/exchange.ts";
import { formatSse, readSse } from "../../wire/sse.ts";
import type { Evidence } from "../../results/result.ts";
import { withIssuers } from "../../script/recorded.ts";
import type { Breach } from "../check.ts";

/** Of a longer answer, evidence keeps the part around the deciding bytes. */
const MAX_ANSWER_CHARS = 65_536;

/** Returns a function, since the deciding step may still be growing. */
export function evidenceOf(event: TranscriptEvent, breach: Breach): () => Evidence {
  const { session, exchange } = event;
  const { marks, path, assertion, after = [] } = breach;
  const within = session.opening.indexOf(exchange);
  // The rule names the steps of a login, which needs no session.
  const opening = session.opening.slice(
    0,
    event.type === "login" ? 0 : within === -1 ? undefined : within,
  );
  const earlier = new Set([
    ...opening,
    ...(event.causes ?? []),
    ...after.map((other) => other.exchange),
  ]);
  const { issuers } = session;
  const steps = () =>
    withIssuers([...earlier, exchange], issuers).filter((step) => step !== exchange);
  const deciding = serverText(event);
  const stream = session.transport === "sse" ? session.opening.find(isGet) : undefined;
  return () => ({
    trial: [...steps(), exchange].map((step) => {
      const decides =
        step ===
        (stream && event.exchange !== stream && !holds(exchange, deciding) ? stream : exchange);
      if (step.transport === "stdio") return stdioStep(step, decides ? deciding : undefined, marks);
      return httpStep(step, decides ? deciding : undefined, marks);
    }),
    ...(marks && { marks }),
    ...(path !== undefined && { path }),
    ...(assertion !== undefined && { assertion }),
  });
}

const isGet = (step: Exchange) => step.transport === "http" && step.request.method === "GET";

function holds(step: Exchange, text: string | undefined): boolean {
  return step.transport === "http" && text !== undefined && !!step.response?.body?.includes(text);
}

function serverText(event: TranscriptEvent): string | undefined {
  if (event.type === "message") return event.from === "server" ? event.text : undefined;
  if (event.type === "line") return event.from === "server" ? event.line.text : undefined;
  return event.type === "sse" && event.item.kind === "event" ? event.item.data : undefined;
}

/** A copy of a step whose answer is cut down to the part around the deciding bytes. */
export function trimmed(step: Exchange, marks?: string[], limit?: number): Exchange {
  return step.transport === "stdio"
    ? stdioStep(step, undefined, marks, limit)
    : httpStep(step, undefined, marks, limit);
}

function clip(text: string, marks: string[] = [], limit = MAX_ANSWER_CHARS): string {
  if (text.length <= limit) return text;
  const found = marks.map((mark) => text.indexOf(mark)).find((index) => index !== -1) ?? 0;
  const from = found < limit / 2 ? 0 : found - limit / 8;
  return text.slice(from, from + limit);
}

function omitting(omitted: number): { omitted?: number } {
  return { omitted: omitted > 0 ? omitted : undefined };
}

function httpStep(
  step: HttpExchange,
  deciding?: string,
  marks?: string[],
  limit?: number,
): HttpExchange {
  const { response, omitted = 0 } = step;
  if (response?.body === undefined) return { ...step };
  let body = response.body;
  const lost = (text: string) =>
    !readSse(body).some((item) => item.kind === "event" && item.data === text);
  if (omitted > 0 && deciding !== undefined && lost(deciding)) {
    // The transcript keeps only the start of a long stream, and the deciding event came later.
    const firstEvent = /^[^]*?(\r?\n){2}/.exec(body)?.[0] ?? "";
    body = firstEvent + formatSse({ data: deciding });
  }
  body = clip(body, marks, limit);
  return {
    ...step,
    response: { ...response, body },
    ...omitting(omitted + response.body.length - body.length),
  };
}

function stdioStep(
  step: StdioExchange,
  deciding?: string,
  marks?: string[],
  limit?: number,
): StdioExchange {
  const late = deciding !== undefined && !step.lines.includes(deciding);
  const lines = [...step.lines, ...(late ? [deciding] : [])].map((line) =>
    clip(line, marks, limit),
  );
  const size = (texts: string[]) => texts.reduce((sum, text) => sum + text.length + 1, 0);
  return { ...step, lines, ...omitting((step.omitted ?? 0) + size(step.lines) - size(lines)) };
}
