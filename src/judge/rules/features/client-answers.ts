/** How a client answers sampling, elicitation and roots. */
import type { MessageEvent } from "../../../capture/events.ts";
import type { Clause } from "../../../spec/clause.ts";
import { elicitationClauses } from "../../../spec/clauses/features/elicitation.ts";
import { rootClauses } from "../../../spec/clauses/features/roots.ts";
import { samplingClauses } from "../../../spec/clauses/features/sampling.ts";
import { ERROR, META } from "../../../spec/names.ts";
import { LEGACY } from "../../../spec/revisions.ts";
import {
  arrayAt,
  at,
  brief,
  formatPath,
  isObject,
  objectAt,
  stringAt,
} from "../../../wire/json.ts";
import type { JsonObject } from "../../../wire/json.ts";
import type { Request } from "../../../wire/jsonrpc.ts";
import { conformance } from "../../json-schema/conformance.ts";
import type { Breach, Rule } from "../../rule.ts";
import { ELICITATION, followReplies, hasMode, modeOf, NEEDS, offersTools } from "./asks.ts";
import { ROOTS, SAMPLING, type Reply } from "./asks.ts";
import { Changes } from "./changes.ts";
import { blocksOf, imbalanceIn } from "./conversation.ts";
import { pointAt } from "./pointing.ts";
import { declares } from "./reading.ts";

const DECLARED: [method: string, clause: Clause][] = [
  [SAMPLING, samplingClauses.declared],
  [ELICITATION, elicitationClauses.declared],
  [ROOTS, rootClauses.declared],
];

function capabilitiesAt({ message, session }: MessageEvent): JsonObject | undefined {
  if (session.era === "modern")
    return objectAt(message.value, "params", "_meta", META.clientCapabilities);
  return session.ambiguous ? undefined : session.client.capabilities;
}

export const answersDeclared: Rule = {
  id: "client/features-declared",
  title: "The client declares what it answers",
  party: "client",
  clause: samplingClauses.declared,
  covers: [elicitationClauses.declared, rootClauses.declared],
  fix: "Declare the capability, or answer the request with error -32601.",
  watch(tally) {
    const followers = DECLARED.map(([method, clause]) => ({
      method,
      clause,
      repliesIn: followReplies(method),
    }));
    return {
      message(event) {
        for (const { method, clause, repliesIn } of followers) {
          const [reply] = repliesIn(event);
          const capabilities = reply && capabilitiesAt(event);
          if (!reply || !capabilities || !event.revision || !clause.sources[event.revision])
            continue;
          const needed = NEEDS.get(method) ?? "";
          const { roots, action = "accept" } = reply.result;
          // No roots, or a polite no, does not show that the client has the feature.
          const supported = action === "accept" && !(Array.isArray(roots) && roots.length === 0);
          tally.saw(
            event,
            !declares(capabilities, needed) && {
              message: `The client answered ${method} with a result, but did not declare ${needed}.`,
              path: formatPath(reply.path),
              clause,
              atMost: supported ? undefined : "warn",
            },
          );
        }
      },
    };
  },
};

interface Refusal {
  /** Follows "a request". */
  why: string;
  clause: Clause;
  /** Any error will do, unless given. */
  code?: number;
  /** A result is for another rule to report. */
  errorsOnly?: boolean;
}

function refusalDue(
  { method, params = {} }: Request,
  capabilities: JsonObject,
): Refusal | undefined {
  if (!declares(capabilities, NEEDS.get(method) ?? "")) {
    const refusal = { why: "for undeclared roots", clause: rootClauses.unsupportedRefused };
    return method === ROOTS
      ? { ...refusal, code: ERROR.methodNotFound, errorsOnly: true }
      : undefined;
  }
  if (method === ELICITATION && !hasMode(capabilities, modeOf(params))) {
    return {
      why: "in a mode that it did not declare",
      clause: elicitationClauses.modeRefused,
      code: ERROR.invalidParams,
    };
  }
  if (method !== SAMPLING) return undefined;
  if (offersTools(params) && !declares(capabilities, "sampling", "tools")) {
    return { why: "with tools, which it did not declare", clause: samplingClauses.toolsRefused };
  }
  return imbalanceIn(params)
    ? {
        why: "whose tool uses and results do not pair up",
        clause: samplingClauses.unbalancedRefused,
        code: ERROR.invalidParams,
      }
    : undefined;
}

export const refusals: Rule = {
  id: "client/improper-request-refused",
  title: "The client refuses what it cannot serve",
  party: "client",
  clause: [samplingClauses.toolsRefused, rootClauses.unsupportedRefused],
  covers: [elicitationClauses.modeRefused, samplingClauses.unbalancedRefused],
  revisions: LEGACY,
  fix: "Answer -32601 for a feature that the client lacks, and -32602 for a mode, tools or messages that it cannot take.",
  watch: (tally) => ({
    message(event) {
      const { from, answers, message, revision } = event;
      const capabilities = from === "client" && answers && capabilitiesAt(event);
      const due = capabilities && refusalDue(answers, capabilities);
      if (!due || !revision || !due.clause.sources[revision]) return;
      if (message.kind !== "error" && due.errorsOnly) return;
      const got = message.kind === "error" ? `error ${message.code}` : "a result";
      tally.saw(
        event,
        !(message.kind === "error" && (due.code ?? message.code) === message.code) && {
          message: `The client gave ${got}, and not error ${due.code ?? ERROR.invalidParams}, for a request ${due.why}.`,
          clause: due.clause,
        },
      );
    },
  }),
};

