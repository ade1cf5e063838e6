import type { JsonPath } from "../wire/json.ts";
import type { ServerOffer } from "./offer.ts";
import type { HostLimitValues, HostProfile } from "./profile.ts";

export type LossEffect =
  | "server unusable"
  | "tool dropped"
  | "schema unsatisfiable"
  | "schema changed"
  | "keyword stripped"
  | "description lost"
  | "result cut"
  | "result emptied"
  | "part of result dropped"
  | "too slow";

/** Something that the server offers and the model does not get. */
export interface Loss {
  effect: LossEffect;
  tool?: string;
  /** From the tool's entry in the list. */
  path?: JsonPath;
  /** What the host does. It follows the host's name: "drops the tool". */
  detail: string;
}

/** What each limit of a host costs a server. */
export type Predictors = {
  [Key in keyof HostLimitValues]: (
    offer: ServerOffer,
    limit: HostLimitValues[Key],
    profile: HostProfile,
  ) => Loss[];
};
