/** Rules by replays: the control, the client's session, and the smallest difference between them. */
import { refusalIn } from "../../capture/refusals.ts";
import { plural } from "../../report/outline.ts";
import { SessionVariants } from "../reduce/variants.ts";
import { Reducer, type ReducedFailure, type ReducedFailures } from "../reduce/reduction.ts";
import { findControl, stylesFor, speaksOtherEra, type ControlRun } from "../reduce/control.ts";
import { exchangesOf } from "./evidence.ts";
import type { ReplayRun } from "../play/play.ts";
import { ruleOnProxy } from "../proxy/proxy-live.ts";
import { ReplaysStopped } from "../play/replays.ts";
import { reproduce, type ReplaySetup, type Reproduction } from "../reduce/reproduce.ts";
import { describeFailure, reproCaseOf, ruleOnDifferences } from "./on-differences.ts";
import { joined, type Ruling } from "./ruling.ts";
import { sameSymptom, type Symptom } from "../outcome/symptom.ts";

/** Undefined when the failure does not reproduce. */
export async function ruleByReduction(setup: ReplaySetup): Promise<Ruling | undefined> {
  const { replays, script, style } = setup;
  // The control goes first, since the client's session may bring the server down.
  const first = (await findControl(replays, script, stylesFor(script, style, false))) as ControlRun;
  needsNoCredentials(first);
  try {
    const found = await reproduce(setup, first.variants.style);
    return found && (await explain(setup, found));
  } catch (error) {
    const last = replays.latest;
    const gone = error instanceof ReplaysStopped && error.gone && last?.symptom?.kind === "cut";
    if (!gone || first.run.symptom) throw error;
    return broughtDown(last, first);
  }
}

function needsNoCredentials({ run }: ControlRun): void {
  const [opening] = exchangesOf(run.turns.slice(0, 1));
  if (!opening || refusalIn(opening) !== "credentials") return;
  throw new ReplaysStopped({
    cause: `The by-hand exchange gets ${run.symptom?.text}, and recorded credentials are never replayed.`,
    next: "Give your own with --bearer-env NAME or --header.",
  });
}

async function explain(setup: ReplaySetup, found: Reproduction): Promise<Ruling> {
  const { replays, style } = setup;
  const { script, run } = found;
  for (const plain of [false, true]) {
    const control = await findControl(replays, script, stylesFor(script, style, plain));
    if (!control || control.run.symptom) continue;
    const reducer = new Reducer(replays, control.variants, setup.broken, setup.repeat);
    const diagnosis = await reducer.diagnose(control.variants.differences, run);
    if (!diagnosis) continue;
    const ruling = await ruleOn(diagnosis, control.variants, setup);
    return { ...ruling, sentences: [...found.sentences, ...ruling.sentences] };
  }
  return byHandToo(setup, found);
}

async function ruleOn(
  { causes, repaired }: ReducedFailures,
  { style }: SessionVariants,
  setup: ReplaySetup,
): Promise<Ruling> {
  const rulings: Ruling[] = [];
  for (const cause of causes) {
    const ruling = ruleOnDifferences(cause, { ...setup, revision: style.revision });
    rulings.push(await withProxy(ruling, cause, setup));
  }
  const ruling = joined(rulings);
  const whole = causes.some(({ differences }) =>
    differences.some(({ kind }) => kind === "request"),
  );
  if (repaired && !whole)
    ruling.sentences.push(
      `With just ${causes.length > 1 ? "these" : "that"} repaired, the client's own session works.`,
    );
  if (!repaired)
    ruling.sentences.push(
      "The client's own session still fails once that is repaired, for a cause that was not found.",
    );
  return ruling;
}

/** What looks like the server's fault may be that of a proxy in front of it. */
async function withProxy(
  ruling: Ruling,
  cause: ReducedFailure,
  { behind, style }: ReplaySetup,
): Promise<Ruling> {
  return behind && ruling.party !== "client"
    ? ruleOnProxy(ruling, cause, behind, style.revision)
    : ruling;
}

async function byHandToo(setup: ReplaySetup, { script, run: seen }: Reproduction): Promise<Ruling> {
  const { replays, style, recorded } = setup;
  const steps = new SessionVariants(script, style).stepsWith([]);
  const runs = replays.runsOf(steps);
  const least = runs.some(({ symptom }) => symptom?.kind === "silence") ? 1 : (setup.repeat ?? 3);
  while (runs.length < least) await replays.run(steps);
  const trial = runs.find(({ symptom }) => symptom);
  if (!trial?.symptom) {
    const cause = `The client's session got ${seen.symptom?.text}, but too seldom or too slowly for the cause to be found.`;
    return {
      party: "undetermined",
      sentences: [cause],
      problem: {
        cause: "The failure does not reproduce reliably.",
        next: "Raise --repeat, or --timeout if the server is slow.",
      },
    };
  }
  const { symptom } = trial;
  const attempts = {
    made: runs.length,
    failed: runs.filter((run) => sameSymptom(run.symptom, symptom)).length,
  };
  const cause: ReducedFailure = {
    differences: [],
    minimal: true,
    symptom,
    trial,
    attempts,
    controlAttempts: attempts,
  };
  const shown = { attempts, cases: [reproCaseOf(cause)] };
  const steady = attempts.failed === attempts.made;
  const atOnce = trial.turns.length === 1 && steady;
  const ruling = ruleOnDifferences(cause, { ...setup, revision: style.revision });
  // A wrong address or command fails at once as well, and has broken nothing.
  const convicts =
    ruling.party === "server" &&
    (!atOnce ||
      (sameSymptom(symptom, recorded) && !["silence", "crash"].includes(symptom.kind)) ||
      (symptom.kind === "crash" && (await speaksOtherEra(replays, script, style))));
  const open: Ruling = {
    ...shown,
    party: "undetermined",
    sentences: [
      describeFailure(cause),
      ...(sameSymptom(symptom, seen.symptom)
        ? ["So nothing that the client does differently is the cause."]
        : []),
      "With no exchange that works there is no control, and the server cannot be told from what stands in front of it.",
    ],
    problem: {
      cause: "The by-hand exchange fails too.",
      next: "Check the address with `mcp-witness check`. If a proxy stands in between, add --upstream with the server's own URL.",
      stderr: trial.stderr || undefined,
    },
  };
  return withProxy(convicts ? ruling : open, cause, setup);
}

/** The server is gone, so the run that it last met is all the evidence there will be. */
function broughtDown(trial: ReplayRun, { variants, run: control }: ControlRun): Ruling {
  const symptom: Symptom = {
    kind: "crash",
    text: "no answer, and the server then stops listening",
  };
  const once = { made: 1, failed: 1 };
  const cause = {
    differences: [],
    minimal: false,
    symptom,
    trial,
    attempts: once,
    control,
    controlAttempts: { made: 1, failed: 0 },
  };
  const ruling = ruleOnDifferences(cause, variants.style);
  const message = `The by-hand exchange works, and the client's session gets ${symptom.text}.`;
  const results = ruling.results?.map((result) => ({ ...result, message }));
  return {
    ...ruling,
    results,
    cases: [reproCaseOf(cause, results?.[0])],
    sentences: [
      message,
      `The cause is among ${plural(variants.differences.length, "difference")}. To find it, run the server under something that starts it again.`,
    ],
  };
}
