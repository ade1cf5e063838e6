/** What changed for a server's users between two versions. */
import type { Offers } from "../results/offers.ts";
import { LISTS, type List } from "../spec/lists.ts";
import { eraOf, isRevision } from "../spec/revisions.ts";
import { brief, isObject, stringAt, type JsonObject } from "../wire/json.ts";
import { entryChanges } from "./entries.ts";

export interface OfferChange {
  /** Something that worked may stop working. */
  breaking: boolean;
  description: string;
}

const NOUNS = {
  tools: "tool",
  prompts: "prompt",
  resources: "resource",
  resourceTemplates: "resource template",
};

const change = (breaking: boolean, description: string): OfferChange => ({ breaking, description });

function revisionChanges(a: Offers, b: Offers): OfferChange[] {
  const lost = a.revisions.filter((one) => b.refusedRevisions.includes(one));
  const gained = b.revisions.filter((one) => a.refusedRevisions.includes(one));
  return [
    ...lost.map((one) => change(true, `The server no longer speaks ${one}.`)),
    ...gained.map((one) => change(false, `The server now speaks ${one}.`)),
  ];
}

/** Such as `resources` and `resources.subscribe`. An extension's settings are its own matter. */
function capabilityNames(declared: unknown, path: string[] = []): string[] {
  const isSettings = path.length === 2 && ["extensions", "experimental"].includes(path[0] ?? "");
  return Object.entries(isObject(declared) && !isSettings ? declared : {}).flatMap(
    ([name, value]) => {
      const inner = capabilityNames(value, [...path, name]);
      const isContainer = path.length === 0 && ["extensions", "experimental"].includes(name);
      return value && !isContainer ? [[...path, name].join("."), ...inner] : inner;
    },
  );
}

/** The eras have different capabilities, so each is compared with itself. */
function capabilityChanges(a: Offers, b: Offers): OfferChange[] {
  const only = (these: string[], those: string[]) => {
    const own = these.filter((name) => !those.includes(name));
    return own.filter((name) => !own.some((outer) => name.startsWith(`${outer}.`)));
  };
  const found = (["legacy", "modern"] as const).flatMap((era) => {
    const [before, after] = [a, b].map(({ capabilities }) => {
      const newest = Object.keys(capabilities)
        .sort()
        .findLast((one) => isRevision(one) && eraOf(one) === era);
      return newest === undefined ? undefined : capabilityNames(capabilities[newest]);
    });
    if (!before || !after) return [];
    return [
      ...only(before, after).map((name) => change(true, `The capability ${brief(name)} is gone.`)),
      ...only(after, before).map((name) => change(false, `The capability ${brief(name)} is new.`)),
    ];
  });
  return [...new Map(found.map((one) => [one.description, one])).values()];
}

function listChanges({ member, key }: List, a: Offers, b: Offers): OfferChange[] {
  const [before, after] = [a[member], b[member]].map(
    (entries) => entries && new Map(entries.map((one) => [stringAt(one, key), one as JsonObject])),
  );
  if (!before || !after) return [];
  return [...new Set([...before.keys(), ...after.keys()])].flatMap((name) => {
    const subject = `${NOUNS[member]} ${brief(name, 200)}`;
    const [was, is] = [before.get(name), after.get(name)];
    if (!is) return change(true, `The ${subject} was removed.`);
    if (!was) return change(false, `The ${subject} was added.`);
    return entryChanges(member, was, is).map(([breaking, text]) =>
      change(breaking, `In the ${subject}, ${text}.`),
    );
  });
}

/** The breaking changes come first. A list that either side lacks is passed over. */
export function compareOffers(before: Offers, after: Offers): OfferChange[] {
  return [
    ...revisionChanges(before, after),
    ...capabilityChanges(before, after),
    ...Object.values(LISTS).flatMap((list) => listChanges(list, before, after)),
  ].sort((x, y) => Number(y.breaking) - Number(x.breaking));
}

/** One of the two things that are compared, and how to speak of it. */
export interface OfferSource {
  name: string;
  offers: Offers | undefined;
}

/** Why a breaking change may have gone unseen. */
export function gapsBetween(a: OfferSource, b: OfferSource): string[] {
  const bare = [a, b].filter(({ offers }) => !offers);
  if (bare.length > 0)
    return bare.map(
      ({ name }) =>
        `${name} holds no list of what the server offers. It is from an earlier release, or the server never answered.`,
    );
  const lists = Object.values(LISTS).map(({ member }) => member);
  const gaps = lists.flatMap((member) => {
    const [lacking, ...others] = [a, b].filter(({ offers }) => !offers?.[member]);
    const matters = lacking && others.length === 0 && a.offers?.[member]?.length !== 0;
    return matters
      ? `${lacking.name} holds no whole list of ${NOUNS[member]}s, so they were not compared.`
      : [];
  });
  const compared = lists.some((member) => {
    const [before, after] = [a.offers?.[member], b.offers?.[member]];
    return before && after && before.length + after.length > 0;
  });
  const unread = lists.some((member) => !a.offers?.[member]);
  return gaps.length === 0 && !compared && unread
    ? ["Neither file holds a whole list of tools, prompts or resources."]
    : gaps;
}
