/** Who is at fault for one cause: the client's rules first, then what the server had to accept. */
import { repeatsFor } from "../../client/reducer.ts";
import { citationFor, severity } from "../../engine/check.ts";
import { resultOf } from "../../engine/outcome.ts";
import type { Result } from "../../results/result.ts";
import { refusalIn } from "../../capture/refusals.ts";

import { cite } from "../../spec/cite.ts";
import { ERROR } from "../../spec/names.ts";
import type { Revision } from "../../spec/revisions.ts";
import { clientBreaches, distinct, explains, serverBreaches } from "../read/breaches.ts";
import type { Background, ReducedFailure } from "../reduce/reduction.ts";
import { settleChecks } from "../../checks/settle/rulings.ts";
import { decidingStep, evidenceOf, exchangesOf, expectedOf } from "./evidence.ts";
import { permissionFor } from "./permissions.ts";
import { capitalized, type ReproCase, type Ruling } from "./ruling.ts";
import type { Permitted, Permission } from "./permission.ts";
import { methodOf, nameOf, requestsOf } from "../../script/step.ts";
import type { Symptom } from "../outcome/symptom.ts";
import { unanswered } from "../read/turns.ts";

export function reproCaseOf(cause: ReducedFailure, result?: Result): ReproCase {
  const { trial = [], control, assertion = "" } = evidenceOf(cause);
  const expected = expectedOf(decidingStep(cause.trial), cause.differences);
  return {
    trial,
    control,
    expected,
    refused: cause.symptom.code,
    assertion,
    tries: repeatsFor(cause.attempts),
    result,
  };
}

/** What fails and when, as a sentence. */
export function describeFailure({ trial, symptom, differences }: ReducedFailure): string {
  const step = decidingStep(trial);
  const gets = `${step ? nameOf(step) : "the session"} gets ${symptom.text}`;
  const when = differences
    .filter(({ kind }) => kind !== "request")
    .map(({ description }) => description);
  return capitalized(
    when.length > 0
      ? `${gets} when ${when.join(" and ")}.`
      : `${gets}, also when it is sent by hand.`,
  );
}

function trialsOf({
  attempts,
  controlAttempts,
  differences,
  minimal,
  control,
}: ReducedFailure): string {
  const counts = `That failed ${attempts.failed} of ${attempts.made} times`;
  if (!control) return `${counts}.`;
  const other = differences.some(({ kind }) => kind === "request")
    ? "a plain request"
    : "the control";
  const several = differences.filter(({ kind }) => kind !== "request").length > 1;
  const needed = !minimal
    ? " Fewer differences may be enough."
    : several
      ? " None of these differences fails without the others."
      : "";
  return `${counts}, and ${other} ${controlAttempts.failed} of ${controlAttempts.made}.${needed}`;
}

/** The same, where the reader has just been told what the file shows. */
function narrowingOf(cause: ReducedFailure, recorded?: Symptom): string {
  if (cause.symptom.text !== recorded?.text) return describeFailure(cause);
  const named = cause.differences.filter(({ kind }) => kind !== "request");
  if (named.length === 0) return "It gets the same when it is sent by hand.";
  const when = named.map(({ description }) => description).join(" and ");
  return `The by-hand exchange gets the same when ${when}.`;
}

export function ruleOnDifferences(cause: ReducedFailure, background: Background): Ruling {
  const { revision, recorded } = background;
  const permissions = cause.differences.map((difference) =>
    permissionFor(difference, cause, background),
  );
  const clients = clientResults(cause, permissions, revision);
  const server = serverResult(cause, permissions, revision);
  const [client] = clients;
  const opening = [narrowingOf(cause, recorded), trialsOf(cause)];
  const ruled = (party: Ruling["party"], results: Result[], ...sentences: string[]): Ruling => ({
    party,
    sentences: [...opening, ...sentences],
    differences: cause.differences.map(({ description }, at) => {
      const permission = permissions[at] ?? { kind: "silent" };
      const clause = citationOf(permission, revision);
      // Beside a client's breach, a difference that a clause permits convicts nobody.
      if (party === "client")
        return permission.kind === "permitted" &&
          permissions.some(({ kind }) => kind !== "permitted")
          ? { description }
          : { description, party, clause: client?.clause };
      return party === "server"
        ? { description, party, clause: clause ?? server?.clause }
        : { description, clause };
    }),
    results,
    attempts: cause.attempts,
    cases: [reproCaseOf(cause, results[0])],
  });

  if (client && (client.verdict === "fail" || server?.verdict !== "fail")) {
    const ruling = ruled(
      "client",
      clients,
      `The client ${faultOf(client)} (${client.clause.document}): ${client.message}`,
    );
    const also =
      cause.symptom.kind === "crash" || cause.symptom.kind === "wrong-id" ? server : undefined;
    if (!also) return ruling;
    const sentence = `The server is at fault as well: it may refuse such input, but not so (${also.clause.document}).`;
    return {
      ...ruling,
      also: ["server"],
      results: [...clients, also],
      sentences: [...ruling.sentences, sentence],
    };
  }
  if (server) {
    const conforms =
      cause.differences.length > 0 && !client ? "The client breaks no rule in this. " : "";
    return ruled(
      "server",
      [server, ...clients],
      `${conforms}The server ${faultOf(server)} (${server.clause.document}).`,
    );
  }
  const right = permissions.find((permission) => permission.kind === "refusable");
  if (right) return ruled("none", [], `Neither side breaks a rule. ${right.why}`);
  const [breach] = brokenInLastAnswer(cause.trial).filter(({ verdict }) => verdict === "fail");
  if (breach) {
    const shown = { ...breach, attempts: cause.attempts };
    return ruled(
      "server",
      [shown],
      `The server breaks a MUST (${breach.clause.document}): ${breach.message}`,
    );
  }
  const silent =
    "The documents are silent on this: they neither forbid what the client sends nor oblige the server to take it.";
  const advice =
    cause.symptom.code === ERROR.internal
      ? "The server reports an internal error of its own, so look in its log."
      : "Agree on it with the other vendor.";
  const next = `${advice} The bundle (--out) shows the exchange that fails.`;
  return {
    ...ruled("undetermined", [], silent),
    problem: { cause: "No clause decides this dispute.", next },
  };
}

