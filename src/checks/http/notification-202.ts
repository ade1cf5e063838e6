import { breachOf, status, type Expectation } from "../../engine/expectations.ts";
import type { RuleTraffic } from "../../engine/experiment.ts";
import type { Rule } from "../../engine/rule.ts";
import { MODERN } from "../../spec/revisions.ts";
import { replyOf } from "../common/http-answers.ts";
import { jsonrpcClauses } from "../jsonrpc/clauses.ts";
import { httpClauses } from "./clauses.ts";

/** The legacy handshake has a notification of its own. */
const aNotification: RuleTraffic = {
  transports: ["http"],
  revisions: MODERN,
  async run({ session }) {
    await session.notify("notifications/cancelled", { requestId: "mcp-witness-none" });
  },
};

const noBody: Expectation = {
  wants: "no body",
  holds: ({ body }) => body === "",
  jq: '(.body // "") == ""',
  mark: ({ body }) => body.slice(0, 60),
};

export const notificationAccepted: Rule = {
  id: "http/notification-202",
  places: ["a notification", "an unknown notification"],
  title: "A notification gets an empty 202",
  headline: "A notification does not get an empty 202",
  party: "server",
  clause: httpClauses.notificationAccepted,
  covers: [httpClauses.notificationRefused, jsonrpcClauses.notificationUnanswered],
  transports: ["http"],
  fix: "Answer a notification or a response with status 202 and no body, or with an error status if you refuse it.",
  traffic: aNotification,
  watch: (tally) => ({
    end(event) {
      const { sent, exchange } = event;
      const messages = sent?.kind === "messages" ? sent.messages : [];
      const reply = replyOf(event);
      if (messages.length === 0 || reply.status === undefined) return;
      if (messages.some(({ kind, value }) => kind === "request" || value.jsonrpc !== "2.0")) return;
      // A server may refuse one, and a refusal does not show how it takes one.
      if (reply.status >= 400) return;
      const what = messages[0]?.kind === "notification" ? "A notification" : "A response";
      const breach = breachOf(what, [status(202), noBody], reply);
      if (breach || exchange.response?.body !== undefined) tally.saw(event, breach);
    },
  }),
};
