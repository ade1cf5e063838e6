/** What a server uses or offers without declaring it. */
import type { Session } from "../../../capture/events.ts";
import type { Clause } from "../../../spec/clause.ts";
import { completionClauses } from "../../../spec/clauses/features/completion.ts";
import { promptClauses } from "../../../spec/clauses/features/prompts.ts";
import { resourceClauses } from "../../../spec/clauses/features/resources.ts";
import { toolClauses } from "../../../spec/clauses/features/tools.ts";
import { lifecycleClauses } from "../../../spec/clauses/protocol/lifecycle.ts";
import { arrayAt, brief, formatPath, stringAt, type JsonPath } from "../../../wire/json.ts";
import type { Rule } from "../../../engine/rule.ts";
import { eachUse } from "./declarations.ts";
import { pointAt } from "./pointing.ts";
import { announced, resultFor } from "./reading.ts";

/** By method: the capability, its clause, and the array whose entries show that the feature exists. */
const FEATURES = new Map<string | undefined, [string, Clause, JsonPath]>([
  ["tools/list", ["tools", toolClauses.declared, ["tools"]]],
  ["prompts/list", ["prompts", promptClauses.declared, ["prompts"]]],
  ["prompts/get", ["prompts", promptClauses.declared, ["messages"]]],
  ["resources/list", ["resources", resourceClauses.declared, ["resources"]]],
  ["resources/templates/list", ["resources", resourceClauses.declared, ["resourceTemplates"]]],
  ["resources/read", ["resources", resourceClauses.declared, ["contents"]]],
  ["completion/complete", ["completions", completionClauses.declared, ["completion", "values"]]],
]);

export const featuresDeclared: Rule = {
  id: "capabilities/features-declared",
  title: "Each feature on offer is declared",
  party: "server",
  clause: toolClauses.declared,
  covers: [
    promptClauses.declared,
    promptClauses.capabilitiesRespected,
    resourceClauses.declared,
    completionClauses.declared,
  ],
  fix: "Add the feature to the server's capabilities. A conforming client never asks for one that is missing there.",
  watch: eachUse((event) => {
    const { answers, revision } = event;
    const feature = FEATURES.get(answers?.method);
    if (!feature || !answers || !revision) return undefined;
    const [name, clause, entries] = feature;
    const offered = arrayAt(resultFor(event, answers.method), ...entries).length;
    if (offered === 0 || !clause.sources[revision]) return undefined;
    const breach = () => ({
      message: `The server answers ${answers.method} with entries, but its capabilities lack ${name}.`,
      marks: [JSON.stringify(entries.at(-1))],
      assertion: `${formatPath(["response", "result", ...entries])} | length == 0`,
      clause,
    });
    return { needs: [name], breach };
  }),
};

const NOTIFICATIONS = new Map<string | undefined, JsonPath>([
  ["notifications/tools/list_changed", ["tools", "listChanged"]],
  ["notifications/prompts/list_changed", ["prompts", "listChanged"]],
  ["notifications/resources/list_changed", ["resources", "listChanged"]],
  ["notifications/resources/updated", ["resources", "subscribe"]],
]);

export const notificationsDeclared: Rule = {
  id: "capabilities/notifications-declared",
  title: "Change notifications are declared",
  party: "server",
  clause: lifecycleClauses.capabilitiesRespected,
  fix: "Set listChanged or subscribe to true in that capability, or do not send the notification.",
  watch: eachUse((event) => {
    const method = announced(event);
    const needs = NOTIFICATIONS.get(method);
    if (!needs) return undefined;
    const message = `The server sent ${method}, but did not declare ${needs.join(".")}.`;
    return { needs, breach: () => ({ ...pointAt(event, ["method"]), message }) };
  }),
};

export const updatesSubscribed: Rule = {
  id: "resources/updates-subscribed",
  title: "Updates go only to subscribers",
  party: "server",
  clause: resourceClauses.updatesSubscribed,
  fix: "Send notifications/resources/updated only after resources/subscribe, and only to that session.",
  explainedBy: [notificationsDeclared.id],
  watch(tally) {
    // An update can name a part of the subscribed resource, so URIs cannot be compared.
    const subscribers = new WeakSet<Session>();
    return {
      message(event) {
        const { message, session } = event;
        if (message.kind === "request" && message.method === "resources/subscribe") {
          subscribers.add(session);
        }
        if (announced(event) !== "notifications/resources/updated") return;
        if (!session.sawStart || session.ambiguous) return;
        tally.saw(
          event,
          !subscribers.has(session) && {
            ...pointAt(event, ["method"]),
            message: `The server announced an update of ${brief(stringAt(message.value, "params", "uri"))} to a client that never subscribed.`,
          },
        );
      },
    };
  },
};

export const capabilityRules = [featuresDeclared, notificationsDeclared, updatesSubscribed];