function faultOf({ verdict, clause }: Result): string {
  if (verdict === "fail") return "breaks a MUST";
  return clause.level === "SHOULD" ? "breaks a SHOULD" : "is at fault on the likelier reading";
}

function citationOf(permission: Permission, revision: Revision) {
  if (permission.kind === "silent") return undefined;
  const own = permission.clause && cite(permission.clause, revision);
  return own ?? ("check" in permission ? citationFor(permission.check, revision) : undefined);
}

/** The client's breaches that come with the cause, and not with the by-hand exchange. */
function clientResults(
  cause: ReducedFailure,
  permissions: Permission[],
  revision: Revision,
): Result[] {
  const usual = new Set(
    (cause.control ? clientBreaches(cause.control) : []).map(({ result }) => result.check),
  );
  const found =
    cause.differences.length === 0
      ? []
      : distinct(clientBreaches(cause.trial).filter(({ result }) => !usual.has(result.check)));
  const shown = { attempts: cause.attempts, evidence: evidenceOf(cause) };
  const results = found.map((result) => ({
    ...result,
    ...shown,
    evidence: { ...result.evidence, ...shown.evidence },
  }));
  const owed = permissions.find((permission) => permission.kind === "owed");
  if (!owed || results[0]?.verdict === "fail") return results;
  const message = capitalized(`${cause.differences[permissions.indexOf(owed)]?.description}.`);
  return [
    resultOf(owed.check, revision, { kind: "broken", message, clause: owed.clause, ...shown }),
    ...results,
  ];
}

/** The request got no proper answer of any kind, which no difference in it would excuse. */
function fellOver({ symptom, trial, differences }: ReducedFailure): boolean {
  const step = decidingStep(trial);
  if (symptom.kind === "crash" || symptom.kind === "wrong-id") return true;
  if (!step || requestsOf(step).length === 0) return false;
  // No clause says how long a tool may take.
  if (symptom.kind === "silence")
    return (
      methodOf(step) !== "tools/call" ||
      differences.every(({ kind, path }) => kind !== "request" && path?.[1] !== "arguments")
    );
  const unmet = trial.turns.slice(-1).flatMap(unanswered).length > 0;
  return symptom.kind !== "refusal" || (isServersOwn(trial) && unmet);
}

function isServersOwn({ turns, symptom }: ReducedFailure["trial"]): boolean {
  return (symptom?.status ?? 0) >= 500 && !exchangesOf(turns.slice(-1)).some(refusalIn);
}

function serverResult(
  cause: ReducedFailure,
  permissions: Permission[],
  revision: Revision,
): Result | undefined {
  const shown = {
    message: describeFailure(cause),
    attempts: cause.attempts,
    evidence: evidenceOf(cause),
  };
  const broken = ({ check, clause, atMost }: Permitted) =>
    resultOf(check, revision, { kind: "broken", ...shown, clause, atMost });
  const permitted = permissions.filter((permission) => permission.kind === "permitted");
  // The server need only accept them together as surely as it must accept each.
  const [weakest] =
    permitted.length === permissions.length
      ? permitted.toSorted((a, b) => strength(a, revision) - strength(b, revision))
      : [];
  const refusal = weakest && broken(weakest);
  const fell = fellOver(cause);
  const seen = ruleBroken(cause);
  if (seen && (cause.symptom.kind === "wrong-id" || refusal?.verdict !== "fail"))
    return { ...seen, ...shown };
  if (refusal?.verdict === "fail" || !fell) {
    return (
      refusal ??
      (isServersOwn(cause.trial) || cause.symptom.kind === "silence"
        ? broken({ kind: "permitted", check: settleChecks.served, atMost: "warn" })
        : undefined)
    );
  }
  return broken({ kind: "permitted", check: settleChecks.served });
}

/** Of two that are equally strong, the one that says more comes first. */
function strength(permission: Permitted, revision: Revision): number {
  const level = citationOf(permission, revision)?.level ?? "MUST";
  const certain = severity(level, permission.atMost, permission.check.atMost) === "fail";
  return (certain ? 2 : 0) + (permission.check === settleChecks.served ? 1 : 0);
}

/** A MUST that the failing answer itself breaks. */
function ruleBroken({ trial, symptom }: ReducedFailure): Result | undefined {
  return brokenInLastAnswer(trial).find((result) => explains(result, trial.turns.at(-1), symptom));
}

/** What the rules and obligations find in the answer that fails. */
function brokenInLastAnswer(trial: ReducedFailure["trial"]): Result[] {
  return distinct(serverBreaches(trial).filter(({ turn }) => turn === trial.turns.at(-1)));
}
