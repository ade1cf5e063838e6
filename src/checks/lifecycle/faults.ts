import type { Fault } from "../../server/demo/switches.ts";
import { editResult, intercept, onMethod, refusal } from "../../server/demo/wrap.ts";
import { HEADER, META } from "../../spec/names.ts";
import { isRevision, LEGACY } from "../../spec/revisions.ts";
import { header } from "../../wire/headers.ts";
import { at, stringAt } from "../../wire/json.ts";
import {
  atResponse,
  fault,
  hasKey,
  IN_LEGACY,
  IN_SESSIONS,
  notFound,
  ON_STDIO,
  refusing,
} from "../common/faults.ts";

const answeringVersion = (pick: (asked: string, offered: string) => string) => ({
  revisions: LEGACY,
  ...editResult("initialize", (result, { request }) => {
    const asked = stringAt(request?.params, "protocolVersion") ?? "";
    result.protocolVersion = pick(asked, stringAt(result, "protocolVersion") ?? "");
  }),
});

const IDLE_LIMIT_MS = 2500;

export const faults: Fault[] = [
  fault("lifecycle/handshake", "Answers initialize without saying who it is.", {
    revisions: LEGACY,
    ...editResult("initialize", (result) => delete result.serverInfo),
  }),
  fault("lifecycle/ping", "Lacks ping.", { revisions: LEGACY, ...onMethod("ping", notFound()) }),
  fault(
    "lifecycle/invented-version",
    "Agrees to any version.",
    answeringVersion((asked, offered) => (isRevision(asked) ? offered : asked)),
  ),
  fault(
    "lifecycle/version-echoed",
    "Answers each version with the one before it.",
    answeringVersion((asked) => (asked === "2025-06-18" ? "2025-03-26" : "2025-06-18")),
  ),
  fault(
    "lifecycle/unknown-capability",
    "Refuses a client that declares a capability which it does not know.",
    refusing(({ params }) =>
      hasKey(
        params?.capabilities ?? at(params, "_meta", META.clientCapabilities),
        /^(?!roots$|sampling$|elicitation$|tasks$|experimental$|extensions$)/,
      ),
    ),
  ),
  fault("lifecycle/pause", "Drops a session after 2.5 idle seconds, and then answers 400.", {
    ...IN_SESSIONS,
    fresh() {
      const lastSeen = new Map<string, number>();
      return intercept((request) => {
        const id = header(request.headers, HEADER.session);
        if (id === undefined) return undefined;
        const idle = Date.now() - (lastSeen.get(id) ?? Infinity) > IDLE_LIMIT_MS;
        const busy = lastSeen.has(`${id} busy`);
        if (request.body.includes("/list") && !idle) lastSeen.set(`${id} busy`, 0);
        lastSeen.set(id, Date.now());
        return idle && !busy && refusal(request, 400, "No valid session.");
      });
    },
  }),
  fault(
    "lifecycle/server-waits",
    "Sends a request of its own before it answers initialize.",
    IN_LEGACY,
    ON_STDIO,
    atResponse("initialize", (response) =>
      response.result === undefined
        ? undefined
        : [{ jsonrpc: "2.0", id: "early", method: "com.example/hello" }, response],
    ),
  ),
];
