/** What every format says, in the same words and the same order. None of it is escaped yet. */
import type { Report } from "../results/report.ts";
import type { Result } from "../results/result.ts";
import type { Counts, Peer, ReportTarget, Run } from "../results/run.ts";
import type { Settlement } from "../results/settlement.ts";
import { turnsRed } from "../results/summary.ts";
import { word } from "../script/shell/words.ts";
import { durationText, plural, STANDINGS, type Standing } from "./words.ts";

export * from "./words.ts";

export const standingOf = (result: Result): Standing =>
  result.accepted === undefined ? result.verdict : "accepted";

export const isFault = ({ verdict }: Result) =>
  verdict === "fail" || verdict === "warn" || verdict === "advisory";

export function worstFirst(results: readonly Result[]): Result[] {
  const rank = (result: Result) => STANDINGS.indexOf(standingOf(result));
  return results.toSorted((a, b) => rank(a) - rank(b));
}

export function attemptsText(result: Pick<Result, "attempts" | "counted">): string {
  const { attempts, counted = "attempt" } = result;
  if (attempts.made === 0) return "not attempted";
  const all = plural(attempts.made, counted);
  if (attempts.failed === 0) return all;
  return `${result.counted ? "in" : "failed"} ${attempts.failed} of ${all}`;
}

export const partyText = ({ party, component }: Result): string => component ?? party;

/** What is wrong, or what holds. A fault in an older report has only the expectation to go by. */
export function titleOf(result: Result): string {
  const { server, title, headline } = result;
  const text = isFault(result) ? (headline ?? `Not met: ${title}`) : title;
  return server === undefined ? text : `${server}: ${text}`;
}

export const revisionsText = ({ revision, alsoIn = [] }: Result) =>
  [revision, ...alsoIn].join(", ");

export const dayOf = (run: Pick<Run, "startedAt">) => run.startedAt.slice(0, 10);

export function targetText(target: ReportTarget | undefined): string | undefined {
  if (target?.kind === "stdio") return target.command.map((text) => word(text)).join(" ");
  return target?.kind === "http" ? target.url : target?.path;
}

export const peerName = (peer: Peer | undefined) =>
  [peer?.name, peer?.version].filter(Boolean).join(" ");

/** Whom or what the report is about. */
export function subjectOf(report: Report): string {
  if (report.fleet) return plural(report.fleet.servers.length, "server");
  const peer = report.command === "probe" ? report.client : report.server;
  const pair = report.command !== "probe" && report.client?.name && report.server?.name;
  if (pair) return `${peerName(report.client)} and ${peerName(report.server)}`;
  return (
    peerName(peer) ||
    (targetText(report.target) ?? `an unnamed ${report.command === "probe" ? "client" : "server"}`)
  );
}

/** How and when the verdicts were reached, as labelled facts. */
export function factsOf(run: Run): [label: string, text: string][] {
  const about = (peer: Peer | undefined) =>
    peer && [peerName(peer), peer.transport, peer.revisions.join(", ")].filter(Boolean).join(" · ");
  const facts: [string, string | undefined][] = [
    ["Target", targetText(run.target)],
    ["Server", about(run.server)],
    ["Client", about(run.client)],
    ["Method", `${run.method} · ${dayOf(run)} · ${durationText(run.durationMs)}`],
    ["Given", run.conditions?.join("; ")],
  ];
  return facts.filter((fact): fact is [string, string] => Boolean(fact[1]));
}

export const problemsOf = (report: Report) =>
  [{ ...report, name: undefined }, ...(report.fleet?.servers ?? [])].flatMap((run) =>
    run.problem ? [{ ...run.problem, server: run.name, attempts: startText(run) }] : [],
  );

/** A server that never started has failed no attempt, and has made none either. */
function startText({ target, summary: { verdicts } }: Run): string | undefined {
  const judged = verdicts.pass + verdicts.fail + verdicts.warn + verdicts.advisory;
  return judged === 0 && target && target.kind !== "file" ? "0 of 1 attempts" : undefined;
}

export function countsText(counts: Counts): string {
  const parts = [
    `${counts.fail} failed`,
    counts.warn && plural(counts.warn, "warning"),
    counts.advisory && plural(counts.advisory, "advisory", "advisories"),
    counts.inconclusive && `${counts.inconclusive} inconclusive`,
    counts.skip && `${counts.skip} skipped`,
    `${counts.pass} passed`,
  ];
  return parts.filter(Boolean).join(", ");
}

