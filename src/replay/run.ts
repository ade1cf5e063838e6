/** Runs one fixture, and makes a result of it. */
import type { Exchange } from "../capture/exchange.ts";
import type { LinkOptions } from "../client/link.ts";
import { isHttp } from "../client/target.ts";
import type { Result, Verdict } from "../results/result.ts";
import type { Problem } from "../results/run.ts";
import { META } from "../spec/names.ts";
import { stringAt } from "../wire/json.ts";
import { messagesIn } from "../wire/jsonrpc.ts";
import { Player } from "../script/player.ts";
import { receivedOf, type Received } from "../script/received.ts";
import { assertFilter, assertSuccess, describe } from "./assertion.ts";
import type { Jq } from "./jq.ts";
import type { Fixture } from "./load.ts";
import type { Plan } from "./plan.ts";
import { sendSteps } from "./send.ts";
import { Stop } from "./stop.ts";

export interface FixtureRun {
  result: Result;
  /** All that was sent, whether or not the result keeps it. */
  exchanges: Exchange[];
  problem?: Problem;
}

export async function runFixture(
  fixture: Fixture,
  plan: Plan,
  jq: Jq,
  options: LinkOptions,
): Promise<FixtureRun> {
  const { target, origins } = plan;
  const { transport, severity = "fail" } = fixture.file.about;
  if (transport && transport !== (isHttp(target) ? "http" : "stdio")) {
    const message = `It tests something that only ${transport === "http" ? "HTTP" : "stdio"} has.`;
    return { result: resultOf(fixture, "skip", message, [], []), exchanges: [] };
  }
  const player = new Player(target, { ...options, origins });
  const { stop, answers, exchanges } = await play(fixture, plan, player, jq, options);
  const verdict = !stop ? "pass" : stop.verdict === "fail" ? severity : "inconclusive";
  const last = answers.at(-1);
  const message = stop?.message ?? `The last request got ${last && describe(last)}, as expected.`;
  const result = resultOf(fixture, verdict, message, answers, exchanges);
  const stderr = (stop && player.process?.stderr) || undefined;
  if (stderr) result.evidence.stderr = stderr;
  if (stop?.verdict !== "inconclusive") return { result, exchanges };
  return { result, exchanges, problem: { cause: stop.message, next: stop.next, stderr } };
}

async function play(fixture: Fixture, plan: Plan, player: Player, jq: Jq, options: LinkOptions) {
  let stop = await stopOf(() => sendSteps(player, plan, options)).finally(() => player.close());
  const answers = player.played.map(({ answer }, index) => ({
    name: plan.steps[index]?.request.name ?? null,
    ...receivedOf(answer),
  }));
  const exchanges = player.played.map(({ answer }) => answer.exchange);
  stop ??= await stopOf(async () => {
    if (fixture.filter) await assertFilter(fixture.filter, answers, jq);
    else assertSuccess(answers, exchanges);
  });
  if (stop?.verdict === "fail") stop = excuse(fixture, plan, answers) ?? stop;
  return { stop, answers, exchanges };
}

async function stopOf(work: () => Promise<void>): Promise<Stop | undefined> {
  try {
    await work();
    return undefined;
  } catch (error) {
    if (error instanceof Stop) return error;
    throw error;
  }
}

/** A server that would not let us in, or told us to slow down, has not failed the fixture. */
function excuse({ filter }: Fixture, { steps }: Plan, answers: Received[]): Stop | undefined {
  const expected = (status: number) => filter?.text.includes(String(status));
  if (answers[0]?.status === 401 && !steps[0]?.step.anonymous && !expected(401)) {
    return new Stop(
      "inconclusive",
      "The server wants credentials: the first request got 401.",
      'Run "mcp-witness login <url>", or name it with --against and add --bearer-env or --header.',
    );
  }
  if (!answers.some(({ status }) => status === 429) || expected(429)) return undefined;
  return new Stop("inconclusive", "The server throttled us with 429.", "Run it again later.");
}

function resultOf(
  { name, file: { about, path }, filter }: Fixture,
  verdict: Verdict,
  message: string,
  answers: Received[],
  exchanges: Exchange[],
): Result {
  const wrong = !["pass", "skip", "inconclusive"].includes(verdict);
  const summary = about.summary ?? (filter ? `${filter.path} holds.` : "Every request succeeds.");
  const own = { level: "MUST" as const, url: "", document: path };
  return {
    check: `fixture/${name}`,
    title: name,
    ...(wrong && { headline: `The fixture ${name} fails` }),
    verdict,
    party: about.party ?? "server",
    revision: revisionOf(answers, exchanges) ?? about.revision ?? "unknown",
    message,
    clause: { id: "fixture", ...(about.clause ?? own), summary },
    attempts: { made: verdict === "skip" ? 0 : 1, failed: wrong ? 1 : 0 },
    evidence: exchanges.length > 0 ? { trial: exchanges.map(kept), assertion: filter?.text } : {},
    fix: wrong && about.check ? `Run: mcp-witness explain ${about.check}` : undefined,
  };
}

const KEPT_CHARACTERS = 16_384;

/** The filter has seen the whole answer; a report needs only its start. */
function kept(step: Exchange): Exchange {
  const text = step.transport === "http" ? (step.response?.body ?? "") : step.lines.join("\n");
  if (text.length <= KEPT_CHARACTERS) return step;
  const start = text.slice(0, KEPT_CHARACTERS);
  const omitted = text.length - start.length;
  if (step.transport === "stdio") return { ...step, omitted, lines: start.split("\n") };
  return { ...step, omitted, response: step.response && { ...step.response, body: start } };
}

export function sentIn(step: Exchange) {
  const body = step.transport === "http" ? (step.request.body ?? "") : step.writes.join("");
  return messagesIn(body).filter((message) => message.kind === "request");
}

function revisionOf(answers: Received[], exchanges: Exchange[]): string | undefined {
  return [
    ...answers.map(({ response }) => stringAt(response, "result", "protocolVersion")),
    ...exchanges.flatMap(sentIn).map(({ params }) => stringAt(params, "_meta", META.version)),
  ].find((revision) => /^\d{4}-\d\d-\d\d$/.test(revision ?? ""));
}
