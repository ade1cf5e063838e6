/** Compares a run of the client that has one permitted difference with a run that lacks it. */
import { appliesTo } from "../../../engine/check.ts";
import type { ClientExperiment } from "../../../engine/probe/client-experiment.ts";
import { pending, seconds } from "../../../engine/probe/observation.ts";
import { broken, inconclusive, held, type Outcome } from "../../../engine/outcome.ts";
import { revisionIn } from "../../../engine/probe/revision-in.ts";
import type { OtherRuns, Scenario } from "../../../engine/probe/scenario.ts";
import type { ScenarioRun } from "../../../engine/probe/scenario-run.ts";
import type { Layer } from "../../../server/kit/layer.ts";
import { COMPARED_STEPS, PLAIN, stepsOf, STREAMED } from "../controls.ts";

interface PermittedDifference {
  /** The difference, as a noun. */
  what: string;
  layers: Layer[];
  fix: string;
}

/** An experiment on a client whose trial is one thing that a server is permitted to do. */
export interface Tolerance extends ClientExperiment, PermittedDifference {
  /** The name of its scenario. */
  scenario: string;
  /** What the difference is made of. A client that stumbles is shown each part alone. */
  parts?: readonly PermittedDifference[];
  /** The scenario that differs from it only in that. The plain one, unless given. */
  control?: string;
  /** It can be switched on in a running session, and shows in answers or in any message. */
  live?: "answers" | "any message";
}

const RESTED_MS = 700;

/** The steps of the control that this run has not taken. */
function missing(scenarioRun: ScenarioRun, control: ScenarioRun | undefined): string[] {
  return stepsOf(control).filter((step) => !scenarioRun.steps.has(step));
}

function read(check: Tolerance, scenarioRun: ScenarioRun, others: OtherRuns): Outcome | undefined {
  const { what, fix } = check;
  const control = others(check.control ?? PLAIN);
  const [lacking] = missing(scenarioRun, control);
  const revision = revisionIn(scenarioRun);
  if (revision && !appliesTo(check, revision)) return undefined;
  // The two controls are cut short independently, so one that we ended ourselves has not failed.
  const through = lacking === undefined || scenarioRun.ending === "done";
  // A client that falls back to another era has not read the answer that it fell back from.
  const inOneEra = stepsOf(scenarioRun).filter((step, _at, [first]) => step[0] === first?.[0]);
  if (through && inOneEra.length >= 2) return held(`The client went on despite ${what}.`);
  if (scenarioRun.ending !== "left" && scenarioRun.ending !== "stalled") {
    return pending(`The client had not shown that it bears ${what}.`);
  }
  if (
    lacking === undefined ||
    stepsOf(control).length < 2 ||
    scenarioRun.lastHeardAt === undefined
  ) {
    return inconclusive(
      `No step of the client, with or without ${what}, shows that it read an answer.`,
    );
  }
  const step = lacking.replace(/^\w+ /, "");
  const stalled = scenarioRun.ending === "stalled";
  const instead = stalled ? `fell silent for ${seconds(scenarioRun.silentMs)}` : "exited";
  return broken(`Given ${what}, the client ${instead} before ${step}, which it otherwise sends.`, {
    fix,
    atMost: stalled ? "warn" : undefined,
    evidence: {
      ...scenarioRun.evidence(),
      control: control?.evidence().trial,
      contrast: { works: `without → ${step}`, fails: `${what} → ${instead}` },
      stderr: scenarioRun.output.stderr.trim() || undefined,
    },
  });
}

function scenarioOf(check: Tolerance): Scenario {
  const { scenario: name, what, layers, control = PLAIN } = check;
  const isControl = name === PLAIN || name === STREAMED;
  const parts = check.parts?.map((part, index) =>
    scenarioOf({ ...check, ...part, scenario: `${name}.${index + 1}`, parts: undefined }),
  );
  return {
    name,
    parts,
    summary: `Shows the client ${what}.`,
    httpOnly: check.transports !== undefined,
    isControl,
    confirmed: true,
    layers: () => layers,
    read(scenarioRun, others) {
      const whole = read(check, scenarioRun, others);
      if (whole?.kind !== "broken") return whole;
      const alone = parts?.map((part) => {
        const partRun = others(part.name);
        return partRun?.ending && part.read?.(partRun, others);
      });
      return alone?.find((outcome) => outcome?.kind === "broken") ?? whole;
    },
    awaitsCall: (scenarioRun, others) =>
      !isControl && missing(scenarioRun, others(control))[0]?.endsWith(" tools/call") === true,
    needless(others) {
      const revision = revisionIn(others(control));
      if (isControl) return false;
      if (!revision) return `The client did not connect in the control, ${control}.`;
      return !appliesTo(check, revision) && `It has no part in ${revision}.`;
    },
    done(scenarioRun, others) {
      const steps = stepsOf(scenarioRun).length;
      if (!isControl) return steps > 0 && missing(scenarioRun, others(control)).length === 0;
      const rested = !scenarioRun.working && scenarioRun.silentMs >= RESTED_MS;
      return steps === COMPARED_STEPS || (steps >= 2 && rested);
    },
  };
}

export function tolerance(declared: Omit<Tolerance, "party" | "scenarios">): Tolerance {
  const check: Tolerance = { ...declared, party: "client" };
  return { ...check, scenarios: [scenarioOf(check)] };
}
