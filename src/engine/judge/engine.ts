import { inOrder } from "../../order.ts";
import { senderOf, type Emit, type TranscriptEvent } from "../../capture/events.ts";
import type { CaptureHeader, Frame } from "../../capture/frames.ts";
import { Transcript } from "../../capture/transcript.ts";
import { messageOf } from "../../errors.ts";
import type { Revision, Transport } from "../../spec/revisions.ts";
import { RuleTally, candidates } from "./tally.ts";
import { resultOf } from "../outcome.ts";
import { appliesTo } from "../check.ts";
import type { Party, Result } from "../../results/result.ts";
import { refusalIn } from "../../capture/refusals.ts";
import type { Problem } from "../../results/run.ts";
import type { Rule } from "../rule.ts";
import { dispatcher, type ActiveRule } from "./dispatch.ts";
import { UnreadTraffic } from "./unread.ts";

export interface JudgeOptions {
  rules: readonly Rule[];
  /** Whom to judge. By default everyone, except the side that we played ourselves. */
  parties?: readonly Party[];
  /** Called for each breach as it is seen. */
  onBreach?: (result: Result, event: TranscriptEvent) => void;
  /** Called for each event, whether or not its revision is known. */
  onEvent?: Emit;
}

/** The rules that apply to one revision on one transport. */
interface RuleSet {
  revision: Revision;
  activeRules: ActiveRule[];
  transport: Transport;
  assumed: boolean;
  usual: Emit;
  /** For an answer that says nothing about MCP. */
  refused: Emit;
}

function partiesIn(source: CaptureHeader["source"]): Party[] {
  if (source === "check") return ["server", "intermediary"];
  return source === "probe" ? ["client"] : ["server", "client", "intermediary"];
}

/** Applies rules to frames as they come. */
export class Judge {
  readonly #transcript: Transcript;
  readonly #unread: UnreadTraffic;
  readonly #activeRules: ActiveRule[];
  readonly #ruleSets: RuleSet[] = [];

  constructor(header: Pick<CaptureHeader, "source" | "blind">, options: JudgeOptions) {
    const { rules, parties = partiesIn(header.source), onBreach, onEvent } = options;
    this.#activeRules = rules
      .filter((rule) => parties.includes(rule.party))
      .map((rule) => {
        const tally = new RuleTally(rule, header, onBreach);
        return { tally, handlers: rule.watch(tally) };
      });
    const dispatchToAll = dispatcher(this.#activeRules, ({ inAnyRevision }) => inAnyRevision);
    this.#unread = new UnreadTraffic(header.source, parties.includes("server"));
    this.#transcript = new Transcript(header, (event) => {
      this.#unread.saw(event);
      onEvent?.(event);
      dispatchToAll(event);
      this.#dispatch(event);
    });
  }

  /** How many HTTP exchanges were not MCP, by what they held. */
  get others(): ReadonlyMap<string, number> {
    return this.#transcript.others;
  }

  /** Why the rules could not read all of the traffic, if they could not. */
  get unread(): Problem | undefined {
    const crashed = this.#activeRules.filter(({ crash }) => crash !== undefined);
    return this.#unread.problem(crashed.map(({ tally }) => tally.rule.id));
  }

  push(frame: Frame): void {
    this.#transcript.push(frame);
  }

  finish(): Result[] {
    this.#transcript.end();
    for (const active of this.#activeRules) {
      try {
        if (active.crash === undefined) active.handlers.finish?.();
      } catch (error) {
        active.crash = messageOf(error);
      }
    }
    return this.results();
  }

  /** The results so far: one for each rule and revision. A rule that saw nothing is a skip. */
  results(): Result[] {
    const newestFirst = this.#ruleSets.toSorted((a, b) => inOrder(b.revision, a.revision));
    return this.#activeRules.flatMap((active) => {
      const { tally, crash } = active;
      const revision = newestFirst.find(({ activeRules }) =>
        activeRules.includes(active),
      )?.revision;
      const results = tally.results();
      if (!revision) return results;
      if (crash !== undefined) {
        const message = `This rule failed, which is a bug in mcp-witness: ${crash}`;
        const seen = results.filter(({ attempts }) => attempts.failed > 0);
        return [...seen, resultOf(tally.rule, revision, { kind: "inconclusive", message })];
      }
      if (results.length > 0) return results;
      const message = "Nothing in the traffic put it to the test.";
      return [resultOf(tally.rule, revision, { kind: "skipped", message })];
    });
  }

  #dispatch(event: TranscriptEvent): void {
    if (!event.revision) return;
    // Only one revision has batches, so a batch dates a session that nothing else does.
    if (event.assumed && holdsBatch(event)) event = { ...event, revision: "2025-03-26" };
    const ruleSet = this.#ruleSet(
      event.revision as Revision,
      event.session.transport,
      event.assumed,
    );
    if (refusalIn(event.exchange) !== undefined && senderOf(event) === "server")
      ruleSet.refused(event);
    else ruleSet.usual(event);
  }

  #ruleSet(revision: Revision, transport: Transport, assumed = false): RuleSet {
    for (const ruleSet of this.#ruleSets) {
      if (
        ruleSet.revision === revision &&
        ruleSet.transport === transport &&
        ruleSet.assumed === assumed
      )
        return ruleSet;
    }
    const revisions = assumed && transport !== "sse" ? candidates(transport) : [revision];
    const activeRules = this.#activeRules.filter(({ tally }) =>
      revisions.every((each) => appliesTo(tally.rule, each, transport)),
    );
    const seeRefusals = activeRules.filter(
      ({ tally: { rule } }) => rule.party === "client" || rule.seesRefusals,
    );
    const [usual, refused] = [dispatcher(activeRules), dispatcher(seeRefusals)];
    const ruleSet = { revision, transport, assumed, activeRules, usual, refused };
    this.#ruleSets.push(ruleSet);
    return ruleSet;
  }
}

function holdsBatch(event: TranscriptEvent): boolean {
  if (event.type === "message") return event.batch;
  if (event.type === "line") return event.line.batch;
  return "sent" in event && event.sent?.kind === "messages" && event.sent.batch;
}
