import { memberOf } from "../../client/draft.ts";
import { variation } from "../../engine/try-variation.ts";
import { META } from "../../spec/names.ts";
import { MESSAGES, METHODS } from "../../spec/places.ts";
import { MODERN } from "../../spec/revisions.ts";
import { onRequest, VENDOR } from "../common/forms.ts";
import { metaClauses } from "./clauses.ts";

export const vendorKey = variation({
  id: "meta/vendor-key",
  places: MESSAGES,
  title: "A vendor's key in _meta is accepted",
  headline: "A vendor's key in _meta is refused",
  clause: metaClauses.vendorKeysAccepted,
  fix: "Let `_meta` hold keys that you do not know, and overlook them.",
  order: 3,
  forms: [
    {
      name: "a vendor's key in `_meta`",
      edit: ({ message }) => {
        if (message?.method) memberOf(message, "params", "_meta")[`${VENDOR}/x`] = "1";
      },
      mark: `"${VENDOR}/x"`,
    },
  ],
});

export const clientInfoOptional = variation({
  id: "meta/client-info-optional",
  places: METHODS,
  title: "A request need not name its client",
  headline: "A request that does not name its client is refused",
  clause: metaClauses.clientInfoOptional,
  revisions: MODERN,
  fix: "Require only the protocol version and the client's capabilities in `_meta`.",
  order: 4,
  forms: [
    {
      name: "no `clientInfo`",
      edit: onRequest((message) => delete memberOf(message, "params", "_meta")[META.clientInfo]),
    },
  ],
});
