/** What the client was trying to do, and where it stopped. */
import { WitnessError } from "../../errors.ts";
import type { SessionFile } from "../read/session-file.ts";
import type { Turn } from "../read/turns.ts";
import { failureAt, type Dispute, type FailureKind } from "./dispute.ts";
import { goalOf, lastRequestIn } from "./job.ts";
import { error } from "./kinds/error.ts";
import { login } from "./kinds/login.ts";
import { noMessage } from "./kinds/no-message.ts";
import { restarts } from "./kinds/restarts.ts";
import { stopped } from "./kinds/stopped.ts";
import { toolErrors } from "./kinds/tool-errors.ts";
import { wait } from "./kinds/wait.ts";
import { leadingUpTo } from "./session.ts";
import { plainAnswer, symptomOf } from "./symptom.ts";
import { toolErrorOf } from "./tool-calls.ts";

/** A failure in an earlier row comes before one in a later row. Within a row, the earliest leads. */
const KINDS: FailureKind[][] = [
  [login],
  [restarts],
  [noMessage],
  [error, wait],
  [toolErrors],
  [stopped],
];

export interface SessionOutcome {
  /** To follow "the client was trying to". */
  goal: string;
  /** The file shows the job done, and no failure that the client did not get past. */
  finished: boolean;
  /** Where the client stopped. */
  last: Turn;
  /** Undefined when it finished, unless an exchange was asked for by its number. */
  dispute?: Dispute;
  /** The other exchanges that fail. */
  others: Turn[];
}

/** Undefined if the file holds no MCP traffic. `exchange` names the exchange to settle. */
export function outcomeOf(file: SessionFile, exchange?: number): SessionOutcome | undefined {
  const { turns } = file;
  const final = lastRequestIn(turns) ?? turns.at(-1);
  if (!final) return undefined;
  const failures = KINDS.flatMap((row) =>
    row
      .flatMap((kind) => kind.find(file).map((failure) => ({ ...failure, kind: kind.name })))
      .sort((a, b) => a.turn.at - b.turn.at),
  ).sort((a, b) => Number(a.weak ?? false) - Number(b.weak ?? false));
  const named = exchange === undefined ? undefined : numbered(turns, exchange);
  const failure = named
    ? (failures.find(({ turn }) => turn === named) ?? asItStands(named))
    : failures[0];
  const last = failure?.turn ?? final;
  const failing = failures.filter(({ symptom }) => symptom.kind !== "answer");
  return {
    goal: goalOf(last),
    finished: failures.length === 0,
    last,
    dispute: failure && { ...failure, session: leadingUpTo(last, turns) },
    others: [...new Set(failing.map(({ turn }) => turn))].filter((turn) => turn !== last),
  };
}

function numbered(turns: Turn[], number: number): Turn {
  const turn = turns.find((one) => one.number === number);
  if (turn) return turn;
  throw new WitnessError(
    `There is no exchange ${number}: the file holds ${turns.length}.`,
    "`mcp-witness view FILE` shows each exchange with its number.",
  );
}

/** An exchange that the user names, though the client got past it or it looks fine. */
function asItStands(turn: Turn): Omit<Dispute, "session"> {
  const symptom = symptomOf(turn) ?? toolErrorOf(turn) ?? plainAnswer(turn);
  const kinds: Record<string, FailureKind> = {
    silence: wait,
    "tool-error": toolErrors,
    answer: stopped,
  };
  return { ...failureAt(turn, symptom), kind: (kinds[symptom.kind] ?? error).name };
}
