import type { EventOf } from "../../capture/events.ts";
import { sentFrom } from "../../engine/interests.ts";
import type { Breach } from "../../engine/check.ts";
import type { Rule } from "../../engine/rule.ts";
import { REQUESTS } from "../../spec/places.ts";
import { at, brief } from "../../wire/json.ts";
import type { Request } from "../../wire/jsonrpc.ts";
import { isStream, statusOf } from "../common/events.ts";
import { soundRequest } from "../http/answer-type.ts";
import { jsonrpcClauses } from "./clauses.ts";

function bodyBreach({ received, exchange }: EventOf<"end">, { method }: Request): Breach {
  const body = exchange.response?.body ?? "";
  const got =
    body === ""
      ? "an empty body"
      : received?.kind === "syntax"
        ? `a body that is not JSON: ${brief(body)}`
        : `${brief(body)}, which is not its response`;
  return {
    message: `The request ${brief(method)} got status ${statusOf(exchange)} and ${got}.`,
    assertion: ".response != null",
  };
}

function exitBreach({
  code,
  signal,
  afterEof,
  unanswered: [request],
}: EventOf<"exit">): Breach | false {
  const crashed =
    signal === null ? code !== 0 : !["SIGTERM", "SIGKILL", "SIGINT", "SIGHUP"].includes(signal);
  if (!request || afterEof || !crashed) return false;
  return {
    message: `The server exited with ${signal ?? `code ${code}`} and left ${brief(request.method)} unanswered.`,
    // A server is allowed to shut down.
    atMost: "warn",
    fix: "Catch errors in handlers, and answer with a JSON-RPC error.",
    assertion: ".response != null",
  };
}

export const requestAnswered: Rule = {
  id: "jsonrpc/request-answered",
  places: REQUESTS,
  title: "A request that is accepted gets a response",
  headline: "A request is accepted but gets no response",
  party: "server",
  clause: jsonrpcClauses.requestsAnswered,
  fix: "Put the JSON-RPC response in the body of the POST's answer, and nothing else.",
  explainedBy: ["http/answer-type", "jsonrpc/envelope"],
  watch: (tally) => ({
    only: sentFrom("server"),
    message(event) {
      if (event.from === "server" && event.answers) tally.saw(event);
    },
    end(event) {
      const { exchange, unanswered, received } = event;
      const [request] = unanswered;
      if (!request || !soundRequest(event.sent) || isStream(exchange)) return;
      if (exchange.ending !== "complete" || (statusOf(exchange) ?? 0) >= 300) return;
      if (received?.kind === "too-deep")
        return tally.unsure(event, `An answer is ${received.detail}.`);
      // A batch that the server cannot take gets one error for the whole of it.
      const refused = received?.kind === "messages" && at(received.messages[0]?.value, "error");
      if (!refused) tally.saw(event, bodyBreach(event, request));
    },
    exit(event) {
      // In our own runs, the experiment that provoked an exit reports it.
      const breach = tally.capture.source !== "check" && exitBreach(event);
      if (breach) tally.saw(event, breach);
    },
  }),
};
