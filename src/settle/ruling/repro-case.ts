/** The failing exchanges that go into a bundle. */
import { assertionOf } from "../../report/fixture.ts";
import type { Result } from "../../results/result.ts";
import { arrayAt, isObject, type JsonObject } from "../../wire/json.ts";
import type { Dispute } from "../outcome/dispute.ts";
import { byName } from "../play/live-tools.ts";
import { barredIn } from "../play/safety.ts";
import type { SessionFile } from "../read/session-file.ts";
import { resultIn, type Turn } from "../read/turns.ts";
import { assertionFor, exchangesOf, expectedOf } from "./evidence.ts";
import type { ReproCase } from "./ruling.ts";

export function toolsListedIn({ turns }: SessionFile): Map<string, JsonObject> {
  return byName(turns.flatMap((turn) => arrayAt(resultIn(turn), "tools")).filter(isObject));
}

export function caseOfTurns(turns: Turn[], expected = expectedOf(turns.at(-1)?.step)): ReproCase {
  const assertion = assertionFor(expected, turns.at(-1)?.step);
  return { trial: exchangesOf(turns), expected, assertion, tries: 1 };
}

/** Undefined if the failing request may write, or the file lacks its body. */
export function recordedCase(file: SessionFile, { session, turn }: Dispute): ReproCase | undefined {
  const permit = { tools: toolsListedIn(file), allowed: [] };
  const sendable = ({ step }: Turn) => !step.bodyUnknown && barredIn(step, permit).length === 0;
  return sendable(turn) ? caseOfTurns(session.filter(sendable)) : undefined;
}

/** The exchange in which a rule saw a breach. */
export function casesOfResult(result: Result): ReproCase[] {
  const { trial = [] } = result.evidence;
  const assertion = assertionOf(result);
  return assertion === undefined || trial.length === 0
    ? []
    : [{ trial, expected: "unmarked", assertion, tries: 1, result }];
}

/** The same, unless that exchange may write. */
export function casesOfBreach(result: Result, file: SessionFile): ReproCase[] {
  const permit = { tools: toolsListedIn(file), allowed: [] };
  const writes = result.evidence.trial?.some((exchange) => {
    const body = exchange.transport === "http" ? exchange.request.body : exchange.writes.join("");
    return (
      barredIn({ verb: "POST", headers: [], body, pauseMs: 0, early: false }, permit).length > 0
    );
  });
  return writes ? [] : casesOfResult(result);
}
