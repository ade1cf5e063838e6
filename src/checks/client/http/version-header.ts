import type { Rule } from "../../../engine/rule.ts";
import { HEADER, META } from "../../../spec/names.ts";
import { header } from "../../../wire/headers.ts";
import { brief, stringAt } from "../../../wire/json.ts";
import { headerClauses } from "../../headers/clauses.ts";
import { httpClauses } from "../../http/clauses.ts";
import { followsHandshake, isBare, nameOf, requestIn, sawHeaders } from "../requests.ts";

export const versionHeader: Rule = {
  id: "client/version-header",
  title: "Requests carry MCP-Protocol-Version",
  headline: "A request lacks the right MCP-Protocol-Version",
  party: "client",
  clause: httpClauses.versionHeader,
  covers: [httpClauses.versionHeaderNegotiated, headerClauses.versionMatchesBody],
  transports: ["http"],
  explainedBy: ["client/single-headers"],
  fix: "Send MCP-Protocol-Version with the version in use on every request after the handshake.",
  watch: (tally) => ({
    request(event) {
      const { session, exchange } = event;
      const modern = session.era === "modern";
      const request = requestIn(event);
      if (modern ? !request : !followsHandshake(event) || isBare(event)) return;
      const sent = header(exchange.request.headers, HEADER.version);
      if (sent === undefined) {
        return sawHeaders(tally, event, {
          message: `${nameOf(event)} has no MCP-Protocol-Version header.`,
        });
      }
      const due = modern ? stringAt(request?.params, "_meta", META.version) : session.revision;
      const comparable = due !== undefined && (modern || !session.ambiguous);
      sawHeaders(
        tally,
        event,
        comparable &&
          sent !== due && {
            message: `${nameOf(event)} has the version ${brief(sent)} in its header, but ${modern ? "_meta says" : "the handshake agreed on"} ${brief(due)}.`,
            marks: [`${HEADER.version}: ${sent}`],
            clause: modern ? headerClauses.versionMatchesBody : httpClauses.versionHeaderNegotiated,
          },
      );
    },
  }),
};
