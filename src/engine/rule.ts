import type { EventOf, MessageEvent, Side, TranscriptEvent } from "../capture/events.ts";
import type { CaptureHeader } from "../capture/frames.ts";
import type { Breach, Check } from "./check.ts";
import type { RuleTraffic } from "./experiment.ts";
import type { Interest } from "./interests.ts";

/** Where a rule says what it saw. A rule that says nothing has passed nothing. */
export interface Tally {
  /** The event shows the required behaviour, or else this breach of it. */
  saw(event: TranscriptEvent, breach?: Breach | false): void;
  /** The event bears on the rule, but does not show enough to tell. */
  unsure(event: TranscriptEvent, why: string): void;
  readonly capture: Pick<CaptureHeader, "source" | "blind">;
}

/** Picks the messages that are worth a rule's look. */
export type MessageFilter = (event: MessageEvent) => boolean;

export type EventHandlers = {
  [Type in TranscriptEvent["type"]]?: (event: EventOf<Type>) => void;
} & {
  /** `message` gets only messages of these sorts. It costs nothing for the others. */
  only?: Interest;
  /** `message` gets only what passes. A gate that several rules share is asked once a message. */
  when?: MessageFilter;
};

/** A rule's handlers. They get only events of a revision and transport that the rule applies to. */
export type RuleHandlers = EventHandlers & {
  /** These get the events of every revision and of none, before the others: for what spans the eras. */
  inAnyRevision?: EventHandlers;
  /** The transcript has ended. */
  finish?: () => void;
};

/** A fold over the transcript, with no clock and no I/O. Its state lives in the closure. */
export interface Rule extends Check {
  /**
   * A server's rule is not shown answers that say nothing about MCP (a redirect, a demand for
   * credentials, throttling, a gateway's error), unless it is about those answers.
   */
  seesRefusals?: boolean;
  /** What `check` sends so that the rule has something to judge. Every rule sees that traffic. */
  traffic?: RuleTraffic;
  /** For a rule about clients, its row in the probe's table of declared and observed. */
  observes?: string;
  watch(tally: Tally): RuleHandlers;
}

/** The rules that bind servers and clients alike, each made once for either side. */
export function forBothSides(...makers: ((side: Side) => Rule)[]): Rule[] {
  return makers.flatMap((make) => [make("server"), make("client")]);
}