/** The test returns undefined for a reply that has nothing that the rule is about. */
function eachReply(
  method: string,
  test: (reply: Reply, event: MessageEvent) => Breach | false | undefined,
): Rule["watch"] {
  return (tally) => {
    const repliesIn = followReplies(method);
    return {
      message(event) {
        for (const reply of repliesIn(event)) {
          const outcome = test(reply, event);
          if (outcome !== undefined) tally.saw(event, outcome);
        }
      },
    };
  };
}

export const toolChoice: Rule = {
  id: "client/tool-choice",
  title: "Sampling keeps to toolChoice",
  party: "client",
  clause: samplingClauses.toolChoice,
  fix: "Pass toolChoice on to the model.",
  explainedBy: [refusals.id],
  watch: eachReply(SAMPLING, ({ asked, result, path }, event) => {
    const mode = at(asked, "toolChoice", "mode");
    const used = blocksOf(result, "tool_use").length > 0;
    // A model that was cut short has not completed.
    const cutShort = result.stopReason !== undefined && result.stopReason !== "endTurn";
    if (result.task || (mode !== "none" && (mode !== "required" || (!used && cutShort))))
      return undefined;
    return (
      used === (mode === "none") && {
        ...pointAt(event, [...path, "content"]),
        message: `With toolChoice ${brief(mode)}, the answer uses ${used ? "a" : "no"} tool.`,
      }
    );
  }),
};

export const formAnswer: Rule = {
  id: "client/elicitation-answer",
  title: "An accepted form fits its schema",
  party: "client",
  clause: elicitationClauses.answerFits,
  fix: "Check what the user entered against requestedSchema before sending it.",
  explainedBy: ["client/message-shape"],
  watch: eachReply(ELICITATION, ({ asked, result, path }, event) => {
    const schema = objectAt(asked, "requestedSchema");
    if (result.action !== "accept" || !schema || !event.revision) return undefined;
    const fit = conformance(result.content ?? {}, schema, event.revision);
    if (fit.kind !== "misfit") return fit.kind === "fits" ? false : undefined;
    const place = [...path, "content", ...fit.path];
    return {
      ...pointAt(event, place),
      message: `The answer does not fit the form: ${formatPath(place)} ${fit.problem}.`,
    };
  }),
};

export const someMode: Rule = {
  id: "client/elicitation-mode",
  title: "Declared elicitation has a mode",
  party: "client",
  clause: elicitationClauses.someMode,
  // An unknown member may be an extension beside the implied form mode.
  atMost: "warn",
  fix: 'Declare "form": {}, "url": {} or both.',
  watch: (tally) => ({
    message(event) {
      const { message, session } = event;
      if (
        message.kind !== "request" ||
        (session.era === "legacy" && message.method !== "initialize")
      )
        return;
      const declared = capabilitiesAt(event)?.elicitation;
      if (!isObject(declared)) return;
      tally.saw(
        event,
        Object.keys(declared).length > 0 &&
          !declared.form &&
          !declared.url && {
            message: `The client declares elicitation as ${brief(declared)}, with neither form nor url.`,
            marks: ['"elicitation"'],
          },
      );
    },
  }),
};

export const rootsAnnounced: Rule = {
  id: "client/roots-change-announced",
  title: "A change of roots is announced",
  party: "client",
  clause: rootClauses.changeAnnounced,
  fix: "Send notifications/roots/list_changed after each change, or do not declare listChanged.",
  watch(tally) {
    const repliesIn = followReplies(ROOTS);
    const changes = new Changes(tally);
    // An export can leave requests out.
    const partial = tally.capture.source === "har" || tally.capture.source === "text";
    return {
      message(event) {
        const { message } = event;
        if (
          message.kind === "notification" &&
          message.method === "notifications/roots/list_changed"
        ) {
          return changes.announced(event, ROOTS);
        }
        const [reply] = repliesIn(event);
        if (!reply || !declares(capabilitiesAt(event) ?? {}, "roots", "listChanged")) return;
        const uris = arrayAt(reply.result, "roots").map((root) => stringAt(root, "uri") ?? "");
        changes.read(event, ROOTS, uris, {
          message: "The roots changed between two answers, and no list_changed notification came.",
          path: ".result.roots",
          atMost: partial ? "warn" : undefined,
        });
      },
      finish: () => changes.finish(),
    };
  },
};

export const clientAnswerRules = [
  answersDeclared,
  refusals,
  toolChoice,
  formAnswer,
  someMode,
  rootsAnnounced,
];
