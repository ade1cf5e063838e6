/** What a server sends for `subscriptions/listen`. */
import type { MessageEvent, TranscriptEvent } from "../../capture/events.ts";
import { Recent } from "../../capture/recent.ts";
import type { Breach } from "../../engine/check.ts";
import type { Rule, RuleHandlers } from "../../engine/rule.ts";
import { META } from "../../spec/names.ts";
import { arrayAt, at, brief, objectAt, type Json } from "../../wire/json.ts";
import { idKey, type Notification, type Request } from "../../wire/jsonrpc.ts";
import { cancellationClauses } from "../cancellation/clauses.ts";
import { cancelledId, isCancellation } from "../cancellation/notifications.ts";
import {
  isStream,
  keyIn,
  member,
  metaAt,
  noMessage,
  REMEMBERED,
  seenWhole,
} from "../common/events.ts";
import { soundRequest } from "../http/answer-type.ts";
import { subscriptionClauses as clauses } from "./clauses.ts";
import { taskExtensionClauses } from "../tasks/extension/clauses.ts";

const LISTEN = "subscriptions/listen";
const ACKNOWLEDGED = "notifications/subscriptions/acknowledged";

/** The member of a filter that asks for each notification. */
const FILTERS = new Map([
  ["notifications/tools/list_changed", "toolsListChanged"],
  ["notifications/prompts/list_changed", "promptsListChanged"],
  ["notifications/resources/list_changed", "resourcesListChanged"],
  ["notifications/resources/updated", "resourceSubscriptions"],
  ["notifications/tasks", "taskIds"],
]);
const REQUEST_SCOPED = ["notifications/progress", "notifications/message"];

interface Subscription {
  request: Request;
  asked: Pick<TranscriptEvent, "exchange">;
  heard: number;
  cancelledBy?: MessageEvent["from"];
}

interface Listeners {
  /** `subscription` is undefined for a change notification that names none that we know. */
  notified?(event: MessageEvent, notification: Notification, subscription?: Subscription): void;
  answered?(event: MessageEvent, subscription: Subscription): void;
}

function watchSubscriptions(listeners: Listeners): RuleHandlers {
  const byId = new Recent<string, Subscription>(REMEMBERED / 10);
  const byRequest = new WeakMap<Request, Subscription>();
  return {
    message(event) {
      const { from, message, during, answers, exchange } = event;
      if (from === "client" && message.kind === "request" && message.method === LISTEN) {
        const subscription = { request: message, asked: { exchange }, heard: 0 };
        byRequest.set(message, byId.set(keyIn(event, message.id), subscription));
      } else if (isCancellation(event)) {
        const subscription = byId.get(keyIn(event, cancelledId(event)));
        if (subscription) subscription.cancelledBy ??= from;
        // On stdio it is open to argument whether this notification is part of the stream.
        const stream = from === "server" && during && byRequest.get(during);
        if (stream && message.kind === "notification") listeners.notified?.(event, message, stream);
      } else if (from === "server" && message.kind === "notification") {
        const id = metaAt(event, META.subscriptionId);
        const subscription = during ? byRequest.get(during) : byId.get(keyIn(event, id));
        const belongs = !during && (FILTERS.has(message.method) || message.method === ACKNOWLEDGED);
        if (subscription || belongs) listeners.notified?.(event, message, subscription);
        if (subscription) subscription.heard++;
      } else if (from === "server" && answers) {
        const subscription = byRequest.get(answers);
        if (subscription) listeners.answered?.(event, subscription);
      }
    },
  };
}

const stepsBefore = ({ asked }: Subscription, event: MessageEvent) =>
  asked.exchange === event.exchange ? undefined : [asked];

export const acknowledgedFirst: Rule = {
  id: "subscriptions/acknowledged-first",
  title: "A subscription opens with its acknowledgment",
  headline: "A subscription does not open with its acknowledgment",
  party: "server",
  clause: clauses.acknowledgedFirst,
  fix: `Send ${ACKNOWLEDGED} before you register the listener.`,
  explainedBy: ["subscriptions/id-carried"],
  watch(tally) {
    const judge = (event: MessageEvent, subscription: Subscription, first: string) => {
      if (subscription.heard > 0) return;
      tally.saw(
        event,
        first !== ACKNOWLEDGED && {
          message: `A subscription's first message is ${first}, not its acknowledgment.`,
          marks: [event.text],
          after: stepsBefore(subscription, event),
          assertion: `.messages[0].method == "${ACKNOWLEDGED}"`,
        },
      );
    };
    return watchSubscriptions({
      notified: (event, { method }, subscription) =>
        subscription &&
        judge(event, subscription, method === ACKNOWLEDGED ? method : brief(method)),
      answered(event, subscription) {
        if (event.message.kind === "result" && !subscription.cancelledBy)
          judge(event, subscription, "its result");
      },
    });
  },
};

