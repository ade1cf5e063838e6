import { senderOf, type TranscriptEvent } from "../../capture/events.ts";
import type { CaptureHeader } from "../../capture/frames.ts";
import type { Clause, Level } from "../../spec/clause.ts";
import { isNegotiated, unknownExtensions } from "../../spec/extensions.ts";
import { META } from "../../spec/names.ts";
import { brief, objectAt } from "../../wire/json.ts";
import { LEGACY, type Revision, type Transport } from "../../spec/revisions.ts";
import { appliesTo, citationFor, clauseIn, severity, type Breach } from "../check.ts";
import { resultOf, type Outcome } from "../outcome.ts";
import { evidenceOf } from "./evidence.ts";
import { errorTextIn, noteNumber } from "./findings/examples.ts";
import { isResponse } from "../../wire/jsonrpc.ts";
import type { Evidence, Result } from "../../results/result.ts";
import { placeOfStep } from "../places/of-step.ts";
import type { Rule, Tally } from "../rule.ts";

interface Counts {
  made: number;
  failed: number;
  unsure?: string;
  counted?: Result["counted"];
  /** The numbers of the first exchanges that break the rule. */
  exchanges: number[];
  /** Where a rule that has places is broken. */
  places?: Set<string>;
  /** That of the rule's own clause. */
  level?: Level;
  /** The first of the gravest breaches. */
  worst?: { breach: Breach; gravity: number; evidence: () => Evidence; event: TranscriptEvent };
}

const COUNTED: Partial<Record<TranscriptEvent["type"], Result["counted"]>> = {
  message: "message",
  line: "message",
  sse: "event",
};

const GRAVITY = { advisory: 0, warn: 1, fail: 2 };

/** The revisions that a session may be in, when the capture shows only that it is legacy. */
export function candidates(transport: Transport): Revision[] {
  return transport === "http" ? LEGACY.slice(1) : LEGACY;
}

/** What one rule has seen, by revision. */
export class RuleTally implements Tally {
  readonly #byRevision = new Map<Revision, Counts>();
  /** Where the last event was counted, if another that holds needs no closer look. */
  #usual?: { revision: Revision; counts: Counts };

  constructor(
    readonly rule: Rule,
    readonly capture: Pick<CaptureHeader, "source" | "blind">,
    private readonly onBreach?: (result: Result, event: TranscriptEvent) => void,
  ) {}

  saw(event: TranscriptEvent, breach?: Breach | false): void {
    const usual = this.#usual;
    if (!breach && usual && usual.revision === event.revision) usual.counts.made++;
    else this.#note(event, breach);
  }

  #note(event: TranscriptEvent, breach?: Breach | false): void {
    const { revision } = event;
    if (!this.#negotiated(event, breach ? breach.clause : undefined)) return;
    const [unknown] = breach && breach.extensible ? unknownExtensions(receiverOf(event)) : [];
    if (breach && unknown !== undefined) {
      const why = `The extension ${brief(unknown)}, which we do not know, may allow that.`;
      return this.unsure(event, `${breach.message} ${why}`);
    }
    const counts = this.#counts(revision);
    if (!revision || !counts) return;
    counts.made++;
    counts.counted ??= COUNTED[event.type] ?? "exchange";
    if (!clauseIn(this.rule, revision)?.sources[revision]?.extension)
      this.#usual = { revision, counts };
    if (!breach) return;
    counts.failed++;
    noteNumber(counts.exchanges, event.exchange);
    if (this.rule.places && this.rule.party === "server") {
      const place = event.exchange && placeOfStep(event.exchange);
      if (place) (counts.places ??= new Set()).add(place);
    }
    if (event.assumed && !this.#alwaysMust(event.session.transport)) {
      breach = { ...breach, atMost: breach.atMost ?? "warn" };
    }
    counts.level ??= citationFor(this.rule, revision)?.level ?? "MAY";
    const level = breach.clause?.sources[revision]?.level ?? counts.level;
    const gravity = GRAVITY[severity(level, this.rule.atMost, breach.atMost)];
    const graver = gravity > (counts.worst?.gravity ?? -1);
    if (!graver && !this.onBreach) return;
    const worst = { breach, gravity, evidence: evidenceOf(event, breach), event };
    if (graver) counts.worst = worst;
    this.onBreach?.(resultOf(this.rule, revision, outcomeOf({ ...counts, worst })), event);
  }

