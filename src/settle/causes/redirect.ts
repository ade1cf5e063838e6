import { deploymentChecks } from "../../checks/settle/deployment.ts";
import { rfcClauses } from "../../checks/http/rfc-clauses.ts";
import { authorOfPage } from "../../client/deployment.ts";
import { header } from "../../wire/headers.ts";
import { pathOf } from "../read/turns.ts";
import { failsAlike, rulingFor, type KnownCause } from "./cause.ts";

/** A redirect that the client did not follow, or followed with a GET. */
export const redirect: KnownCause = async (context) => {
  const { file, dispute, live } = context;
  const { head, url = "", text, step, at } = dispute.turn;
  const location = header(head?.headers ?? [], "location") ?? "";
  if (!head || head.status < 300 || head.status >= 400 || !URL.canParse(location, url))
    return undefined;
  const [from, to] = [new URL(url), new URL(location, url)];
  // The query of a login redirect holds state that is nobody else's business.
  const place = to.origin === from.origin ? to.pathname : to.origin + to.pathname;
  const steps = await live?.recorded();
  const front = steps && (await live?.front.once(steps));
  const direct = steps && failsAlike(front, dispute) ? await live?.direct?.once(steps) : undefined;
  const byProxy = authorOfPage(text) !== undefined || (direct !== undefined && !direct.symptom);
  const asGet = file.turns.some(
    (turn) => turn.at > at && turn.step.verb === "GET" && pathOf(turn.url) === to.pathname,
  );
  const downgrades = from.protocol === "https:" && to.protocol === "http:";
  return rulingFor(context, {
    check: deploymentChecks.address,
    clause: rfcClauses.redirect,
    party: byProxy ? "intermediary" : "server",
    message: `The ${byProxy ? "proxy" : "server"} redirects the MCP endpoint to ${place}.`,
    proof: [
      asGet && step.verb === "POST" && head.status < 304
        ? `The client follows the ${head.status} with a GET, as HTTP allows, so the message is lost.`
        : "The file does not show the client following it, and no clause obliges it to.",
    ],
    fix: downgrades
      ? "Have the server trust X-Forwarded-Proto, so that it does not send clients from https to http."
      : "Serve MCP at the URL itself, or give clients the final URL.",
  });
};
