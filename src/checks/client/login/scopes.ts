/** Which scopes a client asks for: at first, and after a 403. */
import {
  challenged,
  gotToken,
  lacksScope,
  operationOf,
  scopesAsked,
  statusOf,
  stringsAt,
  type AccessEvent,
  type LoginEvent,
} from "../../../capture/login-facts.ts";
import type { Breach } from "../../../engine/check.ts";
import type { Rule } from "../../../engine/rule.ts";
import { brief, stringAt } from "../../../wire/json.ts";
import { scopesIn } from "../../../wire/scopes.ts";
import { discoveryClauses } from "../../auth/clauses.ts";
import { tokenClauses } from "../../auth/token-clauses.ts";
import { clientLoginClauses } from "./clauses.ts";
import { atSteps, ON_CLIENT_LOGINS, PerServer } from "./steps.ts";

const OFFLINE = "offline_access";
const listed = (scopes: string[]) =>
  scopes.length > 0 ? brief(scopes.join(" "), 120) : "no scope";
const without = (scopes: string[], others: string[]) => scopes.filter((s) => !others.includes(s));

function selectionFlaw(asked: string[], { login }: LoginEvent): Breach | false | undefined {
  const named = scopesIn(challenged(login.challenge, "scope"));
  if (named.length === 0 && !login.resource) return undefined;
  const due = named.length > 0 ? named : stringsAt(login.resource, "scopes_supported");
  const source = named.length > 0 ? "The challenge names" : "The resource's metadata lists";
  const message = `${source} ${listed(due)}, but the client asked for ${listed(asked)}.`;
  if (without(due, [...asked, OFFLINE]).length > 0) return { message };
  // A user may have chosen them, or an earlier login may have had them.
  if (without(asked, [...due, OFFLINE]).length > 0) {
    return !login.tokens && { message, atMost: "advisory" };
  }
  const offered = [...due, ...stringsAt(login.server, "scopes_supported")];
  if (!asked.includes(OFFLINE) || !login.server || offered.includes(OFFLINE)) return false;
  return {
    message: `The client asked for ${OFFLINE}, which the authorization server does not list.`,
    clause: tokenClauses.offlineAccessAsked,
    atMost: "advisory",
  };
}

export const loginScope: Rule = {
  ...ON_CLIENT_LOGINS,
  id: "client/login-scope",
  title: "A login asks for the scopes that the server names",
  headline: "A login does not ask for the scopes that the server names",
  observes: "OAuth scope selection",
  clause: clientLoginClauses.scopeSelection,
  covers: [discoveryClauses.challengedScopesTrusted, tokenClauses.offlineAccessAsked],
  fix: "Ask for the scope in the 401's challenge. If it has none, ask for all of the resource's scopes_supported, and otherwise leave scope out.",
  watch: atSteps(["authorization", "token"], (_, event) => {
    const asked = scopesAsked(event);
    const { challenge, tokens } = event.login;
    // A step-up is another rule's matter, and a later login may repeat what was granted.
    const first = statusOf(challenge) === 401 && (!tokens || challenged(challenge, "scope"));
    return asked && first ? selectionFlaw(asked, event) : undefined;
  }),
};

