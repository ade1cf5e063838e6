/** A list may change with time, so a second connection has to show that time was not the cause. */
import type { Answer } from "../../client/answer.ts";
import { listAll, type Listing } from "../../client/lists.ts";
import type { Session } from "../../client/session.ts";
import type { Experiment, ExperimentContext } from "../../engine/experiment.ts";
import { broken, held, inconclusive, skipped, type Outcome } from "../../engine/outcome.ts";
import { LISTS, type List } from "../../spec/lists.ts";
import { declares } from "../common/features.ts";
import { keysIn, same, whole } from "../common/list-trials.ts";
import { callEach, calls, prompts, succeeded } from "../common/samples.ts";
import { promptClauses } from "../prompts/clauses.ts";
import { resourceClauses } from "../resources/clauses.ts";
import { toolClauses } from "../tools/clauses.ts";

const CLAUSES = {
  tools: toolClauses.sameForAll,
  prompts: promptClauses.sameForAll,
  resources: resourceClauses.sameForAll,
};

/** Added to the idle wait, for a server that fills its lists shortly after it starts. */
const MARGIN_MS = 250;

/** One list on the by-hand session, and on a new one before and after some other requests. */
interface Readings {
  list: List;
  usual: Listing;
  fresh: Listing;
  used: Listing;
}

const read = (session: Session, { member }: List) => whole(listAll(session, member));
const alike = (list: List, a: Listing, b: Listing) =>
  same(keysIn(a, list).sort(), keysIn(b, list).sort());

/** Requests that are known to work and to write nothing. */
async function useOnce(context: ExperimentContext, session: Session): Promise<Answer[]> {
  const [called, got] = await Promise.all([calls(context), prompts(context)]);
  const tools = called.filter(({ callable, answer }) => callable.readOnly && succeeded(answer));
  const prompt = got.find(({ answer }) => answer.ok);
  const again = await callEach(
    context,
    session,
    tools.slice(-1).map(({ callable }) => callable),
  );
  const answers = again.map(({ answer }) => answer);
  return prompt ? [...answers, await session.request("prompts/get", prompt.params)] : answers;
}

/** Reads the list twice on yet another connection, which stays idle as long as the first was busy. */
async function explain(
  context: ExperimentContext,
  readings: Readings,
  uses: Answer[],
  busyMs: number,
): Promise<Outcome> {
  const { list, fresh, used } = readings;
  const session = await context.open();
  const later = await read(session, list);
  await context.wait(busyMs + MARGIN_MS);
  const steady = alike(list, later, await read(session, list));
  const byUse = !alike(list, fresh, used);
  if (!steady || byUse !== alike(list, fresh, later)) {
    return inconclusive(`${list.method} changed while we read it, which time alone can explain.`);
  }
  const shown = { control: fresh.pages[0], clause: CLAUSES[list.capability] };
  if (!byUse) {
    // A list that changes about as often as we connect would look the same.
    const message = `${list.method} is steady on each connection, but differs between them.`;
    return broken(message, { ...shown, answer: later.pages[0], atMost: "warn" });
  }
  const earlier = new Set(keysIn(fresh, list));
  const added = keysIn(used, list).find((key) => !earlier.has(key));
  const marks = added === undefined ? [] : [JSON.stringify(added)];
  const steps = [...uses, ...used.pages].map(({ exchange }) => exchange);
  const message = `${list.method} changed after other requests, and only on the connection that made them.`;
  return broken(message, { ...shown, marks, trial: steps });
}

export const sameForAll: Experiment = {
  id: "lists/same-for-all",
  title: "Lists do not depend on the connection",
  headline: "A list differs between connections",
  party: "server",
  clause: CLAUSES.tools,
  covers: [CLAUSES.prompts, CLAUSES.resources],
  fix: "Build each list from the server's state and the request's credentials alone.",
  session: "own",
  unless: ({ options, parallelSessions }) =>
    options.quick && !parallelSessions && skipped("It takes another launch.", "leave out --quick"),
  async run(context) {
    const lists = [LISTS.tools, LISTS.prompts, LISTS.resources].filter(({ capability }) =>
      declares(context.capabilities, capability),
    );
    if (lists.length === 0) return skipped("The server has no list.");
    await Promise.all([
      calls(context),
      prompts(context),
      ...lists.map(({ member }) => context.list(member)),
    ]);
    const session = await context.open();
    const began = performance.now();
    const before = await Promise.all(
      lists.map(async (list) => ({
        list,
        usual: await whole(context.list(list.member)),
        fresh: await read(session, list),
      })),
    );
    const uses = await useOnce(context, session);
    const all = await Promise.all(
      before.map(async (each) => ({ ...each, used: await read(session, each.list) })),
    );
    const busyMs = performance.now() - began;
    await session.close();
    const odd = all.find(
      ({ list, usual, fresh, used }) => !alike(list, fresh, used) || !alike(list, fresh, usual),
    );
    if (odd) return explain(context, odd, uses, busyMs);
    const afterUse = uses.length > 0 ? ", and after use" : "";
    return held(`The lists were the same on two connections${afterUse}.`);
  },
};
