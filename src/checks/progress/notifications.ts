import type { MessageEvent, Side } from "../../capture/events.ts";
import type { Exchange } from "../../capture/exchange.ts";
import { Recent } from "../../capture/recent.ts";
import type { Breach } from "../../engine/check.ts";
import type { Rule, Tally, RuleHandlers } from "../../engine/rule.ts";
import { VALUE_KINDS } from "../../spec/places.ts";
import { at, brief, type Json } from "../../wire/json.ts";
import { idKey, type Request } from "../../wire/jsonrpc.ts";
import {
  idFor,
  keyIn,
  member,
  metaAt,
  noMessage,
  REMEMBERED,
  resumedAfter,
  seenWhole,
} from "../common/events.ts";
import { followUpCalls } from "../common/follow-up-calls.ts";
import { progressClauses as clauses } from "./clauses.ts";

/** A request that asked for progress. */
interface Tracked {
  asked: { exchange: Exchange };
  /** The latest value, and where it came. Two streams have no order between them. */
  latest?: { progress: number; channel: number };
  /** Where the response came. */
  answeredOn?: number;
}

const IS_PROGRESS = '.method == "notifications/progress"';
const tokenOf = (request: Request | undefined) => at(request?.params, "_meta", "progressToken");

type Heard = (event: MessageEvent, token: Json | undefined, tracked: Tracked | undefined) => void;

/** Calls `heard` for each of that side's progress notifications, with the request that it names. */
function watchProgress(side: Side, heard: Heard): RuleHandlers {
  const byToken = new Recent<string, Tracked>(REMEMBERED / 10);
  const byRequest = new WeakMap<Request, Tracked>();
  return {
    message(event) {
      const { from, message, answers, during, exchange } = event;
      if (from !== side) {
        const token = message.kind === "request" ? tokenOf(message) : undefined;
        if (message.kind !== "request" || token === undefined) return;
        byRequest.set(message, byToken.set(keyIn(event, token), { asked: { exchange } }));
      } else if (answers) {
        const tracked = byRequest.get(answers);
        // A task goes on, under the same token, after the response that made it.
        if (tracked && !at(message.value, "result", "task")) tracked.answeredOn = event.channel;
      } else if (message.kind === "notification" && message.method === "notifications/progress") {
        if (resumedAfter(exchange) !== undefined) return;
        const token = message.params?.progressToken;
        const own = during && idKey(tokenOf(during)) === idKey(token) && byRequest.get(during);
        heard(event, token, own || byToken.get(keyIn(event, token)));
      }
    },
  };
}

const stepsBefore = ({ asked }: Tracked, event: MessageEvent) =>
  asked.exchange === event.exchange ? undefined : [asked];

function tokenBreach(
  event: MessageEvent,
  token: Json | undefined,
  tracked: Tracked | undefined,
): Breach | false {
  if (!tracked) {
    return {
      message: `A progress notification names the token ${brief(token)}, which no request had given.`,
      marks: member("progressToken", token),
      assertion: noMessage(`${IS_PROGRESS} and .params.progressToken == ${idKey(token ?? null)}`),
    };
  }
  // On the stream of another request, the order of two streams does not come into it.
  const { during } = event;
  const carriedOver =
    during &&
    event.session.transport === "http" &&
    tracked.answeredOn !== undefined &&
    during.method !== "tasks/result" &&
    tokenOf(during) === undefined;
  if (carriedOver && event.from === "server") {
    return {
      message: `A request without a token got progress for the token ${brief(token)} of an earlier request.`,
      marks: member("progressToken", token),
      after: stepsBefore(tracked, event),
      assertion: noMessage(IS_PROGRESS),
    };
  }
  return (
    tracked.answeredOn === event.channel && {
      message: `Progress for the token ${brief(token)} came after the response to its request.`,
      clause: clauses.stops,
      marks: [event.text],
      after: stepsBefore(tracked, event),
      fix: "Wait for each progress notification to be sent, and stop timers, before you answer.",
      assertion: '[.answers[].messages[]] | last | has("method") | not',
    }
  );
}

