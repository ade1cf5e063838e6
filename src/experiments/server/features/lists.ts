/** Cursors, and lists that have to stay as they are. */
import type { Answer } from "../../../client/answer.ts";
import { listAll, type Listing } from "../../../client/lists.ts";
import type { Session } from "../../../client/session.ts";
import { aResult, errorCode } from "../../../judge/expectations.ts";
import { declares } from "../../../judge/rules/features/reading.ts";
import { paginationClauses } from "../../../spec/clauses/features/pagination.ts";
import { promptClauses } from "../../../spec/clauses/features/prompts.ts";
import { resourceClauses } from "../../../spec/clauses/features/resources.ts";
import { toolClauses } from "../../../spec/clauses/features/tools.ts";
import { LISTS, type List } from "../../../spec/lists.ts";
import { ERROR } from "../../../spec/names.ts";
import { arrayAt, brief, stringAt } from "../../../wire/json.ts";
import type { Experiment, Lab } from "../../experiment.ts";
import { broken, held, inconclusive, skipped, Stop, type Finding } from "../../finding.ts";
import { compare, patiently } from "../../trial.ts";
import { unlessDeclared } from "./implemented.ts";
import { callEach, calls, prompts, succeeded } from "./samples.ts";

const NO_SUCH_CURSOR = "mcp-witness-no-such-cursor";

const keysOn = ({ result }: Answer, { member, key }: List) =>
  arrayAt(result, member).map((entry) => stringAt(entry, key));
const keysIn = ({ pages }: Listing, list: List) => pages.flatMap((page) => keysOn(page, list));
const same = (a: unknown[], b: unknown[]) =>
  a.length === b.length && a.every((key, at) => key === b[at]);

type ListTrial = (
  list: List,
  first: Answer,
  second: Answer | undefined,
) => Promise<Finding | undefined>;

/** Tries each list that the server gave us, and finds the worst. */
async function onEachList(lab: Lab, none: string, attempt: ListTrial): Promise<Finding> {
  const findings = await Promise.all(
    Object.values(LISTS).map(async (list) => {
      const [first, second] = (await lab.list(list.member)).pages;
      return first?.ok ? attempt(list, first, second) : undefined;
    }),
  );
  const worst = ["broken", "inconclusive", "held"].map((kind) =>
    findings.find((each) => each?.kind === kind),
  );
  return worst.find(Boolean) ?? skipped(none);
}

const invalidCursor: Experiment = {
  id: "pagination/invalid-cursor",
  title: "An invalid cursor gets -32602",
  party: "server",
  clause: paginationClauses.invalidRefused,
  fix: "Answer with error -32602 when the cursor is not one that the server gave out, even if it gives out none.",
  explainedBy: ["pagination/cursor-advances"],
  run: (lab) =>
    onEachList(lab, "The server has no list.", async ({ method }, control) => {
      const answer = await patiently(lab.session, control, (step) =>
        lab.session.request(method, { cursor: NO_SUCH_CURSOR }, step),
      );
      const what = `${method} with an invented cursor`;
      return compare(
        { what, mark: NO_SUCH_CURSOR, expect: [errorCode(ERROR.invalidParams)] },
        answer,
        control,
      );
    }),
};

const stableCursor: Experiment = {
  id: "pagination/stable-cursor",
  title: "A cursor keeps working",
  party: "server",
  clause: paginationClauses.stable,
  fix: "Make a cursor name a place in the list, so that any instance can answer it, more than once.",
  run: (lab) =>
    onEachList(lab, "No list has a second page.", async (list, _, paginated) => {
      if (!paginated) return undefined;
      const { session } = lab;
      const first = await session.request(list.method);
      const cursor = stringAt(first.result, "nextCursor");
      if (cursor === undefined) return inconclusive(`${list.method} no longer has a second page.`);
      const steps = first.steps;
      const pages: Answer[] = [];
      for (const use of ["its own cursor", "a cursor for the second time"]) {
        const page = await session.request(list.method, { cursor });
        page.before = [...steps];
        steps.push(page.exchange);
        pages.push(page);
        if (!page.ok)
          return compare({ what: `${list.method} with ${use}`, expect: [aResult] }, page);
      }
      const [once = [], twice = []] = pages.map((page) => keysOn(page, list));
      return same(once.sort(), twice.sort())
        ? held("A cursor gave the same page twice.")
        : inconclusive(
            `One cursor of ${list.method} gave two different pages; the list may have changed.`,
          );
    }),
};

async function whole(listing: Promise<Listing>): Promise<Listing> {
  if ((await listing).ended === "complete") return listing;
  throw new Stop(inconclusive("We could not read the list to its end."));
}

