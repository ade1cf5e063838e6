import { sentFrom } from "../../../engine/interests.ts";
import type { Rule } from "../../../engine/rule.ts";
import { has, type Trait } from "../../../spec/revisions.ts";
import { at } from "../../../wire/json.ts";
import { lifecycleClauses } from "../../lifecycle/clauses.ts";
import { clientRequest } from "../requests.ts";

/** The capability of the server that each of the client's requests uses. */
const SERVER_CAPABILITY = new Map(
  Object.entries({
    "tools/list": ["tools"],
    "tools/call": ["tools"],
    "prompts/list": ["prompts"],
    "prompts/get": ["prompts"],
    "resources/list": ["resources"],
    "resources/templates/list": ["resources"],
    "resources/read": ["resources"],
    "resources/subscribe": ["resources", "subscribe"],
    "resources/unsubscribe": ["resources", "subscribe"],
    "logging/setLevel": ["logging"],
    "completion/complete": ["completions"],
    "tasks/get": ["tasks"],
    "tasks/result": ["tasks"],
    "tasks/list": ["tasks", "list"],
    "tasks/cancel": ["tasks", "cancel"],
  }),
);

/** Capabilities that not every revision has. */
const SINCE: Record<string, Trait> = { completions: "completionsCapability", tasks: "tasks" };

export const declaredCapabilities: Rule = {
  id: "client/declared-capabilities",
  title: "The client uses only what was declared",
  headline: "The client uses something that the server did not declare",
  party: "client",
  clause: lifecycleClauses.capabilitiesRespected,
  fix: "Read the capabilities in the handshake, and leave alone what is not declared there.",
  watch: (tally) => ({
    only: sentFrom("client"),
    message(event) {
      const { from, message, session, revision } = event;
      if (from !== "client" || !("method" in message) || !revision) return;
      const own = message.method === "notifications/roots/list_changed";
      const path = own ? ["roots", "listChanged"] : SERVER_CAPABILITY.get(message.method);
      const { capabilities } = own ? session.client : session.server;
      const trait = SINCE[path?.[0] ?? ""];
      if (!path || !capabilities || (trait && !has(revision, trait))) return;
      tally.saw(
        event,
        !at(capabilities, ...path) && {
          message: `The client sent ${message.method}, though ${own ? "it" : "the server"} did not declare ${path.join(".")}.`,
          marks: [JSON.stringify(message.method)],
        },
      );
    },
  }),
};

const LATER_METHODS: [RegExp, Trait][] = [
  [/^tasks\/(get|result|list|cancel)$/, "tasks"],
  [/^subscriptions\/listen$/, "roundTrips"],
];

export const negotiatedVersion: Rule = {
  id: "client/negotiated-version",
  title: "The client keeps to the agreed revision",
  headline: "The client departs from the agreed revision",
  party: "client",
  clause: lifecycleClauses.versionRespected,
  // The two sides may have agreed on the method as an experiment.
  atMost: "warn",
  fix: "Use only the methods of the revision that the server named in its initialize result.",
  watch: (tally) => ({
    only: sentFrom("client", "request"),
    message(event) {
      const method = clientRequest(event)?.method;
      const { revision, negotiatedAt } = event.session;
      if (method === undefined || !revision || negotiatedAt === undefined) return;
      const later = LATER_METHODS.some(
        ([names, trait]) => !has(revision, trait) && names.test(method),
      );
      tally.saw(
        event,
        later && {
          message: `The client sent ${method}, which ${revision} does not have.`,
          marks: [JSON.stringify(method)],
        },
      );
    },
  }),
};
