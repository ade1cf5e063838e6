/** A clause of an extension applies only where that extension is negotiated. */
import type { Clause } from "./clause.ts";
import type { Revision } from "./revisions.ts";

/** The side that we play ourselves. An experiment declares whatever it needs. */
export const OURSELVES = Symbol("ourselves");

type Capabilities = { extensions?: unknown } | typeof OURSELVES | undefined;
export type BothCapabilities = Record<"client" | "server", Capabilities>;

function declares(capabilities: Capabilities, id: string): boolean {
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
  return extension?.declaredBy.every((side) => declares(capabilities[side], extension.id)) ?? true;
}
