/** What the rules about a client's login share. */
import type { Login } from "../../../capture/events.ts";
import { serverOf, type AccessEvent, type LoginEvent } from "../../../capture/login-facts.ts";
import { Recent } from "../../../capture/recent.ts";
import type { Breach } from "../../../engine/check.ts";
import type { Rule, Tally } from "../../../engine/rule.ts";

export const ON_CLIENT_LOGINS = { party: "client", transports: ["http", "sse"] } as const;

/** How many servers, clients, codes or tokens a rule remembers, at the least. */
export const REMEMBERED = 200;

/** Returns undefined when the step does not bear on the rule. */
type Test = (
  params: URLSearchParams,
  event: LoginEvent,
  tally: Tally,
) => Breach | false | undefined;

/** The pages of a login post back to the same endpoint, with other fields. */
const NEEDED: Partial<Record<LoginEvent["step"], string>> = {
  authorization: "response_type",
  token: "grant_type",
};

export function discoveryOf({ challenge, resource, server }: Login) {
  return [{ exchange: challenge }, resource ?? [], server ?? []].flat();
}

export function atSteps(steps: LoginEvent["step"][], test: Test): Rule["watch"] {
  return (tally) => ({
    login(event) {
      const { step, params, login } = event;
      const needed = NEEDED[step];
      if (!steps.includes(step) || !params || (needed && !params.has(needed))) return;
      const breach = test(params, event, tally);
      if (breach === undefined) return;
      const after = [...discoveryOf(login), ...((breach && breach.after) || [])];
      tally.saw(event, breach && { ...breach, after });
    },
  });
}

/** A rule's state for each MCP server that asks for a login. */
export class PerServer<State> {
  readonly #states = new Recent<string, State>(REMEMBERED);

  constructor(private readonly make: () => State) {}

  of(event: LoginEvent | AccessEvent): State {
    return this.#states.obtain(serverOf(event), this.make);
  }

  all(): State[] {
    return this.#states.values();
  }
}

/** The id that a request gives, and the ways in which it authenticates. */
export function identityIn({ exchange, params }: LoginEvent) {
  const sent = exchange.request.headers.find(([name]) => /^authorization$/i.test(name))?.[1];
  const methods = [
    /^basic /i.test(sent ?? "") && "client_secret_basic",
    !!params?.get("client_secret") && "client_secret_post",
    !!params?.get("client_assertion") && "private_key_jwt",
  ].filter((method) => method !== false);
  return { id: params?.get("client_id") || undefined, methods };
}
