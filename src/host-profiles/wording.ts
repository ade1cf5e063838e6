/** Sentences that name the hosts, and show how well each fact is known. */
import type { Loss } from "./loss.ts";
import type { ServerOffer } from "./offer.ts";
import { predict, type LimitName } from "./predict.ts";
import type { Provenance } from "./profile.ts";
import { PROFILES } from "./profiles.ts";

/** `detail` is what the host does, as in "refuses the tool". */
export function claimOf(
  host: string,
  { basis, version, date, source }: Provenance,
  detail: string,
) {
  const name = version ? `${host} ${version}` : host;
  if (basis === "reported") return `${name} reportedly ${detail} (unconfirmed: ${source}).`;
  return `${name} ${detail} (${basis} ${date}${basis === "measured" ? "" : `: ${source}`}).`;
}

/** What the hosts do about one limit, and the first loss. Undefined if none loses anything. */
export function whatHostsDo(
  offer: ServerOffer,
  limit: LimitName,
): { first: Loss; sentence: string } | undefined {
  const claims = PROFILES.flatMap((profile) => {
    const fact = profile.facts[limit];
    const [loss] = predict(offer, profile, limit) ?? [];
    return fact && loss ? [{ loss, text: claimOf(profile.name, fact, loss.detail) }] : [];
  });
  return claims[0] && { first: claims[0].loss, sentence: claims.map(({ text }) => text).join(" ") };
}
