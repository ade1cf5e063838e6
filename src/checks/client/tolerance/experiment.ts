/** Compares a run of the client that has one permitted difference with a run that lacks it. */
import { appliesTo } from "../../../engine/check.ts";
import type { ClientExperiment } from "../../../engine/probe/client-experiment.ts";
import { no, pending, seconds, unsure, yes } from "../../../engine/probe/reading.ts";
import { revisionIn } from "../../../engine/probe/revision-in.ts";
import type { Others, Scenario } from "../../../engine/probe/scenario.ts";
import type { Stage } from "../../../engine/probe/stage.ts";
import type { Layer } from "../../../server/kit/layer.ts";
import { COMPARED_STEPS, PLAIN, stepsOf, STREAMED } from "../controls.ts";

/** An experiment on a client whose trial is one thing that a server is permitted to do. */
export interface Tolerance extends ClientExperiment {
  /** The name of its scenario. */
  scenario: string;
  /** The difference, as a noun. */
  what: string;
  layers: Layer[];
  /** The scenario that differs from it only in that. The plain one, unless given. */
  control?: string;
  /** It can be switched on in a running session, and shows in answers or in any message. */
  live?: "answers" | "any message";
}

const RESTED_MS = 700;

/** The steps of the control that this run has not taken. */
function missing(stage: Stage, control: Stage | undefined): string[] {
  return stepsOf(control).filter((step) => !stage.steps.has(step));
}

function read(check: Tolerance, stage: Stage, others: Others) {
  const { what } = check;
  const control = others(check.control ?? PLAIN);
  const [lacking] = missing(stage, control);
  const revision = revisionIn(stage);
  if (revision && !appliesTo(check, revision)) return undefined;
  // The two controls are cut short independently, so one that we ended ourselves has not failed.
  const through = lacking === undefined || stage.ending === "done";
  // A client that falls back to another era has not read the answer that it fell back from.
  const inOneEra = stepsOf(stage).filter((step, _at, [first]) => step[0] === first?.[0]);
  if (through && inOneEra.length >= 2) return yes(`The client went on despite ${what}.`);
  if (stage.ending !== "left" && stage.ending !== "stalled") {
    return pending(`The client had not shown that it bears ${what}.`);
  }
  if (lacking === undefined || stepsOf(control).length < 2 || stage.lastHeardAt === undefined) {
    return unsure(`No step of the client, with or without ${what}, shows that it read an answer.`);
  }
  const step = lacking.replace(/^\w+ /, "");
  const stalled = stage.ending === "stalled";
  const instead = stalled ? `fell silent for ${seconds(stage.setting.windowMs)}` : "exited";
  return no(`Given ${what}, the client ${instead} before ${step}, which it otherwise sends.`, {
    atMost: stalled ? "warn" : undefined,
    evidence: {
      ...stage.evidence(),
      control: control?.evidence().trial,
      contrast: { works: `without → ${step}`, fails: `${what} → ${instead}` },
      stderr: stage.output.stderr.trim() || undefined,
    },
  });
}

function scenarioOf(check: Tolerance): Scenario {
  const { scenario: name, what, layers, control = PLAIN } = check;
  const isControl = name === PLAIN || name === STREAMED;
  return {
    name,
    summary: `Shows the client ${what}.`,
    httpOnly: check.transports !== undefined,
    isControl,
    confirmed: true,
    layers: () => layers,
    read: (stage, others) => read(check, stage, others),
    needless(others) {
      const revision = revisionIn(others(control));
      if (isControl) return false;
      if (!revision) return `The client did not connect in the control, ${control}.`;
      return !appliesTo(check, revision) && `It has no part in ${revision}.`;
    },
    done(stage, others) {
      const steps = stepsOf(stage).length;
      if (!isControl) return steps > 0 && missing(stage, others(control)).length === 0;
      return steps === COMPARED_STEPS || (steps >= 2 && stage.silentMs >= RESTED_MS);
    },
  };
}

export function tolerance(declared: Omit<Tolerance, "party" | "scenarios">): Tolerance {
  const check: Tolerance = { ...declared, party: "client" };
  return { ...check, scenarios: [scenarioOf(check)] };
}
