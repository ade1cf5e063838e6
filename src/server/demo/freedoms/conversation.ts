/** What a server may send, ask or overlook while it works on a request. */
import { randomUUID } from "node:crypto";
import { loggingClauses } from "../../../spec/clauses/features/logging.ts";
import { promptClauses } from "../../../spec/clauses/features/prompts.ts";
import { resourceClauses } from "../../../spec/clauses/features/resources.ts";
import { toolClauses } from "../../../spec/clauses/features/tools.ts";
import { cancellationClauses } from "../../../spec/clauses/protocol/cancellation.ts";
import { jsonrpcClauses } from "../../../spec/clauses/protocol/jsonrpc.ts";
import { lifecycleClauses } from "../../../spec/clauses/protocol/lifecycle.ts";
import { progressClauses } from "../../../spec/clauses/protocol/progress.ts";
import { roundTripClauses } from "../../../spec/clauses/protocol/round-trips.ts";
import { streamClauses } from "../../../spec/clauses/protocol/streams.ts";
import { subscriptionClauses } from "../../../spec/clauses/protocol/subscriptions.ts";
import { LEGACY, MODERN } from "../../../spec/revisions.ts";
import { objectAt } from "../../../wire/json.ts";
import { log } from "../../kit/call.ts";
import { ask, canAsk, InputRequired, inputRequired } from "../../kit/input.ts";
import type { Freedom } from "../switches.ts";
import { editParams, onMethod } from "../wrap.ts";

const TAKES_INPUT = /^(tools\/call|prompts\/get|resources\/read)$/;

export const conversationFreedoms: Freedom[] = [
  {
    name: "progress/none",
    summary: "Reports no progress, whatever the request asks.",
    permittedBy: [progressClauses.optional],
    outgoing: ({ method }) => (method === "notifications/progress" ? [] : undefined),
  },
  {
    name: "progress/fractions",
    summary: "Reports progress in fractions, with no total and no message.",
    permittedBy: [progressClauses.fractions, progressClauses.optional],
    ...editParams("notifications/progress", (params) => {
      Object.assign(params, { progress: Number(params.progress) / 8 });
      delete params.total;
      delete params.message;
    }),
  },
  {
    name: "cancellation/ignored",
    summary: "Finishes and answers a request although it was cancelled.",
    permittedBy: [cancellationClauses.mayIgnore],
    revisions: LEGACY,
    message: (message, next, { session }) =>
      session?.revision && message.value.method === "notifications/cancelled"
        ? undefined
        : next(message),
  },
  {
    name: "logging/unasked",
    summary: "Logs ahead of every answer, in the legacy era even before a level is set.",
    permittedBy: [
      loggingClauses.sent,
      streamClauses.messagesBeforeAnswer,
      jsonrpcClauses.scopedNotifications,
    ],
    async method(call, next) {
      if (call.method === "subscriptions/listen" || call.method === "initialize") return next(call);
      if (call.session) call.session.logLevel ??= "debug";
      const result = await next(call);
      log(call, "notice", `Handled ${call.method}.`);
      return result;
    },
  },
  {
    name: "ping/sent",
    summary: "Pings the client, with a string id, ahead of each list and on the GET stream.",
    permittedBy: [lifecycleClauses.pingSent, streamClauses.getCarriesMessages],
    revisions: LEGACY,
    ...onMethod(/\/list$/, ({ session, context, server }, proceed) => {
      const ping = () => ({ jsonrpc: "2.0", id: `ping:${randomUUID()}`, method: "ping" });
      if (session) context.send(ping());
      if (session) server.push(session, ping());
      return proceed();
    }),
  },
  {
    name: "ping/required",
    summary: "Pings ahead of each tool list, and ends the session if 2 seconds bring no answer.",
    permittedBy: [lifecycleClauses.pingUnanswered],
    revisions: LEGACY,
    ...onMethod("tools/list", ({ session, context }, proceed) => {
      const send = (message: Parameters<typeof context.send>[0]) => {
        if (message.method === "ping") context.send(message);
      };
      void session
        ?.request(send, { method: "ping" }, AbortSignal.timeout(2000))
        .then((answer) => answer ?? session.end());
      return proceed();
    }),
  },
  {
    name: "round-trips/state-only",
    summary: "Answers each call, prompt and read with a state alone, and in full on the retry.",
    permittedBy: [
      roundTripClauses.allowed,
      toolClauses.inputRequired,
      promptClauses.inputRequired,
      resourceClauses.inputRequired,
    ],
    revisions: MODERN,
    ...onMethod(TAKES_INPUT, (call, proceed) => {
      if (call.session || call.params.requestState !== undefined) return proceed();
      throw inputRequired(call, undefined);
    }),
  },
  {
    name: "round-trips/unsealed-state",
    summary: "Does not notice an altered state, on which nothing depends.",
    permittedBy: [roundTripClauses.stateUnprotected],
    revisions: MODERN,
    message(message, next) {
      if (message.kind !== "request" || !message.params?.requestState) return next(message);
      return next({ ...message, params: { ...message.params, requestState: undefined } });
    },
  },
  {
    name: "round-trips/asks-for-roots",
    summary: "Asks a client that has roots for them, before each call, prompt and read.",
    permittedBy: [
      roundTripClauses.allowed,
      promptClauses.inputRequired,
      resourceClauses.inputRequired,
    ],
    ...onMethod(TAKES_INPUT, async (call, proceed) => {
      if (!canAsk(call, "roots/list")) return proceed();
      await ask(call, "roots", "roots/list").catch((error: unknown) => {
        if (error instanceof InputRequired) throw error;
      });
      return proceed();
    }),
  },
  {
    name: "subscriptions/fewer",
    summary: "Agrees to nothing but changes of the tool list, and declares no more.",
    setup: ({ capabilities }) => void Object.assign(capabilities, { resources: {}, prompts: {} }),
  },
  {
    name: "subscriptions/interleaved",
    summary: "Tells older subscriptions of a change just before it acknowledges a new one.",
    permittedBy: [subscriptionClauses.interleaved],
    revisions: MODERN,
    ...onMethod("subscriptions/listen", ({ server, params }, proceed) => {
      if (objectAt(params, "notifications")) server.listChanged("tools");
      return proceed();
    }),
  },
];
