/** Hands events to rules. A long capture does so millions of times, so all is looked up once. */
import type { Emit, MessageEvent, Side, TranscriptEvent } from "../../capture/events.ts";
import { messageOf } from "../../errors.ts";
import { memo } from "../../memo.ts";
import type { Message } from "../../wire/jsonrpc.ts";
import type { MessageSort } from "../interests.ts";
import type { RuleTally } from "./tally.ts";
import type { MessageFilter, RuleHandlers } from "../rule.ts";

export interface ActiveRule {
  tally: RuleTally;
  handlers: RuleHandlers;
  /** The message of an exception in the rule. It sees no more events after that. */
  crash?: string;
}

type HandlerName = TranscriptEvent["type"] | "any";

interface Group {
  filter: MessageFilter | undefined;
  listeners: { active: ActiveRule; handle: Emit }[];
}

/** Returns the function that calls this handler of each of the rules. */
export function dispatcher(activeRules: readonly ActiveRule[], handler: HandlerName): Emit {
  return handler === "message" ? bySort(activeRules) : toEach(activeRules, handler);
}

/** Hands a message only to the rules that look at its sort. */
function bySort(activeRules: readonly ActiveRule[]): Emit {
  const sortsWith = memo((): Record<Side, Partial<Record<Message["kind"], Emit>>> => ({
    client: {},
    server: {},
  }));
  const interestedIn = (sort: MessageSort) =>
    activeRules.filter(({ handlers }) => handlers.only?.(sort) ?? true);
  return (event) => {
    const { from, message, answers } = event as MessageEvent;
    const { kind } = message;
    const method = kind === "request" || kind === "notification" ? message.method : answers?.method;
    const known = sortsWith(method ?? "")[from];
    (known[kind] ??= toEach(interestedIn({ from, kind, method }), "message"))(event);
  };
}

function toEach(activeRules: readonly ActiveRule[], handler: HandlerName): Emit {
  const groups: Group[] = [];
  for (const active of activeRules) {
    const handle = active.handlers[handler] as Emit | undefined;
    if (!handle) continue;
    const filter = handler === "message" ? active.handlers.when : undefined;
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
