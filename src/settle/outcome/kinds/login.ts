import { stopIn, type LoginStop } from "../../../engine/judge/login/stop.ts";
import type { SessionFile } from "../../read/session-file.ts";
import type { Turn } from "../../read/turns.ts";
import type { FailureKind } from "../dispute.ts";
import { unresolvedIn } from "../got-past.ts";
import { lastRequestIn } from "../job.ts";
import { plainAnswer, symptomOf } from "../symptom.ts";

/** The logins that kept the client out, each with the MCP exchange that stands for it. */
export function stoppedLoginsIn(file: SessionFile): { stop: LoginStop; turn: Turn }[] {
  const refused = unresolvedIn(file).map(({ turn }) => turn.number);
  return file.logins.flatMap((trail) => {
    const stop = stopIn(trail);
    const number = stop?.refusal?.exchange.number;
    // A refresh may fail before any request is refused.
    const turn = stop?.refusal
      ? file.turns.find((one) => one.number === number)
      : lastRequestIn(file.turns);
    const matters =
      !stop?.refusal || trail.open.some(({ exchange }) => refused.includes(exchange.number));
    return stop && turn && matters ? [{ stop, turn }] : [];
  });
}

/** The server asked for a login, and the client began one that did not get it in. */
export const login: FailureKind = {
  name: "login",
  find: (file) =>
    stoppedLoginsIn(file).map(({ stop, turn }) => ({
      turn,
      symptom: symptomOf(turn) ?? plainAnswer(turn),
      summary: stop.summary,
    })),
};
