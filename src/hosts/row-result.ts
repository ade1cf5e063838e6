/** A row of the table as a result, so that baselines, --fail-on and every format work on it. */
import type { LimitCheck } from "../checks/hosts/limits.ts";
import { broken, held, resultOf } from "../engine/outcome.ts";
import { profileNamed } from "../host-profiles/profiles.ts";
import { claimOf } from "../host-profiles/wording.ts";
import type { HostCell } from "../results/hosts.ts";
import { plural } from "../results/quantities.ts";
import type { Result } from "../results/result.ts";
import { LATEST } from "../spec/revisions.ts";
import { arrayAt, at, brief } from "../wire/json.ts";
import type { OfferReading } from "./read-offer.ts";

const nameOf = ({ host }: HostCell) => profileNamed(host).name;

function claimIn(cell: HostCell): string {
  const [first] = cell.losses;
  if (!first) return "";
  const others = new Set(cell.losses.map(({ tool }) => tool)).size - 1;
  const place = first.path === undefined ? "" : ` at ${first.path}`;
  const rest = others > 0 ? ` and ${plural(others, "more tool")}` : "";
  const basis = cell.basis === "run" ? "measured" : cell.basis;
  const claim = claimOf(nameOf(cell), { ...cell, basis }, first.detail);
  return first.tool === undefined ? claim : `${brief(first.tool)}${place}${rest}: ${claim}`;
}

export function resultOfRow(
  check: LimitCheck,
  cells: HostCell[],
  { offer, pages }: OfferReading,
): Result {
  const revision = offer.revisions?.[0] ?? LATEST.legacy;
  const losing = cells.filter(({ losses }) => losses.length > 0);
  const attempts = { made: cells.length, failed: losing.length };
  const [first] = losing[0]?.losses ?? [];
  if (!first) {
    const message = `Nothing is lost in the hosts of which this is known: ${cells.map(nameOf).join(", ")}.`;
    return resultOf(check, revision, held(message, { attempts }));
  }
  const page = pages.find(({ result }) =>
    arrayAt(result, "tools").some((tool) => at(tool, "name") === first.tool),
  );
  const evidence = first.path === undefined ? {} : { trial: page?.steps, path: first.path };
  return resultOf(check, revision, broken(losing.map(claimIn).join(" "), { attempts, evidence }));
}
