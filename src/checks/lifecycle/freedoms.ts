import { randomUUID } from "node:crypto";
import type { Freedom } from "../../server/demo/switches.ts";
import { onMethod } from "../../server/demo/wrap.ts";
import { LEGACY } from "../../spec/revisions.ts";
import { streamClauses } from "../streams/clauses.ts";
import { lifecycleClauses } from "./clauses.ts";

export const freedoms: Freedom[] = [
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
];
