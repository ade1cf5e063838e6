/** Which stream a message goes out on. */
import type { MessageEvent } from "../../capture/events.ts";
import type { Exchange } from "../../capture/exchange.ts";
import { Recent } from "../../capture/recent.ts";
import { sentFrom } from "../../engine/interests.ts";
import type { Breach } from "../../engine/check.ts";
import type { Rule } from "../../engine/rule.ts";
import { META } from "../../spec/names.ts";
import { at, brief } from "../../wire/json.ts";
import { idKey, isResponse, type Notification, type Request } from "../../wire/jsonrpc.ts";
import {
  isGetStream,
  isStream,
  keyIn,
  member,
  metaAt,
  noMessage,
  REMEMBERED,
  resumedAfter,
} from "../common/events.ts";
import { streamClauses as clauses } from "./clauses.ts";

const onFreshGet = (event: MessageEvent) =>
  event.from === "server" && isGetStream(event) && resumedAfter(event.exchange) === undefined;

/** A repro has to open the GET stream first, and end with the POST that the message is about. */
const provokedBy = (event: MessageEvent, post: Exchange | undefined): MessageEvent => ({
  ...event,
  exchange: post ?? event.exchange,
});

export const noResponseOnGet: Rule = {
  id: "streams/no-response-on-get",
  title: "The GET stream carries no response",
  headline: "The GET stream carries a response",
  party: "server",
  clause: clauses.noResponseOnGet,
  transports: ["http"],
  fix: "Send each response in the answer to its own POST.",
  watch: (tally) => ({
    only: sentFrom("server"),
    message(event) {
      // Without headers, a resumed stream looks like a fresh one.
      if (!onFreshGet(event) || tally.capture.blind.includes("headers")) return;
      const { message, askedIn } = event;
      tally.saw(
        provokedBy(event, askedIn),
        isResponse(message) && {
          message: `The response with the id ${brief(message.id)} came on the GET stream.`,
          marks: [event.text],
          after: [event],
          assertion: `all(.answers[${askedIn ? -2 : -1}].messages[]; has("method"))`,
        },
      );
    },
  }),
};

export const getUnrelated: Rule = {
  id: "streams/get-unrelated",
  title: "A request's progress comes on its own stream",
  headline: "A request's progress comes on another stream",
  party: "server",
  clause: clauses.getUnrelated,
  transports: ["http"],
  fix: "Send progress on the stream of the request: in the TypeScript SDK, with the handler's sendNotification.",
  watch(tally) {
    const running = new Recent<string, Exchange>(REMEMBERED);
    return {
      message(event) {
        const { from, message, answers, exchange } = event;
        const token = from === "client" ? metaAt(event, "progressToken") : undefined;
        if (token !== undefined) running.set(keyIn(event, token), exchange);
        // Progress may arrive after the response that it preceded. A task's rightly outlives it.
        if (answers && at(message.value, "result", "task"))
          running.delete(keyIn(event, at(answers.params, "_meta", "progressToken")));
        if (!onFreshGet(event) || isResponse(message)) return;
        const isProgress = message.method === "notifications/progress";
        const asked = isProgress && running.get(keyIn(event, message.params?.progressToken));
        tally.saw(
          provokedBy(event, asked || undefined),
          asked && {
            message: "Progress on a request came on the GET stream, not on that request's own.",
            marks: [event.text],
            after: [event],
            assertion: 'all(.answers[-2].messages[]; .method != "notifications/progress")',
          },
        );
      },
    };
  },
};

function unrelatedBreach(
  event: MessageEvent,
  message: Notification | Request,
  during: Request,
): Breach | false {
  const stream = `The stream for ${brief(during.method)}`;
  const token = message.params?.progressToken;
  if (message.method === "notifications/progress") {
    return (
      idKey(token) !== idKey(at(during.params, "_meta", "progressToken")) && {
        message: `${stream} carried progress for the token ${brief(token)}, which is not that request's.`,
        marks: member("progressToken", token),
        assertion: noMessage(
          `.method == "notifications/progress" and .params.progressToken == ${idKey(token ?? null)}`,
        ),
      }
    );
  }
  return (
    metaAt(event, META.subscriptionId) !== undefined && {
      message: `${stream} carried ${brief(message.method)}, which belongs to a subscription.`,
      marks: member("method", message.method),
      assertion: noMessage(`.params._meta["${META.subscriptionId}"] != null`),
    }
  );
}

export const related: Rule = {
  id: "streams/related",
  title: "A request's stream carries only what concerns that request",
  headline: "A request's stream carries an unrelated message",
  party: "server",
  clause: clauses.related,
  transports: ["http"],
  fix: "Route each notification by the request or subscription that it belongs to.",
  explainedBy: ["progress/known-token"],
  watch(tally) {
    const batches = new WeakSet<Exchange>();
    return {
      message(event) {
        const { from, message, during, exchange } = event;
        if (from === "client" && event.batch) batches.add(exchange);
        if (from !== "server" || isResponse(message) || !during || batches.has(exchange)) return;
        // A task's progress may come while its result is awaited.
        if (during.method === "subscriptions/listen" || during.method.startsWith("tasks/")) return;
        tally.saw(event, unrelatedBreach(event, message, during));
      },
    };
  },
};

/** Two notifications may be alike by chance, but hardly on two streams within this time. */
const AT_ONCE_MS = 50;

function broadcastBreach(event: MessageEvent, earlier: MessageEvent | undefined): Breach | false {
  if (earlier?.text !== event.text || earlier.channel === event.channel) return false;
  const { kind } = event.message;
  const twice = isGetStream(event) && isGetStream(earlier) && event.at - earlier.at < AT_ONCE_MS;
  // A client may use an id again, and then two responses are rightly alike.
  if (event.answers || (kind === "notification" && !twice)) return false;
  return {
    message: `The same ${kind === "request" || kind === "notification" ? kind : "response"} came on two streams of one session.`,
    atMost: kind === "notification" ? "warn" : undefined,
    marks: [event.text],
    after: [earlier],
    assertion: `[.answers[].messages[] | select(. == ${JSON.stringify(event.message.value)})] | length < 2`,
  };
}

export const noBroadcast: Rule = {
  id: "streams/no-broadcast",
  title: "Each message goes out on one stream",
  headline: "A message goes out on several streams",
  party: "server",
  clause: clauses.noBroadcast,
  transports: ["http"],
  fix: "Pick one of the session's open streams for each message.",
  explainedBy: ["streams/no-response-on-get"],
  watch(tally) {
    const latest = new Recent<string, MessageEvent>(REMEMBERED / 10);
    return {
      only: sentFrom("server"),
      message(event) {
        const { from, session, exchange } = event;
        if (from !== "server" || session.ambiguous || !isStream(exchange)) return;
        if (resumedAfter(exchange) !== undefined) return;
        tally.saw(event, broadcastBreach(event, latest.get(keyIn(event))));
        latest.set(keyIn(event), event);
      },
    };
  },
};
