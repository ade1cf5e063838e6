/** The answer to a POST that holds a request. */
import type { HttpExchange } from "../../capture/exchange.ts";
import type { Breach } from "../../engine/check.ts";
import type { Rule } from "../../engine/rule.ts";
import { MEDIA } from "../../spec/names.ts";
import { REQUESTS } from "../../spec/places.ts";
import { header, mediaType } from "../../wire/headers.ts";
import { brief } from "../../wire/json.ts";
import type { Payload, Request } from "../../wire/jsonrpc.ts";
import { statusOf } from "../common/events.ts";
import { envelopeFlaw } from "../jsonrpc/envelope.ts";
import { httpClauses } from "./clauses.ts";
import { rfcClauses } from "./rfc-clauses.ts";

/** The request of a POST, if it is one that is plainly owed a response. */
export function soundRequest(sent: Payload | undefined): Request | undefined {
  if (sent?.kind !== "messages" || sent.messages.some(envelopeFlaw)) return undefined;
  return sent.messages.find((message) => message.kind === "request");
}

export function typeBreach(
  response: HttpExchange["response"],
  { method }: Request,
): Breach | false {
  const { status, headers = [] } = response ?? {};
  const type = mediaType(headers);
  if (type === MEDIA.json || type === MEDIA.sse) return false;
  const written = header(headers, "content-type");
  return {
    message: `The request ${brief(method)} got status ${status} with ${type === undefined ? "no Content-Type" : `the Content-Type ${brief(written)}`}.`,
    marks: written === undefined ? [] : [`Content-Type: ${written}`],
    assertion:
      '.headers["content-type"] // "" | test("^(application/json|text/event-stream)"; "i")',
  };
}

export const answerType: Rule = {
  id: "http/answer-type",
  places: REQUESTS,
  title: "A request is answered as JSON or as an event stream",
  headline: "An answer is not sent as JSON or as an event stream",
  party: "server",
  clause: httpClauses.answerType,
  covers: [rfcClauses.contentTypeSent, httpClauses.endpoint],
  transports: ["http"],
  fix: "Answer in the same POST, with Content-Type: application/json or text/event-stream.",
  watch: (tally) => ({
    response(event) {
      const request = soundRequest(event.sent);
      if (!request || (statusOf(event.exchange) ?? 0) >= 300) return;
      if (!tally.capture.blind.includes("headers"))
        tally.saw(event, typeBreach(event.exchange.response, request));
    },
  }),
};
