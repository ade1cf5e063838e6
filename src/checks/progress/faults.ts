import { randomUUID } from "node:crypto";
import type { Fault } from "../../server/demo/switches.ts";
import { editParams } from "../../server/demo/wrap.ts";
import { atResult, fault, IN_LEGACY, inModern, ON_STDIO } from "../common/faults.ts";

const PROGRESS = "notifications/progress";

export const faults: Fault[] = [
  fault(
    "progress/known-token",
    "Reports progress under a token of its own.",
    editParams(PROGRESS, (params) => (params.progressToken = "export")),
  ),
  fault("progress/increases", "Reports each step of its progress twice.", {
    outgoing: (message) => (message.method === PROGRESS ? [message, message] : undefined),
  }),
  fault(
    "progress/own-tokens",
    "Sends two pings at once that have one progress token.",
    IN_LEGACY,
    ON_STDIO,
    atResult("prompts/list", (response, context) => {
      const params = { _meta: { progressToken: "same" } };
      const ping = () => ({ jsonrpc: "2.0", id: randomUUID(), method: "ping", params });
      return inModern(context) ? undefined : [ping(), ping(), response];
    }),
  ),
];