export const idCarried: Rule = {
  id: "subscriptions/id-carried",
  places: ["an integer", "a string"],
  title: "Each notification names its subscription",
  headline: "A notification does not name its subscription",
  party: "server",
  clause: clauses.idCarried,
  fix: `Put the id of the listen request, with its JSON type, under "${META.subscriptionId}" in _meta.`,
  explainedBy: ["subscriptions/only-requested"],
  watch: (tally) =>
    watchSubscriptions({
      notified(event, { method }, subscription) {
        const id = metaAt(event, META.subscriptionId);
        // On stdio, a change notification without an id may be about the request under way.
        const loose = id === undefined && method !== ACKNOWLEDGED;
        if (!subscription && !seenWhole(event, tally)) return;
        tally.saw(
          event,
          !(subscription && idKey(id) === idKey(subscription.request.id)) && {
            message: `${brief(method)} ${id === undefined ? "has no subscription id" : `has the subscription id ${brief(id)}, which is not the id of its listen request`}.`,
            atMost: loose && !subscription ? "warn" : undefined,
            marks: id === undefined ? member("method", method) : member(META.subscriptionId, id),
            assertion: noMessage(
              `.method == ${JSON.stringify(method)} and .params._meta["${META.subscriptionId}"] == ${idKey(id ?? null)}`,
            ),
          },
        );
      },
    }),
};

function asksFor(filter: Json | undefined, name: string): boolean {
  return at(filter, name) === true || arrayAt(filter, name).length > 0;
}

function unrequestedBreach(
  { method, params }: Notification,
  { request }: Subscription,
): Breach | false {
  const wanted = objectAt(request.params, "notifications");
  if (method === ACKNOWLEDGED) {
    const granted = params?.notifications;
    const extra = [...FILTERS.values()].find(
      (name) => asksFor(granted, name) && !asksFor(wanted, name),
    );
    return (
      extra !== undefined && {
        message: `The acknowledgment grants ${extra}, which the client did not ask for.`,
        clause: clauses.acknowledgedSubset,
        // The sentence has no keyword.
        atMost: "warn",
        marks: member(extra, at(granted, extra)),
        assertion: noMessage(
          `.params.notifications.${extra} | . != null and . != false and . != []`,
        ),
      }
    );
  }
  const filter = FILTERS.get(method);
  // Any other notification may be an extension's, asked for in that extension's way.
  const unasked = filter === undefined ? REQUEST_SCOPED.includes(method) : !asksFor(wanted, filter);
  return (
    unasked && {
      message: `A subscription carried ${brief(method)}, which the client did not ask for.`,
      marks: member("method", method),
      assertion: noMessage(`.method == "${method}"`),
    }
  );
}

export const onlyRequested: Rule = {
  id: "subscriptions/only-requested",
  title: "A subscription carries only what was asked for",
  headline: "A subscription carries what was not asked for",
  party: "server",
  clause: clauses.onlyRequested,
  covers: [clauses.acknowledgedSubset, taskExtensionClauses.noProgress],
  fix: "Keep each subscription's filter, and test every notification against it.",
  watch: (tally) =>
    watchSubscriptions({
      notified(event, notification, subscription) {
        if (!subscription) return;
        const breach = unrequestedBreach(notification, subscription);
        tally.saw(event, breach && { ...breach, after: stepsBefore(subscription, event) });
      },
    }),
};

export const closedGracefully: Rule = {
  id: "subscriptions/closed-gracefully",
  title: "A server that ends a subscription says so",
  headline: "A subscription ends without a closing result",
  party: "server",
  clause: clauses.closedGracefully,
  covers: [cancellationClauses.teardownAnnounced],
  // The two pages that say how to end a subscription each name only one of the two messages.
  atMost: "warn",
  fix: "Answer the listen request with a result before you close its stream; on stdio, send notifications/cancelled for it too.",
  explainedBy: ["subscriptions/acknowledged-first"],
  watch(tally) {
    const unannounced: [MessageEvent, Subscription][] = [];
    return {
      ...watchSubscriptions({
        answered(event, subscription) {
          if (event.message.kind !== "result" || subscription.cancelledBy === "client") return;
          if (event.session.transport !== "stdio") tally.saw(event);
          else if (unannounced.length < REMEMBERED) unannounced.push([event, subscription]);
        },
      }),
      end(event) {
        const { exchange, sent, unanswered } = event;
        if (soundRequest(sent)?.method !== LISTEN || unanswered.length === 0) return;
        if (!isStream(exchange) || exchange.ending !== "complete") return;
        tally.saw(event, {
          message:
            "The server closed a subscription's stream without answering the listen request.",
        });
      },
      // The notification may follow the result.
      finish() {
        for (const [event, { cancelledBy }] of unannounced) {
          tally.saw(
            event,
            !cancelledBy && {
              message: "The server ended a subscription without notifications/cancelled.",
              clause: cancellationClauses.teardownAnnounced,
            },
          );
        }
      },
    };
  },
};
