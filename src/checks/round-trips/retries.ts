/** Retries of a call that asked for input. We decline whatever was asked, so the tool does nothing. */
import { refusalIn } from "../../capture/refusals.ts";
import type { Answer } from "../../client/answer.ts";
import { gist } from "../../client/gist.ts";
import type { Experiment, ExperimentContext } from "../../engine/experiment.ts";
import { broken, held, inconclusive, skipped, EndAttempt, working } from "../../engine/outcome.ts";
import { ERROR } from "../../spec/names.ts";
import { objectAt, stringAt, type JsonObject } from "../../wire/json.ts";
import { inputCalls } from "../common/samples.ts";
import { roundTripClauses as clauses } from "./clauses.ts";

const REFUSALS: Record<string, JsonObject> = {
  "elicitation/create": { action: "cancel" },
  "sampling/createMessage": {
    role: "assistant",
    content: { type: "text", text: "" },
    model: "none",
  },
};

interface Trip {
  /** What a conforming retry holds. */
  proper: { inputResponses: JsonObject; requestState?: string };
  retry: (members: JsonObject) => Promise<Answer>;
}

async function tripOf(context: ExperimentContext): Promise<Trip> {
  for (const { callable, answer: first } of await inputCalls(context)) {
    const asked = Object.entries(objectAt(first.result, "inputRequests") ?? {});
    const responses = asked.map(
      ([key, input]) => [key, objectAt(REFUSALS, stringAt(input, "method") ?? "")] as const,
    );
    // Roots are never supplied: a server may put them in place of its own settings.
    if (!callable.readOnly || responses.some(([, response]) => !response)) continue;
    const requestState = stringAt(first.result, "requestState");
    const _meta = objectAt(first.request, "params", "_meta");
    return {
      proper: { inputResponses: Object.fromEntries(responses), requestState },
      async retry(members) {
        const answer = await context.calls.call(context.session, callable, {
          params: { _meta, ...members },
        });
        answer.before = first.steps;
        if (refusalIn(answer.exchange) || answer.failure?.kind === "timeout") await working(answer);
        return answer;
      },
    };
  }
  throw new EndAttempt(context.calls.none("tool that asks for input and"));
}

const NO_CRASH = `.response != null and (.status // 0) < 500 and .response.error.code != ${ERROR.internal}`;
const NOTICED = '(.response.result | .resultType != "complete" or .isError == true)';

const isCrash = (answer: Answer) =>
  !answer.response || (answer.status ?? 0) >= 500 || answer.code === ERROR.internal;

// Each costs a call of the one tool, so none is tried twice.
const shared = { party: "server", single: true } as const;

function withExtra(context: ExperimentContext): Promise<{ answer: Answer; control?: Answer }> {
  return context.once("retry with an extra response", async () => {
    const { proper, retry } = await tripOf(context);
    const inputResponses = { ...proper.inputResponses, "not-asked-for": { action: "cancel" } };
    const answer = await retry({ ...proper, inputResponses });
    return { answer, control: answer.ok ? undefined : await retry(proper) };
  });
}

/** A trip whose proper retry is known to get a result. */
async function workingTrip(context: ExperimentContext): Promise<Trip> {
  const { control } = await withExtra(context);
  if (control) await working(control);
  return tripOf(context);
}

export const extraResponseIgnored: Experiment = {
  ...shared,
  id: "round-trips/extra-response-ignored",
  title: "An input response that was not asked for is ignored",
  headline: "An input response that was not asked for breaks the request",
  clause: clauses.extraResponsesIgnored,
  fix: "Look up the keys that you asked for in inputResponses, and pass over the rest.",
  async run(context) {
    const { answer, control } = await withExtra(context);
    if (!control) return held("A retry with an extra input response got a result.");
    await working(control);
    return broken(`A retry with an extra input response got ${gist(answer)}.`, {
      answer,
      control,
      marks: ["not-asked-for"],
    });
  },
};

export const responsesValidated: Experiment = {
  ...shared,
  id: "round-trips/responses-validated",
  title: "Malformed input responses are turned down cleanly",
  headline: "Malformed input responses are not turned down cleanly",
  clause: clauses.responsesValidated,
  fix: "Check that inputResponses is an object of results, and answer with error -32602 if it is not.",
  async run(context) {
    const { proper, retry } = await workingTrip(context);
    const answer = await retry({ ...proper, inputResponses: "malformed" });
    const message = `A retry with a string as inputResponses got ${gist(answer)}.`;
    // To ask again, or to report a tool error, is to have noticed.
    const accepted = answer.result?.resultType === "complete" && !answer.result.isError;
    if (isCrash(answer) || accepted) {
      const assertion = `${NO_CRASH} and ${NOTICED}`;
      return broken(message, { answer, marks: ['"malformed"'], assertion });
    }
    // A state that works only once is used up by now.
    const said = stringAt(answer.response?.value, "error", "message") ?? "";
    return proper.requestState !== undefined && /state|used|expired|replay/i.test(said)
      ? inconclusive(`${message} That may be about its requestState.`, { answer })
      : held(message);
  },
};

/** A state that is only encoded, and not sealed, may well survive this. */
function altered(state: string): string {
  const middle = state.length >> 1;
  return `${state.slice(0, middle)}${state[middle] === "A" ? "B" : "A"}${state.slice(middle + 1)}`;
}

function kindOf({ result }: Answer): string {
  if (!result) return "an error";
  if (result.resultType === "input_required") return "a question";
  return result.isError ? "a tool error" : "a result";
}

export const stateDistrusted: Experiment = {
  ...shared,
  id: "round-trips/state-distrusted",
  title: "An altered requestState is handled as untrusted input",
  headline: "An altered requestState is not handled safely",
  clause: clauses.stateDistrusted,
  // Whether the state needed protecting, only the server knows.
  atMost: "warn",
  fix: "Verify requestState before you parse it, and answer with error -32602 if it is not yours.",
  async run(context) {
    const { proper, retry } = await workingTrip(context);
    if (proper.requestState === undefined) return skipped("The server sent no requestState.");
    const requestState = altered(proper.requestState);
    const answer = await retry({ ...proper, requestState });
    const message = `A retry with one character of its requestState changed got ${gist(answer)}.`;
    if (isCrash(answer))
      return broken(message, { answer, marks: [requestState], assertion: NO_CRASH });
    const unaltered = await withExtra(context);
    // We decline what was asked, so the proper retry may end in a tool error or a new question too.
    const noticed =
      kindOf(answer) !== "a result" &&
      kindOf(answer) !== kindOf(unaltered.control ?? unaltered.answer);
    return noticed
      ? held(message)
      : inconclusive(
          `${message} The unchanged state gets the same, which conforms if the state decides nothing.`,
          { answer },
        );
  },
};
