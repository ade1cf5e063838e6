import { senderOf, type Emit, type TranscriptEvent } from "../../capture/events.ts";
import type { CaptureHeader, Frame } from "../../capture/frames.ts";
import { Transcript } from "../../capture/transcript.ts";
import { messageOf } from "../../errors.ts";
import type { Revision, Transport } from "../../spec/revisions.ts";
import { Account, candidates } from "./account.ts";
import { appliesTo, resultOf } from "../check.ts";
import type { Party, Result } from "../../results/result.ts";
import { refusalIn } from "../../capture/refusals.ts";
import type { Rule } from "../rule.ts";
import { teller, type Seat } from "./seats.ts";

export interface JudgeOptions {
  rules: readonly Rule[];
  /** Whom to judge. By default everyone, except the side that we played ourselves. */
  parties?: readonly Party[];
  /** Called for each breach as it is seen. */
  onBreach?: (result: Result, event: TranscriptEvent) => void;
  /** Called for each event, whether or not its revision is known. */
  onEvent?: Emit;
}

/** The rules that apply to one revision on one transport, by the type of event that they handle. */
interface Bench {
  revision: Revision;
  seats: Seat[];
  transport: Transport;
  assumed: boolean;
  byType: Map<TranscriptEvent["type"], { usual: Emit; refused: Emit }>;
}

function partiesIn(source: CaptureHeader["source"]): Party[] {
  if (source === "check") return ["server", "intermediary"];
  return source === "probe" ? ["client"] : ["server", "client", "intermediary"];
}

/** Applies rules to frames as they come. */
export class Judge {
  readonly #transcript: Transcript;
  readonly #seats: Seat[];
  readonly #benches: Bench[] = [];

  constructor(header: Pick<CaptureHeader, "source" | "blind">, options: JudgeOptions) {
    const { rules, parties = partiesIn(header.source), onBreach, onEvent } = options;
    this.#seats = rules
      .filter((rule) => parties.includes(rule.party))
      .map((rule) => {
        const account = new Account(rule, header, onBreach);
        return { account, watcher: rule.watch(account) };
      });
    const tellAll = teller(this.#seats, "any");
    this.#transcript = new Transcript(header, (event) => {
      onEvent?.(event);
      tellAll(event);
      this.#hear(event);
    });
  }

  /** How many HTTP exchanges were not MCP, by what they held. */
  get others(): ReadonlyMap<string, number> {
    return this.#transcript.others;
  }

  push(frame: Frame): void {
    this.#transcript.push(frame);
  }

  finish(): Result[] {
    this.#transcript.end();
    for (const seat of this.#seats) {
      try {
        if (seat.crash === undefined) seat.watcher.finish?.();
      } catch (error) {
        seat.crash = messageOf(error);
      }
    }
    return this.results();
  }

  /** The results so far: one for each rule and revision. A rule that saw nothing is a skip. */
  results(): Result[] {
    const newestFirst = this.#benches.toSorted((a, b) => b.revision.localeCompare(a.revision));
    return this.#seats.flatMap((seat) => {
      const { account, crash } = seat;
      const revision = newestFirst.find(({ seats }) => seats.includes(seat))?.revision;
      const results = account.results();
      if (!revision) return results;
      if (crash !== undefined) {
        const message = `This rule failed, which is a bug in mcp-witness: ${crash}`;
        const seen = results.filter(({ attempts }) => attempts.failed > 0);
        return [...seen, resultOf(account.rule, revision, { kind: "inconclusive", message })];
      }
      if (results.length > 0) return results;
      const message = "Nothing in the traffic put it to the test.";
      return [resultOf(account.rule, revision, { kind: "skipped", message })];
    });
  }

  #hear(event: TranscriptEvent): void {
    if (!event.revision) return;
    // Only one revision has batches, so a batch dates a session that nothing else does.
    if (event.assumed && holdsBatch(event)) event = { ...event, revision: "2025-03-26" };
    const bench = this.#bench(event.revision as Revision, event.session.transport, event.assumed);
    let tell = bench.byType.get(event.type);
    if (!tell) {
      const seeRefusals = bench.seats.filter(
        ({ account: { rule } }) => rule.party === "client" || rule.seesRefusals,
      );
      tell = { usual: teller(bench.seats, event.type), refused: teller(seeRefusals, event.type) };
      bench.byType.set(event.type, tell);
    }
    if (refusalIn(event.exchange) !== undefined && senderOf(event) === "server")
      tell.refused(event);
    else tell.usual(event);
  }

  #bench(revision: Revision, transport: Transport, assumed = false): Bench {
    for (const bench of this.#benches) {
      if (bench.revision === revision && bench.transport === transport && bench.assumed === assumed)
        return bench;
    }
    const revisions = assumed && transport !== "sse" ? candidates(transport) : [revision];
    const seats = this.#seats.filter(({ account }) =>
      revisions.every((each) => appliesTo(account.rule, each, transport)),
    );
    const bench = { revision, transport, assumed, seats, byType: new Map() };
    this.#benches.push(bench);
    return bench;
  }
}

function holdsBatch(event: TranscriptEvent): boolean {
  if (event.type === "message") return event.batch;
  if (event.type === "line") return event.line.batch;
  return "sent" in event && event.sent?.kind === "messages" && event.sent.batch;
}
