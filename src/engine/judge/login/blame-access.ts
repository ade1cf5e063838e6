/** Whose fault it is that the MCP server refuses a client that has logged in. */
import type { HttpExchange } from "../../../capture/exchange.ts";
import {
  bearerIn,
  challenged,
  gotToken,
  lacksScope,
  sawNoToken,
  scopesAsked,
  statusOf,
  type AccessEvent,
  type LoginEvent,
} from "../../../capture/login-facts.ts";
import { proxyIn } from "../../../client/deployment.ts";
import type { Result } from "../../../results/result.ts";
import { header } from "../../../wire/headers.ts";
import { brief, stringAt } from "../../../wire/json.ts";
import { scopesIn } from "../../../wire/scopes.ts";
import { onClient, onIssuer, onServer, unsettled, type Blame } from "./parties.ts";
import type { LoginStop } from "./stop.ts";
import { isStep, type TrailEvent } from "./trail.ts";

export function blameAtAccess(
  { trail }: LoginStop,
  refusal: AccessEvent,
  results: readonly Result[],
): Blame {
  const { exchange } = refusal;
  const sent = bearerIn(exchange);
  const tokens = [...trail.open.filter(isStep).filter(gotToken), trail.issued ?? []].flat();
  const before = tokens.filter(({ at }) => at <= exchange.at);
  const issued = before.findLast(({ answer }) => answer?.access_token === sent);
  const latest = issued ?? before.at(-1);
  if (latest && lacksScope(exchange)) return refusedScope(refusal, latest);
  if (!issued) {
    return unsettled(
      "The file does not show that this request carried the token that was issued.",
      "Export the file with its Authorization headers, or capture the login with `mcp-witness record`.",
    );
  }
  if (statusOf(exchange) === 403) {
    return unsettled(
      "The token arrived, and the 403 does not say what is missing. The account may have no access.",
      "Find this request in the server's log. If a scope is missing, have the challenge name it.",
    );
  }
  const lifetime = Number(issued.answer?.expires_in) * 1000;
  if ((trail.worked && issued === trail.issued) || exchange.at - issued.at >= lifetime) {
    return issued.answer?.refresh_token
      ? onClient(
          "The token has ended, as any may. The client has a refresh token, and the file shows no use of it.",
          "On a 401, refresh the token or log in again, and send the request again.",
        )
      : unsettled(
          "The token has ended, as any may, and the file does not show a new login.",
          "Log in again with the client. If it offers no way to, that is its fault.",
        );
  }
  return refusedFresh(refusal, trail.open, results);
}

/** Whether the server answers the token just as it answers a request without one. */
function asWithoutToken(exchange: HttpExchange, open: TrailEvent[]): boolean {
  const said = ({ response }: HttpExchange) =>
    `${header(response?.headers ?? [], "www-authenticate")} ${response?.body}`;
  const bare = open.find((one) => !isStep(one) && bearerIn(one.exchange) === undefined);
  return bare
    ? said(bare.exchange) === said(exchange)
    : challenged(exchange, "error") === undefined;
}

function refusedFresh(
  { exchange }: AccessEvent,
  open: TrailEvent[],
  results: readonly Result[],
): Blame {
  const proxy = proxyIn(exchange.response?.headers ?? []);
  if (proxy && sawNoToken(exchange)) {
    return {
      party: "intermediary",
      reason: `The request had the token, the server says that none came, and ${proxy} stands between them.`,
      fix: "Have the proxy pass the Authorization header on.",
    };
  }
  if (proxy && asWithoutToken(exchange, open)) {
    return unsettled(
      `The request had the token, but the 401 is that for a request without one, and ${proxy} may not have passed it on.`,
      "Record the same login behind the proxy too, and give that file to `settle --upstream`.",
    );
  }
  const result = results.find(
    ({ check, verdict }) => check === "client/resource-parameter" && verdict === "fail",
  );
  if (result && !sawNoToken(exchange)) {
    const reason = `${result.message} So the token may well be for another audience.`;
    return { ...onClient(reason, result.fix ?? ""), result };
  }
  return onServer(
    "The client sent the token just as it was issued, by the authorization server that the MCP server names.",
    sawNoToken(exchange)
      ? "Find what takes the Authorization header away before the server's check reads it."
      : "Have the server and its authorization server agree on the token's issuer, audience and keys, and on the time.",
  );
}

function refusedScope({ exchange }: AccessEvent, issued: LoginEvent): Blame {
  const needed = scopesIn(challenged(exchange, "scope"));
  if (needed.length === 0) {
    return onServer(
      "The 403 does not name the scope that is needed, so the client cannot ask for it.",
      'Add scope="…" to the challenge.',
    );
  }
  const { authorization } = issued.login;
  const asked =
    scopesAsked(issued) ?? (authorization && scopesIn(authorization.params.get("scope")));
  const stated = stringAt(issued.answer, "scope");
  // A token response names the scope only if it differs from what was asked.
  const granted = stated === undefined ? asked : scopesIn(stated);
  const words = brief(needed.join(" "), 120);
  const has = (scopes?: string[]) => needed.every((scope) => scopes?.includes(scope));
  if (has(granted)) {
    return onServer(
      `The 403 asks for the scope ${words}, and the token was issued with that scope.`,
      "Name in the challenge all that the request needs, and read the scope from where the authorization server puts it.",
    );
  }
  if (has(asked)) {
    return onIssuer(
      `The client asked for the scope ${words}, as the 403 told it to, and the authorization server did not grant it.`,
      "Let this client and user be granted the scope, or refuse the login with an error that says why.",
    );
  }
  return asked
    ? onClient(
        `The 403 names the scope ${words}, and the client's latest token was not requested with it.`,
        "Log in again with the challenge's scopes added.",
      )
    : unsettled(
        "The file does not show which scope the client asked for.",
        "Capture the whole login, with the browser's requests, with `mcp-witness record`.",
      );
}
