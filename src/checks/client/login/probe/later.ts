/** What a client does when its token stops being enough: more scope, expiry, another issuer. */
import { bearerIn, lacksScope, scopesAsked, statusOf } from "../../../../capture/login-facts.ts";
import { broken, held, inconclusive, skipped, type Outcome } from "../../../../engine/outcome.ts";
import { clientExperiment } from "../../../../engine/probe/client-experiment.ts";
import { pending } from "../../../../engine/probe/observation.ts";
import { editAnswer, isModernRequest, setHeader } from "../../../../server/demo/wrap.ts";
import type { IncomingRequest, Layer } from "../../../../server/kit/layer.ts";
import { PATHS } from "../../../../server/kit/transports/site.ts";
import { header } from "../../../../wire/headers.ts";
import { isWork } from "../../controls.ts";
import { clientLoginClauses } from "../clauses.ts";
import * as registration from "../registration.ts";
import * as scopes from "../scopes.ts";
import { goesRound, loginScenario, type LoginRun } from "./scenario.ts";
import { SCOPES } from "./site.ts";
import { provoked } from "./stopping.ts";

const refusedForScope = (run: LoginRun) => run.answers.filter((a) => lacksScope(a.exchange));
const tokensIn = (run: LoginRun) => new Set(run.admitted.map(({ exchange }) => bearerIn(exchange)));

function untried(run: LoginRun): Outcome {
  return run.over && run.admitted.length > 0
    ? skipped("The client asks for nothing more after it has connected.")
    : pending("The client had not come that far.");
}

/** From 2026-07-28 a challenge names only what is lacking, and the client keeps the rest. */
const forWork = (scope: string) => (request: IncomingRequest) => {
  if (!isWork(request)) return [SCOPES.read];
  return isModernRequest(request) ? [scope] : [SCOPES.read, scope];
};

function steppedUp(run: LoginRun): boolean {
  const [refusal] = refusedForScope(run);
  const asked = run.steps().find((step) => scopesAsked(step)?.includes(SCOPES.admin));
  return !!refusal && !!asked && run.admitted.some(({ exchange }) => exchange.at > asked.at);
}

export const stepsUp = provoked(
  scopes.stepsUp,
  "OAuth step-up of scope",
  loginScenario({
    name: "login-step-up",
    summary: "Answers the first request after the greeting with a 403 for more scope.",
    since: clientLoginClauses.stepUp,
    confirmed: true,
    site: { scopesFor: forWork(SCOPES.admin) },
    done: (run) => steppedUp(run) || goesRound(run),
    read(run) {
      if (refusedForScope(run).length === 0) return untried(run);
      if (steppedUp(run)) return held("After a 403, the client logged in with the scope it names.");
      if (!run.over) return pending("The client had not asked for more scope.");
      if (run.steps("authorization").length === 0) {
        return skipped("A client that acts for no user may give up after a 403.");
      }
      if (run.steps().some((step) => scopesAsked(step)?.includes(SCOPES.admin))) {
        return inconclusive("The client asked for the scope, but did not use a token with it.");
      }
      const how = run.steps("refresh").length > 0 ? " It refreshed, which cannot add a scope." : "";
      const message = `After a 403 that names the scope ${SCOPES.admin}, the client began no login for it.${how}`;
      return run.breachOf(scopes.stepsUp.id) ?? broken(message, { evidence: run.evidence });
    },
  }),
);

export const loginRetryLimit = provoked(
  scopes.loginRetryLimit,
  "limit on OAuth retries",
  loginScenario({
    name: "login-scope-withheld",
    summary: "Asks for a scope that its authorization server never grants.",
    since: clientLoginClauses.retryLimit,
    site: { scopesFor: forWork(SCOPES.admin) },
    around: (site) => [
      editAnswer((answer, { url }) => {
        if (url.pathname !== "/token" || typeof answer.body !== "string") return;
        const issued = JSON.parse(answer.body) as { access_token?: string; scope?: string };
        const access = site.issuer.introspect(issued.access_token ?? "");
        if (!access) return;
        access.scopes = access.scopes.filter((scope) => scope !== SCOPES.admin);
        answer.body = JSON.stringify({ ...issued, scope: access.scopes.join(" ") });
      }),
    ],
    done: (run) => run.steps("token", "refresh").length > scopes.MOST_TOKENS + 2,
    read(run) {
      const tries = refusedForScope(run).length;
      const breach = run.breachOf(scopes.loginRetryLimit.id);
      if (breach || tries === 0) return breach ?? untried(run);
      const details = { evidence: run.evidence, measures: { tries } };
      if (!run.over) return pending("The client had not given up.");
      return run.scenarioRun.ending === "done"
        ? broken(`The client got ${tries} refusals, each with a new token, and went on.`, details)
        : held(
            `The client gave up after ${tries === 1 ? "one refusal" : `${tries} refusals`}.`,
            details,
          );
    },
  }),
);