  unsure(event: TranscriptEvent, why: string): void {
    const counts = this.#negotiated(event) && this.#counts(event.revision);
    if (counts) counts.unsure ??= why;
  }

  /** One result for each revision in which the rule saw something. */
  results(): Result[] {
    return [...this.#byRevision].map(([revision, counts]) => ({
      ...resultOf(this.rule, revision, outcomeOf(counts)),
      ...(counts.counted && { counted: counts.counted }),
      ...this.#placesOf(counts),
    }));
  }

  /** Exchange numbers mean something only to a user who has the capture. */
  #placesOf({ worst, exchanges }: Counts): Pick<Result, "exchanges" | "errorText"> {
    if (!worst || ["check", "probe"].includes(this.capture.source)) return {};
    const { event } = worst;
    const said = event.type === "message" && isResponse(event.message) ? event.message : undefined;
    const errorText =
      event.type === "login"
        ? event.error
        : errorTextIn(event.exchange, event.type === "end" ? event.response : said);
    return { exchanges: exchanges.toSorted((a, b) => a - b), ...(errorText && { errorText }) };
  }

  #negotiated(event: TranscriptEvent, closer?: Clause): boolean {
    const { revision, session } = event;
    if (!revision) return false;
    const clause = closer ?? clauseIn(this.rule, revision);
    if (!clause?.sources[revision]?.extension) return true;
    const client = clientOf(event);
    return isNegotiated(clause, revision, { client, server: session.server.capabilities });
  }

  #counts(revision: Revision | undefined): Counts | undefined {
    if (!revision) return undefined;
    let counts = this.#byRevision.get(revision);
    if (!counts && appliesTo(this.rule, revision))
      this.#byRevision.set(revision, (counts = { made: 0, failed: 0, exchanges: [] }));
    return counts;
  }

  #alwaysMust(transport: Transport): boolean {
    return candidates(transport).every(
      (revision) => citationFor(this.rule, revision)?.level === "MUST",
    );
  }
}

/** The client's capabilities. A modern client declares them anew in each request. */
function clientOf(event: TranscriptEvent) {
  const declared = objectAt(requestOf(event), "params", "_meta", META.clientCapabilities);
  return declared ?? event.session.client.capabilities;
}

/** The capabilities of the side that gets this event, or the client's if the server's are unseen. */
function receiverOf(event: TranscriptEvent) {
  const server = senderOf(event) === "client" && event.session.server.capabilities;
  return server || clientOf(event);
}

function requestOf(event: TranscriptEvent) {
  if (event.type === "message") return (event.answers ?? event.during ?? event.message).value;
  return "sent" in event && event.sent?.kind === "messages"
    ? event.sent.messages[0]?.value
    : undefined;
}

function outcomeOf({ made, failed, unsure, worst, places: where }: Counts): Outcome {
  const attempts = { made, failed };
  if (worst) {
    const { message, headline, atMost, clause, fix } = worst.breach;
    const evidence = worst.evidence();
    const places = where && failed < made ? [...where].sort() : undefined;
    return { kind: "broken", message, headline, attempts, places, evidence, atMost, clause, fix };
  }
  if (made === 0) return { kind: "inconclusive", message: unsure ?? "" };
  const message =
    made === 1
      ? "It held the one time that it applied."
      : `It held all ${made} times that it applied.`;
  return { kind: "held", message, attempts };
}
