import { sentFrom } from "../../../engine/interests.ts";
import type { Rule } from "../../../engine/rule.ts";
import { META } from "../../../spec/names.ts";
import { at, formatPath } from "../../../wire/json.ts";
import { metaClauses } from "../../meta/clauses.ts";
import { clientRequest } from "../requests.ts";

function metaFields(keys: readonly string[]): Rule["watch"] {
  return (tally) => ({
    only: sentFrom("client", "request"),
    message(event) {
      const request = clientRequest(event);
      if (!request) return;
      const lacking = keys.find((key) => at(request.params, "_meta", key) === undefined);
      tally.saw(
        event,
        lacking !== undefined && {
          message: `The _meta of ${request.method} lacks ${lacking}.`,
          path: formatPath(["params", "_meta", lacking]),
        },
      );
    },
  });
}

export const requestMeta: Rule = {
  id: "client/request-meta",
  title: "Each request has version and capabilities",
  headline: "A request lacks its version or capabilities",
  party: "client",
  clause: metaClauses.requiredFields,
  fix: `Put ${META.version} and ${META.clientCapabilities} in the _meta of every request.`,
  watch: metaFields([META.version, META.clientCapabilities]),
};

export const namesItself: Rule = {
  id: "client/names-itself",
  title: "Each request names the client",
  headline: "A request does not name the client",
  party: "client",
  clause: metaClauses.clientInfo,
  explainedBy: [requestMeta.id],
  fix: `Put ${META.clientInfo} in the _meta of every request.`,
  watch: metaFields([META.clientInfo]),
};