const stableOrder: Experiment = {
  id: "tools/stable-order",
  title: "Tools keep their order",
  party: "server",
  clause: toolClauses.stableOrder,
  fix: "Sort the tools, or keep them in a collection with a fixed order.",
  unless: unlessDeclared("tools"),
  async run(lab) {
    const earlier = await whole(lab.list("tools"));
    if (earlier.items.length < 2) return skipped("The server has fewer than two tools.");
    const later = await whole(listAll(lab.session, "tools"));
    const [before, after] = [keysIn(earlier, LISTS.tools), keysIn(later, LISTS.tools)];
    if (same(before, after)) return held("Two readings of the list had the same order.");
    if (!same(before.toSorted(), after.toSorted()))
      return inconclusive("The tools changed between two readings.");
    const place = before.findIndex((name, at) => name !== after[at]);
    const page = later.pages.findIndex((each) => keysOn(each, LISTS.tools).includes(after[place]));
    return broken(
      `Place ${place + 1} in the list went to ${brief(before[place])}, and then to ${brief(after[place])}.`,
      {
        answer: later.pages[page],
        control: earlier.pages[page],
        marks: [JSON.stringify(after[place])],
      },
    );
  },
};

const SAME_FOR_ALL = {
  tools: toolClauses.sameForAll,
  prompts: promptClauses.sameForAll,
  resources: resourceClauses.sameForAll,
};

interface View {
  list: List;
  keys: (string | undefined)[];
  listing: Listing;
}

function views(lab: Lab, read: (list: List) => Promise<Listing>): Promise<View[]> {
  const declared = [LISTS.tools, LISTS.prompts, LISTS.resources].filter(({ capability }) =>
    declares(lab.capabilities, capability),
  );
  return Promise.all(
    declared.map(async (list) => {
      const listing = await whole(read(list));
      return { list, listing, keys: keysIn(listing, list).sort() };
    }),
  );
}

const viewsFrom = (lab: Lab, session: Session) =>
  views(lab, ({ member }) => listAll(session, member));
const differing = (a: View[], b: View[]) =>
  a.findIndex(({ keys }, at) => !same(keys, b[at]?.keys ?? []));

/** Requests that are known to work and to write nothing. */
async function useOnce(lab: Lab, session: Session): Promise<Answer[]> {
  const [called, got] = await Promise.all([calls(lab), prompts(lab)]);
  const tool = called.filter(({ answer }) => succeeded(answer)).slice(-1);
  const prompt = got.filter(({ answer }) => answer.ok).slice(0, 1);
  return [
    ...(
      await callEach(
        lab,
        session,
        tool.map(({ callable }) => callable),
      )
    ).map(({ answer }) => answer),
    ...(await Promise.all(prompt.map(({ params }) => session.request("prompts/get", params)))),
  ];
}

/**
 * A list may change with time, so a difference counts only if a second connection, opened later,
 * shows that it was not time that made it.
 */
const sameForAll: Experiment = {
  id: "lists/same-for-all",
  title: "Lists do not depend on the connection",
  party: "server",
  clause: SAME_FOR_ALL.tools,
  covers: [SAME_FOR_ALL.prompts, SAME_FOR_ALL.resources],
  fix: "Build each list from the server's state and the request's credentials alone.",
  session: "own",
  unless: ({ options, roomy }) =>
    options.quick && !roomy && skipped("It takes another launch.", "leave out --quick"),
  async run(lab) {
    const usual = await views(lab, ({ member }) => lab.list(member));
    if (usual.length === 0) return skipped("The server has no list.");
    const session = await lab.open();
    const fresh = await viewsFrom(lab, session);
    const uses = await useOnce(lab, session);
    const used = await viewsFrom(lab, session);
    const [byUse, byConnection] = [differing(fresh, used), differing(usual, fresh)];
    if (byUse < 0 && byConnection < 0)
      return held("The lists were the same on two connections, and after use.");
    await session.close();

    const other = await lab.open();
    const [later, again] = [await viewsFrom(lab, other), await viewsFrom(lab, other)];
    const at = byUse < 0 ? byConnection : byUse;
    const [first, second, third, fourth] = [fresh, used, later, again].map((each) => each[at]);
    const timeless =
      first &&
      second &&
      third &&
      fourth &&
      same(third.keys, fourth.keys) &&
      same(first.keys, third.keys) === byUse >= 0;
    if (!timeless)
      return inconclusive("A list changed while we read it, which time alone can explain.");

    const { method, capability } = first.list;
    const answer = (byUse < 0 ? third : second).listing.pages[0];
    if (answer && byUse >= 0) answer.before.push(...uses.map(({ exchange }) => exchange));
    const how =
      byUse < 0
        ? "is steady on each connection, but differs between them"
        : "changed after other requests, but only on the connection that made them";
    return broken(`${method} ${how}.`, {
      answer,
      control: first.listing.pages[0],
      clause: SAME_FOR_ALL[capability],
    });
  },
};

export const lists = [invalidCursor, stableCursor, stableOrder, sameForAll];
