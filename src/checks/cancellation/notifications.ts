import type { MessageEvent, Side } from "../../capture/events.ts";
import { Recent } from "../../capture/recent.ts";
import type { Rule, Tally, RuleHandlers } from "../../engine/rule.ts";
import { META } from "../../spec/names.ts";
import { LEGACY } from "../../spec/revisions.ts";
import { at, brief, type Json } from "../../wire/json.ts";
import { isResponse, type Request } from "../../wire/jsonrpc.ts";
import {
  idFor,
  keyIn,
  member,
  metaAt,
  noMessage,
  REMEMBERED,
  seenWhole,
} from "../common/events.ts";
import { SeenIds } from "../common/seen-ids.ts";
import { cancellationClauses as clauses } from "./clauses.ts";

const CANCELLED = "notifications/cancelled";

export function isCancellation({ message }: MessageEvent): boolean {
  return message.kind === "notification" && message.method === CANCELLED;
}

export const cancelledId = ({ message }: MessageEvent) => at(message.value, "params", "requestId");

/** Judges each cancellation from `side` by whether it names one of the requests that `counts` picks. */
function watchCancellations(
  side: Side,
  tally: Tally,
  counts: (event: MessageEvent, request: Request) => boolean,
  otherwise: string,
): RuleHandlers {
  const cancellable = new SeenIds();
  // Over HTTP a cancellation may overtake its request, which travels on another connection.
  const early = new Recent<string, MessageEvent>(REMEMBERED / 10);
  const accuse = (event: MessageEvent) => {
    const id = cancelledId(event);
    tally.saw(event, {
      message: `The ${side} cancelled ${id === undefined ? "no request in particular" : `the request ${brief(id)}, ${otherwise}`}.`,
      marks: member("requestId", id),
      assertion: noMessage(`.method == "${CANCELLED}"`),
    });
  };
  return {
    message(event) {
      const { message, session } = event;
      if (message.kind === "request" && counts(event, message)) {
        cancellable.add(event, message.id);
        early.delete(keyIn(event, message.id));
      }
      if (event.from !== side || !isCancellation(event) || !seenWhole(event, tally)) return;
      // Without a session, nothing ties a client's notification to its requests.
      if (side === "client" && session.ambiguous) return;
      const key = keyIn(event, cancelledId(event));
      if (cancellable.has(event, cancelledId(event))) tally.saw(event);
      else if (session.transport === "stdio") accuse(event);
      else early.set(key, event);
    },
    finish: () => early.values().forEach(accuse),
  };
}

export const ownRequest = (side: Side): Rule => ({
  ...idFor(side, "cancellation/own-request", "client/cancels-own-request"),
  title: "A cancellation names a request that its sender made",
  headline: "A cancellation names no request that its sender made",
  clause: clauses.ownRequest,
  revisions: side === "server" ? LEGACY : undefined,
  fix: "Cancel only your own requests, by their id with its JSON type. To give up on the other side's request, answer it with an error.",
  watch: (tally) =>
    watchCancellations(side, tally, ({ from }) => from === side, "which it had not made"),
});

export const serverOnlyListen: Rule = {
  id: "cancellation/server-only-listen",
  title: "A modern server cancels nothing but a subscription",
  headline: "A modern server cancels something other than a subscription",
  party: "server",
  clause: clauses.serverOnlyListen,
  fix: "To give up on a request, answer it with an error.",
  watch: (tally) =>
    watchCancellations(
      "server",
      tally,
      (_, { method }) => method === "subscriptions/listen",
      "which is no subscription",
    ),
};

interface Cancelled {
  steps: MessageEvent[];
  /** The server has answered a request that was sent later, so it has read the cancellation. */
  read?: MessageEvent;
}

/** The id of the request that a server's message is about. */
function subjectOf(event: MessageEvent, owners: Recent<string, Json>): Json | undefined {
  const { message } = event;
  if (isResponse(message)) return message.id;
  if (message.method !== "notifications/progress") return metaAt(event, META.subscriptionId);
  return owners.get(keyIn(event, message.params?.progressToken));
}

export const silenceAfter: Rule = {
  id: "cancellation/silence-after",
  title: "Nothing more is sent for a request once it is cancelled",
  headline: "More is sent for a request after it is cancelled",
  party: "server",
  clause: clauses.silenceAfter,
  transports: ["stdio"],
  // Another clause lets a server overlook the cancellation of what it cannot stop.
  atMost: "warn",
  fix: "On notifications/cancelled, abort the handler and drop whatever it still sends.",
  watch(tally) {
    const open = new Recent<string, MessageEvent>(REMEMBERED / 10);
    const owners = new Recent<string, Json>(REMEMBERED);
    const cancelled = new Recent<string, Cancelled>(REMEMBERED / 10);
    const unread = new Recent<number, Cancelled[]>(REMEMBERED);
    const barriers = new WeakMap<Request, Cancelled[]>();

    const fromClient = (event: MessageEvent) => {
      const { message, channel } = event;
      if (message.kind === "request") {
        open.set(keyIn(event, message.id), event);
        cancelled.delete(keyIn(event, message.id));
        const token = metaAt(event, "progressToken");
        if (token !== undefined) owners.set(keyIn(event, token), message.id);
        barriers.set(message, unread.get(channel) ?? []);
        return unread.delete(channel);
      }
      const asked = isCancellation(event) && open.get(keyIn(event, cancelledId(event)));
      if (!asked) return;
      const entry = cancelled.set(keyIn(event, cancelledId(event)), { steps: [asked, event] });
      unread.obtain(channel, () => []).push(entry);
    };

    const fromServer = (event: MessageEvent) => {
      const { answers } = event;
      for (const entry of (answers && barriers.get(answers)) ?? []) {
        entry.read = event;
        tally.saw(event);
      }
      if (answers) open.delete(keyIn(event, answers.id));
      const id = subjectOf(event, owners);
      const entry = cancelled.get(keyIn(event, id));
      if (!entry?.read) return;
      tally.saw(event, {
        message: `The server sent more for the request ${brief(id)} after it had read its cancellation.`,
        marks: [event.text],
        // A replay files the message under the cancelled request, and not under the last one.
        assertion: `all(.answers[].messages[]; . != ${JSON.stringify(event.message.value)})`,
        after: [...entry.steps, entry.read].filter(({ exchange }) => exchange !== event.exchange),
      });
    };
    return {
      message: (event) => (event.from === "client" ? fromClient(event) : fromServer(event)),
    };
  },
};
