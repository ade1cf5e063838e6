/** What a client puts in its answers to sampling, elicitation and roots. */
import type { MessageEvent } from "../../../capture/events.ts";
import type { Breach } from "../../../engine/check.ts";
import type { Rule } from "../../../engine/rule.ts";
import { conformance } from "../../../json-schema/conformance.ts";
import { arrayAt, at, brief, formatPath, objectAt, stringAt } from "../../../wire/json.ts";
import { declares } from "../../common/features.ts";
import {
  ELICITATION,
  followReplies,
  mayBearOnReplies,
  ROOTS,
  SAMPLING,
  type InputReply,
} from "../../common/input-requests.ts";
import { pointAt } from "../../common/json-evidence.ts";
import { elicitationClauses } from "../../elicitation/clauses.ts";
import { Changes } from "../../lists/changes.ts";
import { samplingClauses } from "../../sampling/clauses.ts";
import { blocksOf } from "../../sampling/conversation.ts";
import { capabilitiesAt, improperRequestRefused } from "./capabilities.ts";
import { rootClauses } from "./roots-clauses.ts";

/** The test returns undefined for a reply that has nothing that the rule is about. */
function eachReply(
  method: string,
  test: (reply: InputReply, event: MessageEvent) => Breach | false | undefined,
): Rule["watch"] {
  return (tally) => {
    const repliesIn = followReplies(method);
    return {
      when: mayBearOnReplies,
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
  headline: "Sampling ignores toolChoice",
  party: "client",
  clause: samplingClauses.toolChoice,
  fix: "Pass toolChoice on to the model.",
  explainedBy: [improperRequestRefused.id],
  watch: eachReply(SAMPLING, ({ asked, result, path }, event) => {
    const mode = at(asked, "toolChoice", "mode");
    const used = blocksOf(result, "tool_use").length > 0;
    // A model that was cut short has not completed.
    const cutShort = result.stopReason !== undefined && result.stopReason !== "endTurn";
    const owed = mode === "required" && arrayAt(asked, "tools").length > 0 && (used || !cutShort);
    if (result.task || (mode !== "none" && !owed)) return undefined;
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
  headline: "An accepted form does not fit its schema",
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

export const rootsAnnounced: Rule = {
  id: "client/roots-change-announced",
  title: "A change of roots is announced",
  headline: "Roots change without a notification",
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