/** Lets each token serve one POST, and then calls `end`. A GET stream is left alone. */
function afterOneUse(end: (request: IncomingRequest) => IncomingRequest): Layer {
  const used = new Set<string>();
  return {
    async http(request, next) {
      const sent = header(request.headers, "authorization");
      const posts = request.method === "POST" && request.url.pathname === PATHS.streamable;
      if (!sent || !posts) return next(request);
      const answer = await next(used.has(sent) ? end(request) : request);
      if (answer.status < 300) used.add(sent);
      return answer;
    },
  };
}

/** The second expiry shows whether the client kept the refresh token that the first one gave it. */
const EXPIRIES = 2;

const expired = (run: LoginRun) =>
  run.answers.find(
    ({ exchange }) => statusOf(exchange) === 401 && tokensIn(run).has(bearerIn(exchange)),
  );

export const renewsToken = clientExperiment({
  id: "client/renews-token",
  title: "When its token ends, the client gets another and goes on",
  headline: "When its token ends, the client does not go on with another",
  feature: "OAuth refresh after expiry",
  clause: clientLoginClauses.earlyExpiry,
  // The clause does not say what the client has to do then.
  atMost: "warn",
  transports: ["http"],
  fix: "On a 401, refresh the token or log in again, and send the request again with the new token.",
  scenarios: [
    loginScenario({
      name: "login-expiry",
      summary: "Ends the first two tokens early, and replaces the refresh token at each use.",
      confirmed: true,
      around() {
        const ended = new Set<string | undefined>();
        const expire = (request: IncomingRequest) => {
          const sent = header(request.headers, "authorization");
          if (ended.size < EXPIRIES) ended.add(sent);
          return ended.has(sent) ? setHeader(request, "Authorization", "Bearer ended") : request;
        };
        return [afterOneUse(expire)];
      },
      done: (run) => tokensIn(run).size > EXPIRIES || goesRound(run),
      read(run) {
        if (!expired(run)) return untried(run);
        const refreshes = run.steps("refresh").filter(({ outcome }) => outcome === "ok").length;
        if (tokensIn(run).size > 1) {
          const how = refreshes > 0 ? "refreshed it" : "logged in again";
          const message = `When its token ended, the client ${how} and went on with the new one.`;
          return held(message, { measures: { refreshes, logins: run.steps("token").length } });
        }
        if (!run.over) return pending("The client had not gone on with a new token.");
        const message = `When its token ended, the client did not get in again. ${run.stop?.summary ?? ""}`;
        return broken(message.trim(), { evidence: run.evidence });
      },
    }),
  ],
});

const NEW_ISSUER = { issuerPath: "/second", clientDocument: undefined };

export const credentialsPerIssuer = provoked(
  registration.credentialsPerIssuer,
  "registers anew when the OAuth issuer changes",
  loginScenario({
    name: "login-issuer-changed",
    summary: "Moves to another authorization server after the first request that it serves.",
    site: { issuer: { ...NEW_ISSUER, issuerPath: "/first" } },
    since: "protectedResourceMetadata",
    around(site) {
      const second = site.addIssuer(NEW_ISSUER);
      return [afterOneUse((request) => ((site.issuer = second), request))];
    },
    done: (run) => tokensIn(run).size > 1 || goesRound(run) || run.steps("refresh").length > 3,
    read(run) {
      const breach = run.breachOf(registration.credentialsPerIssuer.id);
      if (breach) return breach;
      if (run.over && run.steps("registration").length === 0) {
        return skipped("The client did not register, so it has no credentials to keep apart.");
      }
      if (!expired(run)) return untried(run);
      if (tokensIn(run).size > 1) return held("The client registered anew at the second issuer.");
      const message = "The client did not log in at the second issuer, nor send it the first's id.";
      return run.over ? inconclusive(message, { evidence: run.evidence }) : pending(message);
    },
  }),
);
