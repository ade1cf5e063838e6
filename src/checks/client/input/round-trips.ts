import { isDeepStrictEqual } from "node:util";
import type { Exchange } from "../../../capture/exchange.ts";
import { Recent } from "../../../capture/recent.ts";
import type { Breach } from "../../../engine/check.ts";
import type { Rule } from "../../../engine/rule.ts";
import { at, brief, objectAt, type Json } from "../../../wire/json.ts";
import { idKey, type Request } from "../../../wire/jsonrpc.ts";
import { roundTripClauses } from "../../round-trips/clauses.ts";
import { clientRequest } from "../requests.ts";

/** A result that asked for input. */
interface Demand {
  target: string;
  id: string;
  state: Json | undefined;
  inputs: string[];
  arguments: Json | undefined;
  exchange: Exchange;
}

const KEPT_FOR_TARGET = 50;

function targetOf({ method, params }: Request): string {
  return `${method} ${brief(at(params, "name") ?? at(params, "uri"), 200)}`;
}

function stateFlaw(state: Json | undefined, demands: Demand[]): Breach {
  const base = { path: ".params.requestState", after: demands.slice(-1) };
  if (demands.every((demand) => demand.state === undefined)) {
    const message = "The retry has a requestState, though the server sent none.";
    return { ...base, message, clause: roundTripClauses.stateNotInvented };
  }
  const how = state === undefined ? "leaves out" : "changes";
  return { ...base, message: `The retry ${how} the requestState that the server sent.` };
}

function retryFlaw(retry: Request, demand: Demand): Breach | false {
  const after = [demand];
  const missing = demand.inputs.filter(
    (key) => at(retry.params, "inputResponses", key) === undefined,
  );
  if (missing.length > 0) {
    return {
      message: `The retry has no response to the input request ${brief(missing[0])}.`,
      path: ".params.inputResponses",
      clause: roundTripClauses.inputsSupplied,
      // The server is told to ask again for what is missing, so a partial answer is foreseen.
      atMost: missing.length < demand.inputs.length ? "warn" : undefined,
      after,
    };
  }
  const message = `The retry has the id ${brief(retry.id)} of the request that it repeats.`;
  return (
    idKey(retry.id) === demand.id && { message, path: ".id", clause: roundTripClauses.newId, after }
  );
}

export const roundTripRetry: Rule = {
  id: "client/round-trip-retry",
  title: "A retry returns the state and the input",
  headline: "A retry does not return the state and the input",
  party: "client",
  clause: roundTripClauses.stateEchoed,
  covers: [
    roundTripClauses.inputsSupplied,
    roundTripClauses.stateNotInvented,
    roundTripClauses.newId,
    roundTripClauses.stateNotShared,
  ],
  fix: "Retry the same request under a new id, with a response for each input request and requestState exactly as it came.",
  watch(tally) {
    let byTarget = new Recent<string, Demand[]>(200);
    const byState = new Recent<Json, Demand>(200);
    return {
      end({ exchange }) {
        // An answer that the file lacks may have been a demand with another state.
        if (exchange.ending === "unknown" && exchange.response?.body === undefined)
          byTarget = new Recent(200);
      },
      message(event) {
        const { message, answers, exchange, session } = event;
        if (
          answers &&
          message.kind === "result" &&
          at(message.result, "resultType") === "input_required"
        ) {
          const inputs = Object.keys(objectAt(message.result, "inputRequests") ?? {});
          const state = at(message.result, "requestState");
          const demand = {
            target: targetOf(answers),
            id: idKey(answers.id),
            state,
            inputs,
            arguments: answers.params?.arguments,
            exchange,
          };
          const demands = byTarget.obtain(`${session.id} ${demand.target}`, () => []);
          if (demands.push(demand) > KEPT_FOR_TARGET) demands.shift();
          if (state !== undefined) byState.set(state, demand);
        }
        const retry = clientRequest(event);
        const state = at(retry?.params, "requestState");
        if (!retry || (state === undefined && at(retry.params, "inputResponses") === undefined))
          return;

        const demands = byTarget.get(`${session.id} ${targetOf(retry)}`) ?? [];
        const flaws = demands
          .filter((demand) => demand.state === state)
          .map((demand) => retryFlaw(retry, demand));
        const owner = state === undefined ? undefined : byState.get(state);
        if (flaws.length > 0) tally.saw(event, !flaws.includes(false) && flaws.at(-1));
        else if (owner && owner.target !== targetOf(retry)) {
          const message = `The client put the requestState of ${owner.target} into ${targetOf(retry)}.`;
          tally.saw(event, { message, clause: roundTripClauses.stateNotShared, after: [owner] });
        } else if (!owner && demands.length > 0 && demands.length < KEPT_FOR_TARGET) {
          // With other arguments, it may answer a demand from before the capture began.
          const own = demands.filter((one) =>
            isDeepStrictEqual(one.arguments ?? {}, retry.params?.arguments ?? {}),
          );
          if (own.length > 0) tally.saw(event, stateFlaw(state, own));
          else tally.unsure(event, "The capture does not show the request that this one retries.");
        }
      },
    };
  },
};
