/** Declares an experiment that logs in by itself. These run only with `--login-probes`. */
import type { Experiment, ExperimentContext } from "../../engine/experiment.ts";
import { skipped, type Outcome } from "../../engine/outcome.ts";
import type { CheckOptions } from "../../engine/runner/options.ts";
import { atTheGate, type AtTheGate, type Discovery } from "./discovery.ts";
import type { OwnClient } from "./own-client.ts";

const FLAG = "--login-probes";

type Probe = (own: OwnClient, context: ExperimentContext, discovery: Discovery) => Promise<Outcome>;

/** Each grant may cost the user a consent, so all revisions of a run share one client and one try. */
interface Shared {
  client: Promise<OwnClient>;
  outcomes: Map<Probe, Promise<Outcome>>;
  /** Probes take turns, since they share a redirect URI and a user. */
  latest?: Promise<unknown>;
}
const byRun = new WeakMap<CheckOptions, Shared>();

export async function runLoginProbe(
  probe: Probe,
  discovery: Discovery,
  context: ExperimentContext,
) {
  const { OwnClient, outcomeOfFailure } = await import("./own-client.ts");
  const shared: Shared = byRun.get(context.options) ?? {
    client: OwnClient.open(discovery, context),
    outcomes: new Map(),
  };
  byRun.set(context.options, shared);
  const inTurn = async (before: Promise<unknown> | undefined) => {
    await Promise.allSettled([before, shared.client]);
    const own = await shared.client;
    return probe(own, context, discovery).finally(() => own.revokeAll());
  };
  const outcome =
    shared.outcomes.get(probe) ?? (shared.latest = inTurn(shared.latest).catch(outcomeOfFailure));
  shared.outcomes.set(probe, outcome);
  return outcome;
}

export function loginProbe({
  run,
  ...declared
}: Omit<AtTheGate, "run"> & { run: Probe }): Experiment {
  return atTheGate({
    ...declared,
    run(discovery, context) {
      if (context.options.loginProbes) return runLoginProbe(run, discovery, context);
      context.note(
        `The OAuth login was not tested: codes, PKCE, refresh and audience. ${FLAG} does that, and leaves a registered client behind.`,
      );
      return skipped("It needs a grant of its own at the authorization server.", FLAG);
    },
  });
}
