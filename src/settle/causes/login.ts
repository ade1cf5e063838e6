import { operationOf } from "../../capture/login-facts.ts";
import { clauseAt, loginRulings } from "../../checks/settle/login.ts";
import { appliesTo } from "../../engine/check.ts";
import { trimmed } from "../../engine/judge/evidence.ts";
import { blameFor } from "../../engine/judge/login/blame.ts";
import { partyWords, type Blame } from "../../engine/judge/login/parties.ts";
import type { LoginStop } from "../../engine/judge/login/stop.ts";
import { resultOf } from "../../engine/outcome.ts";
import type { Result } from "../../results/result.ts";
import { LATEST, type Revision } from "../../spec/revisions.ts";
import { login, stoppedLoginsIn } from "../outcome/kinds/login.ts";
import { assertionFor } from "../ruling/evidence.ts";
import { casesOfResult } from "../ruling/repro-case.ts";
import { isParty, type ReproCase, type Ruling } from "../ruling/ruling.ts";
import type { KnownCause } from "./cause.ts";

const HARMLESS = /^(initialize|server\/discover|\w+\/list|GET)$/;
const SHOWN_EXCHANGES = 12;
const SHOWN_CHARS = 4000;

function resultFor(stop: LoginStop, blame: Blame, revision: Revision): Result | undefined {
  const { party, component, reason, fix, result } = blame;
  if (result) return result;
  if (!isParty(party)) return undefined;
  const { open } = stop.trail;
  const upTo = open.slice(0, open.indexOf(stop.event) + 1).slice(-SHOWN_EXCHANGES);
  const trial = upTo.map(({ exchange }) => trimmed(exchange, [], SHOWN_CHARS));
  const check = party === "client" ? loginRulings.completed : loginRulings.served;
  const outcome = {
    kind: "broken" as const,
    message: `${stop.summary} ${reason}`,
    clause: clauseAt(stop, party),
    fix,
    evidence: { trial },
    attempts: { made: 1, failed: 1 },
  };
  // 2024-11-05 has no OAuth, so a client that logs in there follows a later revision.
  const governing = appliesTo(check, revision) ? revision : LATEST.legacy;
  return { ...resultOf(check, governing, outcome), party, component };
}

/** Discovery and registration need no user and no secret, so anyone can send them again. */
function casesAtStep({ step, how, event }: LoginStop, result: Result | undefined): ReproCase[] {
  if (!result || result.party === "client" || !/metadata|registration/.test(step)) return [];
  if (result.check !== loginRulings.served.id)
    return result.evidence.marks ? casesOfResult(result) : [];
  const member = { "resource-metadata": "resource", "server-metadata": "issuer" }[step as string];
  const expected = how === "malformed" && member ? { member } : "accepted";
  const assertion =
    expected === "accepted" ? assertionFor(expected, undefined) : `.body | test("\\"${member}\\"")`;
  return [{ trial: [event.exchange], expected, assertion, tries: 1, result }];
}

/** A script takes its first request for the MCP endpoint, so each case opens with the refused one. */
function casesFor(stop: LoginStop, result: Result | undefined): ReproCase[] {
  const { refusal } = stop;
  if (!refusal || !HARMLESS.test(operationOf(refusal))) return [];
  const { exchange: first } = refusal;
  return casesAtStep(stop, result).map((repro) => {
    const rest = repro.trial.filter(({ number }) => number === undefined);
    // Naming the 401 also tells `replay` that the first one is expected.
    const assertion = `.status != 401 and (${repro.assertion})`;
    return { ...repro, trial: [first, ...rest], assertion };
  });
}

/** The ruling is on the file alone: a code works once, and only `login` contacts an issuer. */
export const stoppedLogin: KnownCause = ({ file, dispute, revision }): Ruling | undefined => {
  const found = dispute.kind === login.name && stoppedLoginsIn(file);
  const stop = found && found.find(({ turn }) => turn === dispute.turn)?.stop;
  if (!stop) return undefined;
  // The latest breach of a check is the nearest to the stop.
  const breaches = file.breaches.map(({ result }) => result).reverse();
  const blame = blameFor(stop, breaches);
  const { party, component, reason, fix } = blame;
  if (!isParty(party)) {
    const problem = { cause: "The file does not show whose fault the login is.", next: fix };
    return party === "none"
      ? { party, sentences: [reason, fix] }
      : { party, sentences: [reason], problem };
  }
  const result = resultFor(stop, blame, revision);
  const cases = casesFor(stop, result);
  const unsent =
    "A login needs its user and its secrets, so the bundle holds the exchanges and no script that sends them. `mcp-witness login URL` tries the server's side again.";
  return {
    party,
    component,
    sentences: [reason, `The fault lies with ${partyWords(blame)}.`],
    differences: [
      {
        description: reason
          .replace(/\.$/, "")
          .replace(/^(The|That|A) /, (word) => word.toLowerCase()),
        party,
        clause: result?.clause,
      },
    ],
    results: result && [result],
    cases,
    notes: cases.length > 0 ? [] : [unsent],
  };
};
