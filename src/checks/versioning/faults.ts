import type { Fault } from "../../server/demo/switches.ts";
import { editCapabilities, editError, onMethod } from "../../server/demo/wrap.ts";
import { ERROR } from "../../spec/names.ts";
import { MODERN } from "../../spec/revisions.ts";
import { objectAt } from "../../wire/json.ts";
import { fault, IN_MODERN, inModern, modernOnly, notFound } from "../common/faults.ts";

export const faults: Fault[] = [
  fault("versioning/discover", "Lacks server/discover.", {
    revisions: MODERN,
    ...onMethod("server/discover", notFound(404)),
  }),
  fault("versioning/unknown-version", "Refuses an unknown version without listing its own.", {
    revisions: MODERN,
    ...editError(ERROR.unsupportedVersion, (error) => {
      const data = objectAt(error, "data");
      if (data) data.supported = [];
    }),
  }),
  fault("versioning/initialize-names-versions", "Has no legacy side, and does not say so.", {
    revisions: MODERN,
    setup: modernOnly.setup,
    outgoing(message, { request }) {
      if (request?.method === "initialize") message.error = { code: -32601, message: "No." };
    },
  }),
  fault(
    "versioning/extension-keys",
    "Declares an extension whose key has no prefix.",
    IN_MODERN,
    editCapabilities(
      (capabilities, context) => inModern(context) && (capabilities.extensions = { search: {} }),
    ),
  ),
];
