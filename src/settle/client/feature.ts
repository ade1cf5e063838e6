/** An answer is a plain one plus features. Reducing it means choosing which features stay. */

export interface Feature {
  /** Completes "the answer has …". */
  phrase: string;
  /**
   * A `group` is only its children. `no-result` stands where a result was due: an error, a refusal,
   * silence or a cut. `schema` is inside a tool's JSON Schema.
   */
  kind: "group" | "member" | "schema" | "framing" | "header" | "delay" | "no-result";
  children: Feature[];
  /** The same for features that are the same thing in different places. */
  sameAs?: string;
  /** It does not conform, so a client is never blamed for it, even where no rule reports it. */
  flawed?: boolean;
  /** It is the lack of a response that the client may not have waited for. */
  cutShort?: boolean;
  /** Its JSON path in the response. */
  path?: string;
  /** Its value as JSON, where that is short. */
  mark?: string;
  /** For a feature that can be made smaller without being removed. */
  amount?: { full: number; unit: "characters" | "ms" };
}

/** How much is kept of some features, where 0 is none. All others are kept whole. */
export type FeatureAmounts = ReadonlyMap<Feature, number>;

export const isKept = (selection: FeatureAmounts, feature: Feature | undefined): boolean =>
  feature !== undefined && selection.get(feature) !== 0;

export function without(selection: FeatureAmounts, features: Iterable<Feature>): FeatureAmounts {
  const fewer = new Map(selection);
  for (const feature of features) fewer.set(feature, 0);
  return fewer;
}

export function descendantsOf(features: readonly Feature[]): Feature[] {
  return features.flatMap((feature) => [feature, ...descendantsOf(feature.children)]);
}

/** Something that can be written with any selection of its features. */
export interface Reducible<Written> {
  features: Feature[];
  write(selection: FeatureAmounts): Written;
}

/** The features under one group. Removing the group removes each of them. */
export function grouped<Written>(phrase: string, inner: Reducible<Written>): Reducible<Written> {
  if (inner.features.length === 0) return inner;
  const group: Feature = { phrase, kind: "group", children: inner.features };
  return {
    features: [group],
    write: (selection) =>
      inner.write(isKept(selection, group) ? selection : without(selection, inner.features)),
  };
}
