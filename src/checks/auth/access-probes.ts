/** Whether the server refuses real tokens that it should: for another server, too weak, or misplaced. */
import { Dialer } from "../../client/dialer.ts";
import { gist } from "../../client/gist.ts";
import { firstList } from "../../client/oauth/discovery.ts";
import type { ExperimentContext } from "../../engine/experiment.ts";
import {
  broken,
  held,
  inconclusive,
  skipped,
  working,
  type Outcome,
} from "../../engine/outcome.ts";
import { challengeParam } from "../../wire/challenge.ts";
import { arrayAt, brief } from "../../wire/json.ts";
import { audienceOf, claimsOf } from "../../wire/jwt.ts";
import { scopesIn } from "../../wire/scopes.ts";
import { anonymous, atTheGate, knockWith } from "./discovery.ts";
import { loginProbe, runLoginProbe } from "./login-probe.ts";
import { oauthClauses } from "./oauth-clauses.ts";
import type { OwnClient } from "./own-client.ts";
import { tokenClauses } from "./token-clauses.ts";

/** No name under `.invalid` exists, so a token for it opens nothing. */
const ELSEWHERE = "https://mcp-witness.invalid/mcp";

const isRefusal = (status?: number) => status === 401 || status === 403;

/** A new token, and the answer that shows that it works. */
async function workingToken(own: OwnClient, context: ExperimentContext) {
  const { tokens } = await own.redeem(await own.code());
  return { tokens, control: await working(knockWith(context, tokens.access)) };
}

export const audience = loginProbe({
  id: "auth/audience",
  title: "A token for another server is refused",
  headline: "A token for another server is accepted",
  clause: tokenClauses.audience,
  explainedBy: ["auth/junk-token"],
  fix: "Have the authorization server tie each token to its resource, and refuse with 401 a token whose audience is not this server.",
  async run(own, context) {
    const { control, tokens: usual } = await workingToken(own, context);
    const form = await own.code({ resource: ELSEWHERE });
    const { exchange, tokens } = await own.redeem(form, ELSEWHERE);
    const answer = await knockWith(context, tokens.access);
    const what = "A token that was requested for another server";
    const weaker = usual.scopes?.some((scope) => tokens.scopes?.includes(scope) === false);
    const error = challengeParam(answer.headers, "error");
    if (answer.status === 403 && (weaker || error === "insufficient_scope")) {
      const why = "That may be for its scopes, and not for its audience.";
      return inconclusive(`${what} got ${gist(answer)}. ${why}`, { answer });
    }
    if (isRefusal(answer.status)) return held(`${what} got ${gist(answer)}.`);
    if (!answer.ok) return inconclusive(`${what} got ${gist(answer)}.`, { answer });
    const [named = [], ours = []] = [tokens, usual].map(({ access }) =>
      audienceOf(claimsOf(access)),
    );
    if (named.some((one) => ours.includes(one))) {
      return inconclusive(
        `The authorization server gives each token the audience ${brief(named)}, whatever is requested.`,
      );
    }
    const shown = { answer, control, trial: [exchange, ...answer.steps] };
    return named.length > 0
      ? broken(`The server accepted a token whose audience is ${brief(named)}.`, shown)
      : broken(
          `${what} was accepted. Either the server does not check the audience, or its authorization server ignores resource.`,
          { ...shown, atMost: "warn" },
        );
  },
});

export const scopeRefusal = loginProbe({
  id: "auth/scope-refusal",
  title: "A valid token with too little scope gets 403",
  headline: "Too little scope is not reported as such",
  clause: tokenClauses.insufficientScope,
  explainedBy: ["auth/insufficient-scope"],
  fix: 'Answer 403 with WWW-Authenticate: Bearer error="insufficient_scope", scope="…". Only then does a client ask for more.',
  async run(own, context) {
    const { scopes: needed, server } = own.terms;
    if (needed.length === 0) return skipped("The server names no scope.");
    const { control } = await workingToken(own, context);
    const other = arrayAt(server, "scopes_supported")
      .flatMap(scopesIn)
      .filter((scope) => !needed.includes(scope) && scope !== "offline_access");
    // Of the scopes that are not needed, we ask only for one that is known to allow little.
    const weak = other.filter((scope) => scope === "openid");
    const { exchange, tokens } = await own.redeem(await own.code({}, weak));
    if (needed.every((scope) => tokens.scopes?.includes(scope))) {
      return skipped("The authorization server grants the needed scope unasked.");
    }
    const answer = await knockWith(context, tokens.access);
    if (answer.ok) return skipped("The server gives its lists to a token without the scope.");
    const what = `A valid token without the scope ${brief(needed.join(" "))}`;
    const named = challengeParam(answer.headers, "error") === "insufficient_scope";
    if (answer.status === 403 && named) return held(`${what} got 403 with insufficient_scope.`);
    if (!isRefusal(answer.status)) return inconclusive(`${what} got ${gist(answer)}.`, { answer });
    return broken(`${what} got ${answer.status}, and not 403 with insufficient_scope.`, {
      answer,
      control,
      trial: [exchange, ...answer.steps],
      marks: [String(answer.status)],
      atMost: "warn",
    });
  },
});

async function tryInQuery(context: ExperimentContext, token: string): Promise<Outcome> {
  const { link, target, options, revision } = context;
  if (!link) throw new Error("Discovery has found a server that has no link");
  const control = await working(knockWith(context, token));
  const url = new URL(link.url);
  url.search += `${url.search ? "&" : ""}access_token=${encodeURIComponent(token)}`;
  const dialer = new Dialer(
    { ...target, url: url.href, login: undefined },
    { ...options, tape: link.tape, outbox: context.session.around.outbox },
  );
  try {
    const answer = await firstList(await dialer.dial(revision, { edit: anonymous }));
    const what = "A request with its token in the query alone";
    if (answer.ok)
      return broken(`${what} was served.`, { answer, control, marks: ["access_token="] });
    const refused = isRefusal(answer.status) || answer.status === 400;
    return (refused ? held : inconclusive)(`${what} got ${gist(answer)}.`);
  } finally {
    await dialer.close();
  }
}

const ownTokenInQuery = async (own: OwnClient, context: ExperimentContext) =>
  tryInQuery(context, (await own.redeem(await own.code())).tokens.access);

export const tokenInQuery = atTheGate({
  id: "auth/token-in-query",
  title: "A token in the URL gives no access",
  headline: "A token in the URL gives access",
  clause: oauthClauses.queryTokenIgnored,
  transports: ["http"],
  fix: "Read the token from the Authorization header alone. URLs end up in logs and in browser history.",
  run(discovery, context) {
    if (context.options.loginProbes) return runLoginProbe(ownTokenInQuery, discovery, context);
    // A URL may be logged, so a token from --header, which may never expire, stays out of it.
    const { login } = context.link?.credentials ?? {};
    if (!login) return skipped("It needs the token of a login.", "log in, or add --login-probes");
    return tryInQuery(context, login.token);
  },
});
