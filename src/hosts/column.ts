/** One host's column of the table: what its profile predicts, corrected by a run if there was one. */
import { LIMIT_CHECKS, unpredictedLoss } from "../checks/hosts/limits.ts";
import type { Loss } from "../host-profiles/loss.ts";
import type { ServerOffer } from "../host-profiles/offer.ts";
import { LIMIT_NAMES, predict, type LimitName } from "../host-profiles/predict.ts";
import type { HostProfile } from "../host-profiles/profile.ts";
import type { HostCell, HostColumn } from "../results/hosts.ts";
import { formatPath } from "../wire/json.ts";
import { tokensOf } from "./context-cost.ts";
import { measuredLosses } from "./run/compare.ts";
import type { HostObservation } from "./run/observe.ts";

export interface HostRun extends HostObservation {
  version: string | null;
  date: string;
}

/** The stand-in is quick, asks for no login and never speaks HTTP+SSE, so a run cannot show these. */
const BEYOND_A_RUN: LimitName[] = ["transports", "missingGrants", "startSeconds", "callSeconds"];
const OF_RESULTS: LimitName[] = ["resultSize", "prefers", "keepsStructuredAlone", "callSeconds"];

/** Two losses with one key are the same loss, though they may be worded differently. */
const keyOf = ({ effect, tool, path }: Loss) =>
  JSON.stringify([
    effect,
    effect !== "server unusable" && tool,
    effect === "keyword stripped" && path,
  ]);

const written = (losses: Loss[]) =>
  losses.map(({ path, ...rest }) => ({ ...rest, path: path && formatPath(path) }));

function predictions(offer: ServerOffer, profile: HostProfile) {
  const known = LIMIT_NAMES.filter(
    (limit) => offer.samples.length > 0 || !OF_RESULTS.includes(limit),
  );
  return known.flatMap((limit) => {
    const losses = predict(offer, profile, limit);
    const fact = profile.facts[limit];
    if (!fact || !losses) return [];
    const { basis, version, date, source } = fact;
    return [{ limit, losses, provenance: { basis, version, date, source } }];
  });
}

/** Whether a run could have shown this loss. One that loses a tool shows nothing else about it. */
function couldShow({ effect, tool }: Loss, limit: LimitName, { view }: HostRun): boolean {
  if (effect === "server unusable") return true;
  if (!view?.tools.size) return false;
  if (effect === "tool dropped" || tool === undefined) return true;
  if (OF_RESULTS.includes(limit)) return [...view.results.keys()].some((one) => one.tool === tool);
  return [...view.tools.keys()].some(({ name }) => name === tool);
}

/** The cells are by the id of their check. */
export function columnOf(
  offer: ServerOffer,
  profile: HostProfile,
  run?: HostRun,
): { column: HostColumn; cells: Map<string, HostCell> } {
  const { id: host, name } = profile;
  const predicted = predictions(offer, profile);
  const cells = new Map<string, HostCell>();
  for (const { limit, losses, provenance } of predicted) {
    cells.set(LIMIT_CHECKS[limit].id, { host, ...provenance, losses: written(losses) });
  }
  if (!run?.view && !run?.refused) return { column: { id: host, name }, cells };

  const { view, version, date } = run;
  const measured: Loss[] = view
    ? measuredLosses(offer, view)
    : [{ effect: "server unusable", detail: "gives up on the server" }];
  const seen = new Set(measured.map(keyOf));
  const explained = new Set<string>();
  const onlyPredicted: Loss[] = [];
  const cellOf = (losses: Loss[]): HostCell => ({
    host,
    basis: "run",
    version,
    date,
    source: "this run",
    losses: written(losses),
  });
  for (const { limit, losses } of predicted.filter((one) => !BEYOND_A_RUN.includes(one.limit))) {
    const shown = losses.filter((loss) => couldShow(loss, limit, run));
    const confirmed = shown.filter((loss) => seen.has(keyOf(loss)));
    for (const loss of confirmed) explained.add(keyOf(loss));
    for (const loss of shown) if (!seen.has(keyOf(loss))) onlyPredicted.push(loss);
    const tried = OF_RESULTS.includes(limit) ? view?.results.size : view?.tools.size;
    if (shown.length > 0 || (tried && losses.length === 0))
      cells.set(LIMIT_CHECKS[limit].id, cellOf(confirmed));
  }
  const onlyMeasured = measured.filter((loss) => !explained.has(keyOf(loss)));
  cells.set(unpredictedLoss.id, cellOf(onlyMeasured));
  const sent = [...(view?.tools.values() ?? [])];
  const summary = {
    version,
    estimatedTokens: sent.reduce((sum, tool) => sum + tokensOf(tool), 0),
    onlyPredicted: written(onlyPredicted),
    onlyMeasured: written(onlyMeasured),
  };
  return { column: { id: host, name, run: summary }, cells };
}
