/** Hands events to rules. A long capture does so millions of times, so all is looked up once. */
import type { Emit, MessageEvent, TranscriptEvent } from "../../capture/events.ts";
import { messageOf } from "../../errors.ts";
import type { Account } from "./account.ts";
import type { Gate, Watcher } from "../rule.ts";

export interface Seat {
  account: Account;
  watcher: Watcher;
  /** The message of an exception in the rule. It sees no more events after that. */
  crash?: string;
}

interface Group {
  gate: Gate | undefined;
  ears: { seat: Seat; hear: Emit }[];
}

/** Returns the function that calls this handler of each of the rules. */
export function teller(seats: readonly Seat[], handler: TranscriptEvent["type"] | "any"): Emit {
  const groups: Group[] = [];
  for (const seat of seats) {
    const hear = seat.watcher[handler] as Emit | undefined;
    if (!hear) continue;
    const gate = handler === "message" ? seat.watcher.when : undefined;
    const group = groups.find((other) => other.gate === gate);
    if (group) group.ears.push({ seat, hear });
    else groups.push({ gate, ears: [{ seat, hear }] });
  }
  return (event) => {
    for (const group of groups) if (admits(group, event)) tell(group, event);
  };
}

function admits({ gate, ears }: Group, event: TranscriptEvent): boolean {
  try {
    return gate === undefined || gate(event as MessageEvent);
  } catch (error) {
    for (const { seat } of ears) seat.crash ??= messageOf(error);
    return false;
  }
}

function tell({ ears }: Group, event: TranscriptEvent): void {
  for (const { seat, hear } of ears) {
    try {
      if (seat.crash === undefined) hear(event);
    } catch (error) {
      seat.crash = messageOf(error);
    }
  }
}
