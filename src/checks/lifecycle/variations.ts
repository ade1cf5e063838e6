import { memberOf } from "../../client/draft.ts";
import { variation } from "../../engine/try-variation.ts";
import { META } from "../../spec/names.ts";
import { REQUESTS } from "../../spec/places.ts";
import { LEGACY } from "../../spec/revisions.ts";
import { objectAt } from "../../wire/json.ts";
import { onLater, onRequest, VENDOR } from "../common/forms.ts";
import { jsonrpcClauses } from "../jsonrpc/clauses.ts";
import { sessionClauses } from "../sessions/clauses.ts";
import { lifecycleClauses } from "./clauses.ts";

export const PAUSE_MS = 3000;

export const unknownCapability = variation({
  id: "lifecycle/unknown-capability",
  places: REQUESTS,
  title: "An unknown capability is accepted",
  headline: "An unknown capability is refused",
  clause: lifecycleClauses.unknownCapabilitiesAccepted,
  handshake: true,
  fix: "Read the capabilities that you know, and overlook the others.",
  order: 5,
  forms: [
    {
      name: "a capability that the server does not know",
      edit: onRequest((message) => {
        const modern = objectAt(message, "params", "_meta", META.clientCapabilities);
        if (!modern && message.method !== "initialize") return;
        const path = modern ? ["_meta", META.clientCapabilities] : ["capabilities"];
        const capabilities = memberOf(message, "params", ...path);
        capabilities.mcpWitness = {};
        capabilities.experimental = { [`${VENDOR}/feature`]: {} };
      }),
      mark: '"mcpWitness"',
    },
  ],
});

export const pause = variation({
  id: "lifecycle/pause",
  title: "A session outlasts a short pause",
  headline: "A session does not outlast a short pause",
  clause: jsonrpcClauses.requestsAnswered,
  revisions: LEGACY,
  handshake: true,
  timed: true,
  idles: true,
  fix: "Keep an idle session for minutes at least. Once it has ended, answer 404.",
  mayEndSession: sessionClauses.mayEnd,
  order: 9,
  forms: [
    {
      name: `a pause of ${PAUSE_MS / 1000} s after the handshake`,
      edit: onLater((_, draft) => (draft.pauseMs = PAUSE_MS)),
      plainHandshake: true,
    },
  ],
});
