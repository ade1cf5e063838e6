/** What a server loses in a host, going by the host's profile. */
import { eraOf } from "../spec/revisions.ts";
import { brief, stringAt } from "../wire/json.ts";
import type { Loss, Predictors } from "./loss.ts";
import type { ListedTool, ServerOffer } from "./offer.ts";
import { prefixOf, type HostLimitValues, type HostProfile } from "./profile.ts";
import { resultPredictors } from "./result-losses.ts";
import { schemaPredictors } from "./schema-losses.ts";

export type LimitName = keyof HostLimitValues;

const unusable = (when: unknown, detail: string): Loss[] =>
  when ? [{ effect: "server unusable", detail }] : [];

const dropped = ({ name }: ListedTool, detail: string): Loss => ({
  effect: "tool dropped",
  tool: name,
  detail,
});

const TRANSPORTS = { http: "Streamable HTTP", sse: "HTTP+SSE", stdio: "stdio" };
const ELLIPSIS = "...";

const PREDICTORS: Predictors = {
  transports: ({ transport }, spoken) =>
    transport
      ? unusable(!spoken.includes(transport), `does not speak ${TRANSPORTS[transport]}`)
      : [],
  modernOver: ({ transport = "http", revisions = [] }, spoken) =>
    unusable(
      revisions.length > 0 &&
        revisions.every((revision) => eraOf(revision) === "modern") &&
        !spoken.includes(transport),
      `speaks only the legacy era over ${TRANSPORTS[transport]}`,
    ),
  missingGrants: ({ grants = [] }, missing) =>
    unusable(
      grants.length > 0 && grants.every((grant) => missing.includes(grant)),
      `cannot log in with ${missing.join(" or ")}`,
    ),
  startSeconds: ({ startMs = 0 }, seconds) =>
    startMs > seconds * 1000
      ? [{ effect: "too slow", detail: `waits ${seconds} s for a start` }]
      : [],
  callSeconds: ({ samples }, seconds) =>
    samples
      .filter(({ tookMs = 0 }) => tookMs > seconds * 1000)
      .map(({ tool }) => ({ effect: "too slow", tool, detail: `waits ${seconds} s for a call` })),
  readsLaterPages: ({ tools, pages }, reads) =>
    reads ? [] : tools.slice(pages[0]).map((tool) => dropped(tool, "reads only the first page")),
  renaming(offer, renaming, profile) {
    if (!renaming) return [];
    const { keeps, cutAt = Infinity } = renaming;
    const stray = new RegExp(`[^${keeps}]`, "g");
    const side = (cutAt - ELLIPSIS.length) / 2;
    const renamed = ({ name }: ListedTool) => {
      const full = (prefixOf(profile, offer.name) + name).replace(stray, "_");
      return full.length > cutAt ? full.slice(0, side) + ELLIPSIS + full.slice(-side) : full;
    };
    const last = new Map(offer.tools.map((tool) => [renamed(tool), tool.name]));
    return offer.tools.flatMap((tool) => {
      const winner = last.get(renamed(tool));
      return winner === tool.name
        ? []
        : dropped(tool, `drops it for ${brief(winner)}, which gets the same name`);
    });
  },
  namePattern(offer, { pattern, inWords }, profile) {
    const prefix = prefixOf(profile, offer.name);
    const detail = `takes names of at most ${inWords}${prefix && ", the server's name included"}`;
    const fits = new RegExp(pattern, "su");
    return offer.tools
      .filter(({ name }) => !fits.test(prefix + name))
      .map((tool) => ({ ...dropped(tool, detail), path: ["name"] }));
  },
  reservedNames: ({ tools }, names) =>
    tools
      .filter(({ name }) => names.includes(name))
      .map((tool) => dropped(tool, "hides a tool of this name when it runs with no person")),
  toolCount: ({ tools }, most) =>
    tools.slice(most).map((tool) => dropped(tool, `takes ${most} tools from all servers together`)),
  descriptionBytes({ tools, instructions = "" }, most) {
    const over = (text = "") => most !== null && Buffer.byteLength(text) > most;
    const effect = "description lost";
    const losses: Loss[] = tools
      .filter((tool) => over(stringAt(tool, "description")))
      .map(({ name }) => ({
        effect,
        tool: name,
        path: ["description"],
        detail: `cuts it at ${most} bytes`,
      }));
    if (over(instructions))
      losses.push({ effect, detail: `cuts the instructions at ${most} bytes` });
    return losses;
  },
  ...schemaPredictors,
  ...resultPredictors,
};

export const LIMIT_NAMES = Object.keys(PREDICTORS) as LimitName[];

/** Undefined if the profile has no fact about this limit. */
export function predict<Name extends LimitName>(
  offer: ServerOffer,
  profile: HostProfile,
  limit: Name,
): Loss[] | undefined {
  const fact = profile.facts[limit] as { value: HostLimitValues[Name] } | undefined;
  return fact && PREDICTORS[limit](offer, fact.value, profile);
}