export const knownToken = (side: Side): Rule => ({
  ...idFor(side, "progress/known-token", "client/progress-known-token"),
  title: "Progress is reported only for a request that is under way and asked for it",
  headline: "Progress is reported for a request that is over or did not ask for it",
  clause: clauses.knownToken,
  covers: [clauses.stops, clauses.taskToken],
  places: [...VALUE_KINDS, "after an earlier request"],
  traffic: followUpCalls,
  fix: "Report progress only when the request's _meta has a progressToken, and copy it with its JSON type.",
  watch: (tally) =>
    watchProgress(side, (event, token, tracked) => {
      if (tracked || seenWhole(event, tally)) tally.saw(event, tokenBreach(event, token, tracked));
    }),
});

function judgeValue(tally: Tally, event: MessageEvent, tracked: Tracked): void {
  const progress = at(event.message.value, "params", "progress");
  if (typeof progress !== "number") return;
  const { latest } = tracked;
  tracked.latest = { progress, channel: event.channel };
  if (latest?.channel !== event.channel) return;
  tally.saw(
    event,
    progress <= latest.progress && {
      message: `Progress went from ${latest.progress} to ${progress}.`,
      path: ".params.progress",
      marks: member("progress", progress),
      after: stepsBefore(tracked, event),
      assertion: `[.messages[] | select(${IS_PROGRESS}) | .params.progress] | . == unique`,
    },
  );
}

export const increases = (side: Side): Rule => ({
  ...idFor(side, "progress/increases", "client/progress-increases"),
  title: "Progress rises with each notification",
  headline: "Progress does not rise",
  clause: clauses.increases,
  explainedBy: [knownToken(side).id],
  fix: "Send a notification only when the value has risen. Count steps if you have no better measure.",
  watch: (tally) =>
    watchProgress(side, (event, _token, tracked) => {
      if (tracked) judgeValue(tally, event, tracked);
    }),
});

export const tokensSound = (side: Side): Rule => ({
  ...idFor(side, "progress/own-tokens", "client/progress-tokens"),
  title: "Each progress token is a string or an integer, and names one request",
  headline: "A progress token is invalid or already in use",
  clause: clauses.tokenType,
  covers: [clauses.tokenUnique],
  explainedBy: [side === "server" ? "shape/server-messages" : "client/message-shape"],
  fix: "Use the request's own id as its progress token.",
  watch(tally) {
    const inUse = new Recent<string, string>(REMEMBERED);
    const tokens = new Recent<string, string>(REMEMBERED);
    const release = (event: MessageEvent, id: Json | undefined) =>
      inUse.delete(tokens.get(keyIn(event, id)) ?? "");
    return {
      message(event) {
        const { from, message, answers, session } = event;
        if (from !== side) return answers && release(event, answers.id);
        if (message.kind === "notification" && message.method === "notifications/cancelled") {
          release(event, message.params?.requestId);
        }
        const token = metaAt(event, "progressToken");
        if (message.kind !== "request" || token === undefined) return;
        const marks = member("progressToken", token);
        if (typeof token !== "string" && !Number.isInteger(token)) {
          const text = `The progress token ${brief(token)} is neither a string nor an integer.`;
          return tally.saw(event, { message: text, marks });
        }
        const key = tokens.set(keyIn(event, message.id), keyIn(event, token));
        const holder = inUse.get(key);
        inUse.set(key, idKey(message.id));
        // Over HTTP a request may have ended without a response, as when its connection broke.
        const certain = session.transport !== "http";
        const shared = holder !== undefined && holder !== idKey(message.id) && !session.ambiguous;
        tally.saw(
          event,
          shared &&
            seenWhole(event, tally) && {
              message: `Two requests that are under way have the progress token ${brief(token)}.`,
              clause: clauses.tokenUnique,
              atMost: certain ? undefined : "warn",
              assertion:
                "[.answers[].messages[].params._meta.progressToken // empty] | length == (unique | length)",
              marks,
            },
        );
      },
    };
  },
});
