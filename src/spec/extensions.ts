/** A clause of an extension applies only where that extension is negotiated. */
import type { Clause } from "./clause.ts";
import { DOCUMENTS } from "./documents.ts";
import type { Revision } from "./revisions.ts";

/** The side that we play ourselves. An experiment declares whatever it needs. */
export const OURSELVES = Symbol("ourselves");

type Capabilities = { extensions?: unknown } | typeof OURSELVES | undefined;
export type BothCapabilities = Record<"client" | "server", Capabilities>;

export function declaresExtension(capabilities: Capabilities, id: string): boolean {
  if (capabilities === OURSELVES) return true;
  const extensions = capabilities?.extensions;
  return typeof extensions === "object" && extensions !== null && id in extensions;
}

/** True of every clause that belongs to no extension. */
export function isNegotiated(
  clause: Clause | undefined,
  revision: Revision,
  capabilities: BothCapabilities,
): boolean {
  const extension = clause?.sources[revision]?.extension;
  return (
    extension?.declaredBy.every((side) => declaresExtension(capabilities[side], extension.id)) ??
    true
  );
}

const KNOWN = DOCUMENTS.flatMap(({ extension }) => extension ?? []);

/** The extensions in these capabilities for which we have no document. */
export function unknownExtensions(capabilities: { extensions?: unknown } | undefined): string[] {
  const extensions = capabilities?.extensions;
  const ids = typeof extensions === "object" && extensions !== null ? Object.keys(extensions) : [];
  return ids.filter((id) => !KNOWN.some((known) => known.id === id));
}

/** The types of result that a client has agreed to, by the extensions that it declares. */
export function resultTypesAddedFor(client: Capabilities): unknown[] {
  return KNOWN.flatMap(({ id, resultTypes = [] }) =>
    declaresExtension(client, id) ? resultTypes : [],
  );
}
