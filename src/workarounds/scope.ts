/** Whom a workaround is for. */
import coerce from "semver/functions/coerce.js";
import satisfies from "semver/functions/satisfies.js";
import valid from "semver/functions/valid.js";

export interface Scope {
  /** The peer's `clientInfo.name` or `serverInfo.name`, exactly. */
  name?: string;
  /** A range as npm writes them, or one version as the peer spells it. */
  versions?: string;
}

/** A peer's `clientInfo` or `serverInfo`. It is the peer's own word, so it may be anything. */
export type PeerInfo = { name?: unknown; version?: unknown } | null | undefined;

/** An entry for everybody has no scope, and applies to nobody. */
export function isScoped(scope: Scope | undefined): scope is Required<Scope> {
  return Boolean(scope?.name && scope.name !== "*" && scope.versions);
}

export function inScope(scope: Scope | undefined, peer: PeerInfo): boolean {
  if (!isScoped(scope) || peer?.name !== scope.name) return false;
  const { version } = peer;
  if (scope.versions === "*" || scope.versions === version) return true;
  if (typeof version !== "string") return false;
  // Peers call themselves "1.0" and "2025.3.14.2"; a commit's hash is no version at all.
  const parsed =
    valid(version) ?? (/^v?\d+($|[.\s-])/.test(version) && coerce(version, { loose: true }));
  return parsed ? satisfies(parsed, scope.versions, { includePrerelease: true }) : false;
}
