/** In the modern era a request stands alone. */
import { refusalIn } from "../../capture/refusals.ts";
import type { Answer } from "../../client/answer.ts";
import { gist } from "../../client/gist.ts";
import { DEFAULT_START_TIMEOUT_MS } from "../../client/link.ts";
import { LISTS } from "../../client/lists.ts";
import type { Session } from "../../client/session.ts";
import { aResult } from "../../engine/expectations.ts";
import type { Experiment, ExperimentContext } from "../../engine/experiment.ts";
import {
  broken,
  held,
  inconclusive,
  skipped,
  working,
  type Outcome,
} from "../../engine/outcome.ts";
import { compare } from "../../engine/trial.ts";
import { META } from "../../spec/names.ts";
import { NAME, VERSION } from "../../version.ts";
import { at, brief, type JsonObject } from "../../wire/json.ts";
import { versioningClauses } from "../versioning/clauses.ts";
import { metaClauses } from "./clauses.ts";

/** The method of a list that the server declares. */
function listMethod({ capabilities }: ExperimentContext): string | undefined {
  const lists = [LISTS.tools, LISTS.resources, LISTS.prompts];
  return lists.find(({ capability }) => at(capabilities, capability) !== undefined)?.method;
}

function unaffordable(context: ExperimentContext): Outcome | false {
  if (!listMethod(context)) return skipped("The server declares no list to ask for.");
  const costly = context.options.quick === true && !context.parallelSessions;
  return costly && skipped("It takes another launch.", "leave out --quick");
}

/** A request as the first thing on a new connection or process. */
function asFirst(
  session: Session,
  context: ExperimentContext,
  method: string,
  params: JsonObject = {},
): Promise<Answer> {
  const timeoutMs =
    context.transport === "stdio"
      ? (context.options.startTimeoutMs ?? DEFAULT_START_TIMEOUT_MS)
      : undefined;
  const _meta = { [META.clientInfo]: { name: `${NAME}-newcomer`, version: VERSION } };
  return session.request(method, { ...params, _meta }, { timeoutMs });
}

export const anyRequestFirst: Experiment = {
  id: "meta/any-request-first",
  title: "A request works without server/discover before it",
  headline: "A request fails unless server/discover comes first",
  party: "server",
  clause: metaClauses.stateless,
  covers: [versioningClauses.discoverNotNeeded],
  fix: "Take the version and the capabilities from each request's _meta. There is no handshake in this revision.",
  session: "own",
  unless: unaffordable,
  async run(context) {
    const method = listMethod(context) ?? "";
    const session = await context.dial();
    const answer = await asFirst(session, context, method);
    const comparison = { what: `As a client's first request, ${method}`, expect: [aResult] };
    if (answer.ok) return compare(comparison, answer);
    if (refusalIn(answer.exchange) || answer.failure) await working(answer);
    const greeting = await working(asFirst(session, context, "server/discover"));
    const control = await working(asFirst(session, context, method));
    control.before = [greeting.exchange];
    return compare(comparison, answer, control);
  },
};

export const cursorPortable: Experiment = {
  id: "meta/cursor-portable",
  title: "A list can be continued by another connection or process",
  headline: "A list cannot be continued by another connection or process",
  explainedBy: ["meta/any-request-first"],
  party: "server",
  clause: metaClauses.anyConnection,
  fix: "Put all that is needed to continue into the cursor itself.",
  session: "own",
  unless: unaffordable,
  async run(context) {
    const [listing] = (
      await Promise.all([context.list("tools"), context.list("resources"), context.list("prompts")])
    ).filter(({ pages }) => pages[1]?.ok);
    const control = listing?.pages[1];
    const [method, cursor] = [
      at(control?.request, "method"),
      at(control?.request, "params", "cursor"),
    ];
    if (typeof method !== "string") return skipped("No list of the server has a second page.");
    const answer = await asFirst(await context.dial(), context, method, { cursor });
    if (answer.ok) return held(`A cursor of ${method} worked for a new client too.`, { answer });
    if (answer.response?.kind !== "error" || refusalIn(answer.exchange)) {
      return inconclusive(`The new client got ${gist(answer)}.`, { answer });
    }
    return broken(
      `The cursor ${brief(cursor)} of ${method} got ${gist(answer)} from a new client.`,
      { answer, control },
    );
  },
};