export const stepsUp: Rule = {
  ...ON_CLIENT_LOGINS,
  id: "client/steps-up",
  title: "After a 403 for too little scope, the client asks for that scope",
  headline: "After a 403 for too little scope, the client does not ask for that scope",
  clause: clientLoginClauses.stepUp,
  covers: [tokenClauses.stepUpOptional],
  fix: "On a 403 with insufficient_scope, send the user to log in again, with the challenge's scopes added. A refresh cannot add a scope.",
  watch(tally) {
    /** `asked` is known only where the file shows the user's browser. */
    const servers = new PerServer<{ asked?: string[]; refused?: AccessEvent }>(() => ({}));
    return {
      access(event) {
        const state = servers.of(event);
        if (!state.asked) return;
        const needed = scopesIn(challenged(event.exchange, "scope"));
        if (lacksScope(event.exchange) && without(needed, state.asked).length > 0) {
          state.refused ??= event;
        }
      },
      login(event) {
        const asked = event.step === "authorization" && scopesAsked(event);
        if (!asked) return;
        const state = servers.of(event);
        const { refused } = state;
        state.asked = asked;
        if (!refused || event.at < refused.at) return;
        state.refused = undefined;
        const needed = scopesIn(challenged(refused.exchange, "scope"));
        tally.saw(
          event,
          without(needed, asked).length > 0 && {
            message: `A 403 names the scope ${listed(needed)}, but the client then asked for ${listed(asked)}.`,
            after: [refused],
          },
        );
      },
      finish() {
        for (const { refused } of servers.all()) {
          if (!refused) continue;
          const needed = listed(scopesIn(challenged(refused.exchange, "scope")));
          tally.saw(refused, {
            message: `A 403 names the scope ${needed}, and the traffic ends with no login that asks for it.`,
            marks: ["insufficient_scope"],
          });
        }
      },
    };
  },
};

export const keepsScopes: Rule = {
  ...ON_CLIENT_LOGINS,
  id: "client/keeps-scopes",
  title: "A step-up keeps the scopes that the client had",
  headline: "A step-up drops scopes that the client had",
  clause: [clientLoginClauses.scopesKept, clientLoginClauses.stepUp],
  fix: "Ask for the earlier scopes together with those in the 403. Otherwise the new token may fail where the old one worked.",
  watch(tally) {
    const servers = new PerServer<{ asked: string[] }>(() => ({ asked: [] }));
    return atSteps(["authorization", "token"], (_, event) => {
      const asked = scopesAsked(event);
      if (!asked) return undefined;
      const { challenge, tokens } = event.login;
      const state = servers.of(event);
      const granted = stringAt(tokens?.document, "scope");
      const had = state.asked.filter((s) => granted === undefined || scopesIn(granted).includes(s));
      state.asked = asked;
      if (!tokens || !lacksScope(challenge) || had.length === 0) return undefined;
      const dropped = without(had, [...asked, OFFLINE]);
      // Before 2026-07-28 it is the server that is asked to repeat them.
      const owed = event.revision && clientLoginClauses.scopesKept.sources[event.revision];
      return (
        dropped.length > 0 && {
          message: `The client had the scope ${listed(dropped)}, and left it out when it asked for more.`,
          atMost: owed ? undefined : "advisory",
        }
      );
    })(tally);
  },
};

/** More tokens than this, each refused for the same request, are a loop. */
export const MOST_TOKENS = 3;
/** Tries that are further apart may be the user's own. */
const BETWEEN_TRIES_MS = 10_000;

interface Tries {
  tokens: number;
  /** By operation: how many tokens in a row were refused, and which was the latest. */
  refusals: Map<string, { count: number; token: number; at: number }>;
}

export const loginRetryLimit: Rule = {
  ...ON_CLIENT_LOGINS,
  id: "client/login-retry-limit",
  title: "The client gives up a request that no login helps",
  headline: "The client logs in again and again for one request",
  clause: clientLoginClauses.retryLimit,
  fix: "Count the logins made for one request, stop after two or three, and show the user the refusal.",
  watch(tally) {
    const servers = new PerServer<Tries>(() => ({ tokens: 0, refusals: new Map() }));
    return {
      login(event) {
        if (event.step === "token" && gotToken(event)) servers.of(event).tokens++;
      },
      access(event) {
        const state = servers.of(event);
        const status = statusOf(event.exchange);
        const operation = operationOf(event);
        const last = state.refusals.get(operation);
        if (status < 400) return void state.refusals.delete(operation);
        if (last?.token === state.tokens || (!last && !lacksScope(event.exchange))) return;
        const count = last && event.at - last.at < BETWEEN_TRIES_MS ? last.count + 1 : 1;
        state.refusals.set(operation, { count, token: state.tokens, at: event.at });
        if (count !== MOST_TOKENS + 1) return;
        tally.saw(event, {
          message: `The client logged in ${count} times in a row, and ${brief(operation)} was refused each time.`,
        });
      },
    };
  },
};