export function scoreText({ summary: { score } }: Run): string {
  if (score.of === 0) return "No check that rests on a MUST or SHOULD reached a verdict.";
  return `${score.passed} of ${score.of} checks that rest on a MUST or SHOULD and reached a verdict passed.`;
}

export function callsText({ calls }: Run): string | undefined {
  if (!calls) return undefined;
  return calls.map(({ tool, times }) => `${tool} ×${times}`).join(", ") || "no tool";
}

export function blameText({ party, alsoAtFault = [] }: Settlement): string {
  if (party === "none") return "Neither side is at fault";
  if (party === "undetermined") return "The evidence does not say who is at fault";
  const parties = [party, ...alsoAtFault];
  return `The ${parties.join(" and the ")} ${parties.length > 1 ? "are" : "is"} at fault`;
}

export interface Headline {
  tone: Standing;
  text: string;
}

/** The verdict in a line. It claims no more than what was seen. */
export function headlineOf(report: Report): Headline {
  const { settlement, results, gate, summary } = report;
  if (settlement) {
    const calm = { none: "pass", undetermined: "inconclusive" } as Record<string, Standing>;
    return { tone: calm[settlement.party] ?? "fail", text: blameText(settlement) };
  }
  const count = (standing: Standing) => results.filter((r) => standingOf(r) === standing).length;
  const problems = problemsOf(report).length;
  const also = (...parts: (string | 0 | false | undefined)[]) => parts.filter(Boolean).join("; ");
  const stale =
    gate?.stale.length &&
    plural(gate.stale.length, "baseline entry is", "baseline entries are") + " stale";
  const known = count("accepted") && `${plural(count("accepted"), "known fault")} accepted`;
  const lacking =
    report.fleet && !report.problem
      ? `no verdict on ${plural(problems, "server")}`
      : "the run is incomplete";
  if (count("fail") > 0) {
    const broken =
      report.command === "replay"
        ? `${plural(count("fail"), "fixture")} failed`
        : `${plural(count("fail"), "MUST is", "MUSTs are")} broken`;
    return { tone: "fail", text: also(broken, problems && lacking, stale, known) };
  }
  if (stale) return { tone: "fail", text: also(stale, problems && lacking, known) };
  const { pass, fail, warn, advisory, inconclusive } = summary.verdicts;
  if (pass + fail + warn + advisory === 0) {
    return {
      tone: "inconclusive",
      text: problems ? "No verdict" : "No verdict: nothing was judged",
    };
  }
  const rest = [
    count("warn") && plural(count("warn"), "warning"),
    gate?.failOn === "advisory" &&
      count("advisory") &&
      plural(count("advisory"), "advisory", "advisories"),
    inconclusive && `${inconclusive} inconclusive`,
    known,
  ];
  const clean =
    report.command === "replay"
      ? "No fixture failed"
      : `No ${fail > 0 ? "new " : ""}MUST was seen broken`;
  if (problems) return { tone: "inconclusive", text: also(`No full verdict: ${lacking}`, ...rest) };
  const tone = results.some((result) => turnsRed(result, report))
    ? "fail"
    : count("warn")
      ? "warn"
      : "pass";
  return { tone, text: also(clean, ...rest) };
}

export const distinctChecks = (results: readonly Result[]) => [
  ...new Set(results.map(({ check }) => check)),
];

/** The sentence, or our summary marked as one. */
export function clauseText({ quote, summary }: Result["clause"]): string {
  return quote === undefined ? `In summary: ${summary}` : `“${quote}”`;
}

/** A stored report may come from anyone, so only a web address becomes a link. */
export function linkOf({ url }: Result["clause"]): string | undefined {
  return /^https?:\/\//.test(url) && URL.canParse(url) ? new URL(url).href : undefined;
}

export function entryName({ check, server }: { check: string; server?: string }): string {
  return server === undefined ? check : `${check} on ${server}`;
}

export function staleText({ reason }: { reason: string }, baseline = "the baseline"): string {
  return `Remove it from ${baseline}, or run with --update-baseline. Its reason was: ${reason}`;
}
