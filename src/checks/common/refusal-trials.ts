/** What the experiments share that ask for something which the server does not have. */
import type { Answer } from "../../client/answer.ts";
import { gist } from "../../client/gist.ts";
import { errorCode, type Expectation } from "../../engine/expectations.ts";
import { inconclusive, skipped, EndAttempt, working } from "../../engine/outcome.ts";
import { ERROR } from "../../spec/names.ts";

export const NO_SUCH_PROMPT = "mcp-witness-no-such-prompt";

export const invalidParams = errorCode(ERROR.invalidParams);

/** A server may want input from the client before it looks at what was asked for. */
export async function unlessAsked(pending: Promise<Answer>): Promise<Answer> {
  const answer = await pending;
  const { code, result } = answer;
  const held = code === ERROR.missingCapability || code === ERROR.urlElicitationRequired;
  if (!held && result?.resultType !== "input_required") return answer;
  throw new EndAttempt(
    inconclusive(`The server wants input first: we got ${gist(answer)}.`, { answer }),
  );
}

/**
 * A use of the method that worked, or else the list that goes with it. A server that gives the
 * `due` refusal for what it lists, too, has no control.
 */
export async function controlAmong(
  uses: Promise<{ answer: Answer }[]>,
  fallback: Promise<{ pages: Answer[] }>,
  due: Expectation,
) {
  const [answers, { pages }] = await Promise.all([uses, fallback]);
  const tried = answers.map(({ answer }) => answer);
  const control =
    tried.find(({ ok }) => ok) ??
    tried.find(({ code }) => code === ERROR.methodNotFound) ??
    (tried.every((answer) => due.holds(answer)) ? tried[0] : undefined) ??
    pages[0];
  if (!control) throw new EndAttempt(skipped("The server lists nothing to compare with."));
  return working(control);
}
