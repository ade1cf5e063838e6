/** Tells the proxy from the server, by a second capture that was made behind the proxy. */
import { WitnessError } from "../../errors.ts";
import { resultOf } from "../../engine/outcome.ts";
import type { Revision } from "../../spec/revisions.ts";
import { idKey } from "../../wire/jsonrpc.ts";
import type { SessionFile } from "../read/session-file.ts";
import { settleChecks } from "../../checks/settle/rulings.ts";
import type { Dispute } from "../outcome/dispute.ts";
import { exchangesOf } from "../ruling/evidence.ts";
import {
  OWN_ANSWERS,
  answerChanges,
  lostHeaderCase,
  requestChanges,
  type ProxyChange,
} from "./proxy-changes.ts";
import type { Ruling } from "../ruling/ruling.ts";
import { nameOf } from "../../script/step.ts";
import type { Turn } from "../read/turns.ts";

const identity = ({ step, sent }: Turn) =>
  `${nameOf(step)} ${sent.map(({ value }) => idKey(value.id)).join()}`;

/** Of the turns behind the proxy with the same method and id, the one nearest in time. */
function counterparts(
  front: SessionFile,
  session: Turn[],
  behind: SessionFile,
): (Turn | undefined)[] {
  const skew = Date.parse(behind.header.startedAt) - Date.parse(front.header.startedAt) || 0;
  const taken = new Set<Turn | undefined>();
  return session.map((turn) => {
    const distance = (other: Turn) => Math.abs(other.at + skew - turn.at);
    const [nearest] = behind.turns
      .filter((other) => !taken.has(other) && identity(other) === identity(turn))
      .sort((a, b) => distance(a) - distance(b));
    taken.add(nearest);
    return nearest;
  });
}

/** Undefined when the proxy changed nothing that matters. */
export function compareSides(
  front: SessionFile,
  { session, turn, symptom }: Dispute,
  behind: SessionFile,
  revision: Revision,
): Ruling | undefined {
  const others = counterparts(front, session, behind);
  if (behind.turns.length === 0 || (session.length > 1 && others.every((other) => !other))) {
    throw new WitnessError(
      `${behind.path} holds none of the session that fails in ${front.path}.`,
      "Record on both sides of the proxy at once, or give --upstream the server's own URL.",
    );
  }
  const blind = [...front.header.blind, ...behind.header.blind];
  const shown = ({ header }: ProxyChange) =>
    !header ||
    !(
      blind.includes("headers") ||
      (blind.includes("credentials") && /^authorization$/i.test(header))
    );
  const found = session.flatMap((each, at): ProxyChange[] => {
    const other = others[at];
    if (!other)
      return each === turn
        ? [{ description: `answers ${nameOf(turn.step)} by itself, and does not pass it on` }]
        : [];
    // What became of an earlier answer matters only for the headers that the client needed of it.
    const answers = answerChanges(each, other, true).filter(
      ({ header }) => each === turn || header,
    );
    return [...requestChanges(each, other), ...answers];
  });
  const changes = [
    ...new Map(found.filter(shown).map((change) => [change.description, change])).values(),
  ];
  const [first] = changes;
  if (!first) return undefined;

  const attempts = { made: 1, failed: 1 };
  const check = first.header ? settleChecks.forwarded : settleChecks.relayed;
  const atMost = first.header ? undefined : OWN_ANSWERS.get(symptom.status);
  const message = `The proxy ${changes.map(({ description }) => description).join(", and ")}.`;
  const result = resultOf(check, revision, {
    kind: "broken",
    message,
    attempts,
    atMost,
    evidence: { trial: exchangesOf(session) },
  });
  const loss = lostHeaderCase(changes, session, result);
  return {
    cases: loss && [loss],
    party: "intermediary",
    sentences: [`The capture from behind the proxy shows what it changed. ${message}`],
    differences: changes.map(({ description }) => ({
      description: `the proxy ${description}`,
      party: "intermediary",
      clause: result.clause,
    })),
    results: [result],
  };
}
