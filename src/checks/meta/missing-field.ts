import { memberOf } from "../../client/draft.ts";
import { errorCode, status } from "../../engine/expectations.ts";
import { obligation } from "../../engine/obligation.ts";
import { trial } from "../../engine/trial.ts";
import { ERROR, META } from "../../spec/names.ts";
import { at, objectAt } from "../../wire/json.ts";
import { codeOf } from "../common/errors.ts";
import { flawsIn } from "../headers/refusals.ts";
import { metaClauses } from "./clauses.ts";

export const missingFieldOwed = obligation({
  id: "meta/missing-field",
  title: "A request without required _meta is refused",
  headline: "A request without required _meta is not refused as it should be",
  clause: metaClauses.missingFieldRefused,
  covers: [metaClauses.stateless],
  fix: "Answer error -32602, over HTTP with status 400, when `_meta` lacks the version or the client's capabilities.",
  arises(asked) {
    const meta = objectAt(asked.request.params, "_meta");
    const lacks = at(meta, META.version) && at(meta, META.clientCapabilities) === undefined;
    const otherFault = [ERROR.methodNotFound, ERROR.unsupportedVersion].some(
      (code) => code === codeOf(asked),
    );
    const alone = flawsIn(asked).length === 0 && !otherFault;
    return lacks === true && alone && "A request without `clientCapabilities`";
  },
  expect: () => [status(400), errorCode(ERROR.invalidParams)],
});

export const missingField = trial({
  ...missingFieldOwed,
  what: "A request without `clientCapabilities`",
  trial: (session, step) =>
    session.request(
      session.usual,
      {},
      {
        ...step,
        edit: ({ message = {} }) =>
          delete memberOf(message, "params", "_meta")[META.clientCapabilities],
      },
    ),
});
