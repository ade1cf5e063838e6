import { isLarge, listAll } from "../../client/lists.ts";
import { sentFrom } from "../../engine/interests.ts";
import type { RuleTraffic } from "../../engine/experiment.ts";
import type { Rule } from "../../engine/rule.ts";
import { has, LEGACY } from "../../spec/revisions.ts";
import type { JsonObject } from "../../wire/json.ts";
import type { Request } from "../../wire/jsonrpc.ts";
import { rootClauses } from "../client/input/roots-clauses.ts";
import { declares } from "../common/features.ts";
import { asksIn, ELICITATION, NEEDS, SAMPLING } from "../common/input-requests.ts";
import { pointAt } from "../common/json-evidence.ts";
import { callEach, calls, MODEST, succeeded } from "../common/samples.ts";
import { lifecycleClauses } from "../lifecycle/clauses.ts";

/** No person and no model stands behind us, so we supply nothing that a tool could act on. */
function noInput({ method }: Request): JsonObject | undefined {
  if (method === ELICITATION) return { action: "cancel" };
  const nothing = { role: "assistant", content: { type: "text", text: "" }, model: "none" };
  return method === SAMPLING ? nothing : undefined;
}

/** Roots are left out: a server may put a client's roots in place of its own settings. */
export const serverRequestCalls: RuleTraffic = {
  revisions: LEGACY,
  session: "own",
  async run(context) {
    const first = await calls(context);
    const served = new Set(
      first
        .filter(({ answer }) => succeeded(answer) || !answer.response)
        .map(({ callable }) => callable.name),
    );
    const promising = context.parallelSessions && served.size < first.length;
    if (first.length === 0 || (context.options.quick && !promising)) return;
    const capabilities = has(context.revision, "elicitation") ? MODEST : { sampling: {} };
    const session = await context.open({ capabilities, onRequest: noInput });
    if (!session.ready) return;
    // Some servers list a tool only for a client that can serve it.
    const known = await context.list("tools");
    const { items } = isLarge(...known.pages) ? known : await listAll(session, "tools");
    await callEach(
      context,
      session,
      context.calls.callable(items).filter(({ name }) => !served.has(name)),
    );
  },
};

export const requestsDeclared: Rule = {
  id: "capabilities/client-features",
  title: "The server asks only for what is declared",
  headline: "The server asks for something that the client did not declare",
  party: "server",
  clause: lifecycleClauses.capabilitiesRespected,
  covers: [rootClauses.capabilityChecked],
  fix: "Look at the client's capabilities before asking for sampling, elicitation or roots.",
  traffic: serverRequestCalls,
  watch: (tally) => ({
    only: sentFrom("server"),
    message(event) {
      for (const { method, capabilities } of asksIn(event)) {
        const needed = NEEDS.get(method);
        if (!needed || !capabilities) continue;
        tally.saw(
          event,
          !declares(capabilities, needed) && {
            ...pointAt(event, ["method"]),
            message: `The server sent ${method} to a client that did not declare ${needed}.`,
          },
        );
      }
    },
  }),
};
