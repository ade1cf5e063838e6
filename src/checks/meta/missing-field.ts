import { memberOf, type Edit } from "../../client/draft.ts";
import { aRefusal, errorCode, status, type Expectation } from "../../engine/expectations.ts";
import type { Experiment } from "../../engine/experiment.ts";
import { obligation } from "../../engine/obligation.ts";
import { expecting, inEachPlace } from "../../engine/places/each-place.ts";
import { together } from "../../engine/trial.ts";
import { ERROR, HEADER, META } from "../../spec/names.ts";
import { MODERN } from "../../spec/revisions.ts";
import { header } from "../../wire/headers.ts";
import { METHODS, type RequestPlace } from "../../spec/places.ts";
import { at, objectAt, stringAt } from "../../wire/json.ts";
import { codeOf } from "../common/errors.ts";
import { flawsIn } from "../headers/refusals.ts";
import { metaClauses } from "./clauses.ts";

export const missingFieldOwed = obligation({
  id: "meta/missing-field",
  places: METHODS,
  title: "A request without required _meta is refused",
  headline: "A request without required _meta is not refused as it should be",
  clause: metaClauses.missingFieldRefused,
  covers: [metaClauses.stateless],
  fix: "Answer error -32602, over HTTP with status 400, when `_meta` lacks the version or the client's capabilities.",
  arises(asked) {
    const meta = objectAt(asked.request.params, "_meta");
    // Only the header shows that such a request is modern. A refusal may be about either of them.
    const dated = MODERN.some((one) => one === header(asked.headers ?? [], HEADER.version));
    if (dated && at(meta, META.version) === undefined) {
      return asked.reply.response?.kind === "result" && "A request without `protocolVersion`";
    }
    const lacks = at(meta, META.version) && at(meta, META.clientCapabilities) === undefined;
    const otherFault = [ERROR.methodNotFound, ERROR.unsupportedVersion].some(
      (code) => code === codeOf(asked),
    );
    // Without the tool's schema, we cannot tell which headers the call lacks.
    const unseen =
      !asked.headers || !asked.session.tools.has(stringAt(asked.request.params, "name") ?? "");
    const mayLackHeader =
      asked.request.method === "tools/call" && unseen && codeOf(asked) === ERROR.headerMismatch;
    const alone = flawsIn(asked).length === 0 && !otherFault && !mayLackHeader;
    return lacks === true && alone && "A request without `clientCapabilities`";
  },
  expect: () => [status(400), errorCode(ERROR.invalidParams)],
});

const without =
  (key: string): Edit =>
  ({ message = {} }) =>
    delete memberOf(message, "params", "_meta")[key];

export const missingField: Experiment = {
  ...missingFieldOwed,
  async run(context) {
    const lacking = (
      key: string,
      expect: readonly Expectation[],
      places: readonly RequestPlace[],
    ) => {
      const what = `A request without \`${key.split("/").at(-1)}\``;
      return inEachPlace(context, expecting({ what, expect }, without(key), places));
    };
    const outcomes = [
      await lacking(META.clientCapabilities, missingFieldOwed.expect(context.revision), METHODS),
    ];
    // A server with a legacy side may take such a request for a legacy one, and one without may
    // refuse it as such. Over HTTP, the header would give it a second fault.
    if (context.transport === "stdio" && context.initializeAnswer?.response?.kind === "error") {
      outcomes.push(await lacking(META.version, [aRefusal], []));
    }
    return together(outcomes, outcomes.map(({ message }) => message).join(" "));
  },
};
