import type { Freedom } from "../../server/demo/switches.ts";
import { onMethod } from "../../server/demo/wrap.ts";
import { log } from "../../server/kit/call.ts";
import { jsonrpcClauses } from "../jsonrpc/clauses.ts";
import { streamClauses } from "../streams/clauses.ts";
import { loggingClauses } from "./clauses.ts";

export const freedoms: Freedom[] = [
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
    name: "unprompted-logs",
    summary: "Logs, with null as the data, to a legacy client that has set no level.",
    permittedBy: [loggingClauses.sent],
    ...onMethod(/\/list$/, (call, proceed) => {
      const unset = call.session && !call.session.logLevel;
      if (unset) call.notify("notifications/message", { level: "notice", data: null });
      return proceed();
    }),
  },
];
