/** What a server uses or offers without declaring it. */
import type { RuleTraffic } from "../../engine/experiment.ts";
import type { Rule } from "../../engine/rule.ts";
import type { Clause } from "../../spec/clause.ts";
import { LISTS } from "../../spec/lists.ts";
import { arrayAt, formatPath, type JsonPath } from "../../wire/json.ts";
import { eachUse } from "../common/capability-uses.ts";
import { announced, declares, resultFor } from "../common/features.ts";
import { pointAt } from "../common/json-evidence.ts";
import { completionClauses } from "../completion/clauses.ts";
import { lifecycleClauses } from "../lifecycle/clauses.ts";
import { promptClauses } from "../prompts/clauses.ts";
import { resourceClauses } from "../resources/clauses.ts";
import { toolClauses } from "../tools/clauses.ts";

/** A server that lacks a method may well ignore it, and nothing depends on the answer. */
const UNDECLARED_WAIT_MS = 1000;

export const undeclaredLists: RuleTraffic = {
  async run({ session, capabilities }) {
    await Promise.all(
      [LISTS.tools, LISTS.resources, LISTS.prompts]
        .filter(({ capability }) => !declares(capabilities, capability))
        .map(({ method }) => session.request(method, {}, { timeoutMs: UNDECLARED_WAIT_MS })),
    );
  },
};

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
  headline: "A feature is offered but not declared",
  party: "server",
  clause: toolClauses.declared,
  covers: [
    promptClauses.declared,
    promptClauses.capabilitiesRespected,
    resourceClauses.declared,
    completionClauses.declared,
  ],
  fix: "Add the feature to the server's capabilities. A conforming client never asks for one that is missing there.",
  traffic: undeclaredLists,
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
  headline: "A change notification is sent but not declared",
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
