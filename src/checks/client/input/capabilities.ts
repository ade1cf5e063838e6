/** A client serves what it declares, and refuses the rest. */
import type { MessageEvent } from "../../../capture/events.ts";
import type { Rule, Tally } from "../../../engine/rule.ts";
import type { Clause } from "../../../spec/clause.ts";
import { ERROR, META } from "../../../spec/names.ts";
import { brief, formatPath, isObject, objectAt, type JsonObject } from "../../../wire/json.ts";
import type { Request } from "../../../wire/jsonrpc.ts";
import { declares } from "../../common/features.ts";
import {
  ELICITATION,
  followReplies,
  hasMode,
  modeOf,
  NEEDS,
  offersTools,
  ROOTS,
  SAMPLING,
  type InputReply,
} from "../../common/input-requests.ts";
import { elicitationClauses } from "../../elicitation/clauses.ts";
import { samplingClauses } from "../../sampling/clauses.ts";
import { imbalanceIn } from "../../sampling/conversation.ts";
import { rootClauses } from "./roots-clauses.ts";

const DECLARED: [method: string, clause: Clause][] = [
  [SAMPLING, samplingClauses.declared],
  [ELICITATION, elicitationClauses.declared],
  [ROOTS, rootClauses.declared],
];

export function capabilitiesAt({ message, session }: MessageEvent): JsonObject | undefined {
  if (session.era === "modern")
    return objectAt(message.value, "params", "_meta", META.clientCapabilities);
  return session.ambiguous ? undefined : session.client.capabilities;
}

export const answersDeclared: Rule = {
  id: "client/features-declared",
  title: "The client declares what it answers",
  headline: "The client answers what it did not declare",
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

function judgeResponse(tally: Tally, event: MessageEvent): void {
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
}

/** A modern client refuses by not retrying, so the wire shows only one that has served the request. */
function judgeRetry(tally: Tally, event: MessageEvent, replies: readonly InputReply[]): void {
  const served = replies.find(({ asked }) => offersTools(asked));
  const capabilities = served && capabilitiesAt(event);
  if (!capabilities || !declares(capabilities, "sampling")) return;
  if (declares(capabilities, "sampling", "tools")) return;
  tally.saw(event, {
    message: "The client gave a result for a request with tools, which it did not declare.",
    path: formatPath(served.path),
    fix: "Declare sampling.tools, or end the call with an error instead of retrying it.",
  });
}

export const improperRequestRefused: Rule = {
  id: "client/improper-request-refused",
  title: "The client refuses what it cannot serve",
  headline: "The client does not refuse what it cannot serve",
  party: "client",
  clause: [samplingClauses.toolsRefused, rootClauses.unsupportedRefused],
  covers: [elicitationClauses.modeRefused, samplingClauses.unbalancedRefused],
  fix: "Answer -32601 for a feature that the client lacks, and -32602 for a mode, tools or messages that it cannot take.",
  watch(tally) {
    const repliesIn = followReplies(SAMPLING);
    return {
      message: (event) =>
        event.session.era === "modern"
          ? judgeRetry(tally, event, repliesIn(event))
          : judgeResponse(tally, event),
    };
  },
};

export const someMode: Rule = {
  id: "client/elicitation-mode",
  title: "Declared elicitation has a mode",
  headline: "Elicitation is declared without a mode",
  party: "client",
  clause: elicitationClauses.someMode,
  // An unknown member may be an extension beside the implied form mode.
  atMost: "warn",
  fix: 'Declare "form": {}, "url": {} or both.',
  watch: (tally) => ({
    only: ({ kind }) => kind === "request",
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
