/** Hands events to rules. A long capture does so millions of times, so all is looked up once. */
import type { Emit, MessageEvent, Side, TranscriptEvent } from "../../capture/events.ts";
import { messageOf } from "../../errors.ts";
import { memo } from "../../memo.ts";
import type { Message } from "../../wire/jsonrpc.ts";
import type { MessageSort } from "../interests.ts";
import type { RuleTally } from "./tally.ts";
import type { EventHandlers, MessageFilter, RuleHandlers } from "../rule.ts";

export interface ActiveRule {
  tally: RuleTally;
  handlers: RuleHandlers;
  /** The message of an exception in the rule. It sees no more events after that. */
  crash?: string;
}

type EventType = TranscriptEvent["type"];

interface Subscriber {
  active: ActiveRule;
  handlers: EventHandlers;
}

interface Group {
  filter: MessageFilter | undefined;
  listeners: { active: ActiveRule; handle: Emit }[];
}

/** Returns the function that hands an event to the rules that have a handler for it. */
export function dispatcher(
  activeRules: readonly ActiveRule[],
  handlersOf = (handlers: RuleHandlers): EventHandlers | undefined => handlers,
): Emit {
  const subscribers = activeRules.map((active) => ({
    active,
    handlers: handlersOf(active.handlers) ?? {},
  }));
  const byType: Partial<Record<EventType, Emit>> = { message: bySort(subscribers) };
  return (event) => (byType[event.type] ??= toEach(subscribers, event.type))(event);
}

/** Hands a message only to the rules that look at its sort. */
function bySort(subscribers: readonly Subscriber[]): Emit {
  const sortsWith = memo((): Record<Side, Partial<Record<Message["kind"], Emit>>> => ({
    client: {},
    server: {},
  }));
  const interestedIn = (sort: MessageSort) =>
    subscribers.filter(({ handlers }) => handlers.only?.(sort) ?? true);
  return (event) => {
    const { from, message, answers } = event as MessageEvent;
    const { kind } = message;
    const method = kind === "request" || kind === "notification" ? message.method : answers?.method;
    const known = sortsWith(method ?? "")[from];
    (known[kind] ??= toEach(interestedIn({ from, kind, method }), "message"))(event);
  };
}

function toEach(subscribers: readonly Subscriber[], type: EventType): Emit {
  const groups: Group[] = [];
  for (const { active, handlers } of subscribers) {
    const handle = handlers[type] as Emit | undefined;
    if (!handle) continue;
    const filter = type === "message" ? handlers.when : undefined;
    const group = groups.find((other) => other.filter === filter);
    if (group) group.listeners.push({ active, handle });
    else groups.push({ filter, listeners: [{ active, handle }] });
  }
  return (event) => {
    for (const group of groups) if (admits(group, event)) dispatch(group, event);
  };
}

function admits({ filter, listeners }: Group, event: TranscriptEvent): boolean {
  try {
    return filter === undefined || filter(event as MessageEvent);
  } catch (error) {
    for (const { active } of listeners) active.crash ??= messageOf(error);
    return false;
  }
}

function dispatch({ listeners }: Group, event: TranscriptEvent): void {
  for (const { active, handle } of listeners) {
    try {
      if (active.crash === undefined) handle(event);
    } catch (error) {
      active.crash = messageOf(error);
    }
  }
}
