/** Replays the client's session until it fails, trying the cheapest reading of the file first. */
import { SPELLINGS } from "../../client/spellings.ts";
import { HEADER } from "../../spec/names.ts";
import type { Header } from "../../wire/headers.ts";
import { SessionVariants } from "./variants.ts";
import { handHeaders, type ByHandStyle } from "./by-hand.ts";
import type { JsonObject } from "../../wire/json.ts";
import { sameSymptom, type Symptom } from "../outcome/symptom.ts";
import type { Replays } from "../play/replays.ts";
import type { ReplayRun } from "../play/play.ts";
import type { ReplayScript } from "../play/script.ts";
import { SLOT } from "../../script/slots.ts";
import { type Step } from "../../script/step.ts";

export interface ReplaySetup {
  replays: Replays;
  /** To the same server, without the proxy. */
  behind?: Replays;
  script: ReplayScript;
  style: ByHandStyle;
  /** What the file shows. */
  recorded: Symptom;
  capabilities?: JsonObject;
  /** The checks that the client fails in the file. */
  broken: string[];
  /** The file does not show how header names were spelled. */
  caseUnknown: boolean;
  repeat?: number;
}

export interface Reproduction {
  script: ReplayScript;
  run: ReplayRun;
  /** What had to be assumed. */
  sentences: string[];
}

/** An `exact` one is a guess, and so counts only if it gets the very answer in the file. */
type Reading = Omit<Reproduction, "run"> & { exact?: boolean };

/** A rare failure is tried for this often, or for this long. */
const PERSISTENCE = { tries: 30, ms: 4000 };

function readingsOf({ script, caseUnknown, recorded }: ReplaySetup, style: ByHandStyle): Reading[] {
  const edited = (edit: (step: Step) => Step, from = script): ReplayScript => ({
    ...from,
    steps: from.steps.map(edit),
  });
  const hasty = edited((step) => ({ ...step, pauseMs: 0 }));
  const respelled = Object.entries(
    caseUnknown ? { lower: SPELLINGS.lower, title: SPELLINGS.title } : {},
  ).map(([style, spell]) => ({
    script: edited(
      (step) => ({
        ...step,
        headers: step.headers.map(([name, value]): Header => [spell(name), value]),
      }),
      hasty,
    ),
    sentences: [
      `The file does not show how header names were spelled, and it takes ${style} case to reproduce the failure.`,
    ],
    exact: true,
  }));
  const readings: Reading[] = [
    { script: hasty, sentences: [] },
    ...respelled,
    { script, sentences: [] },
  ];
  const last = hasty.steps.at(-1);
  const inSession = last?.headers.some(
    ([name, value]) =>
      name.toLowerCase() === HEADER.session.toLowerCase() && value === SLOT.session,
  );
  // A 404 is right for an ended session, and so would say nothing of why the client's got one.
  if (!last || !inSession || recorded.kind !== "refusal" || recorded.status === 404)
    return readings;
  const end: Step = {
    verb: "DELETE",
    headers: handHeaders("DELETE", undefined, style),
    pauseMs: 0,
    early: false,
  };
  const sentences = [
    "A fresh session works. One that has ended gets the very answer in the file, so the client's had ended.",
  ];
  return [
    ...readings,
    {
      script: { ...hasty, steps: [...hasty.steps.slice(0, -1), end, last] },
      sentences,
      exact: true,
    },
  ];
}

export async function reproduce(
  setup: ReplaySetup,
  style: ByHandStyle,
): Promise<Reproduction | undefined> {
  const { replays, recorded, repeat } = setup;
  const readings = readingsOf(setup, style).map((reading) => {
    const variants = new SessionVariants(reading.script, style);
    return { ...reading, steps: variants.stepsWith(variants.differences) };
  });
  // A replay that fails in another way than the file proves nothing about the file.
  const alike = ({ symptom }: ReplayRun) =>
    symptom !== undefined && sameSymptom({ ...symptom, inHandshake: false }, recorded);
  const shortWait = recorded.kind === "silence";
  for (const { steps, exact, ...reading } of readings) {
    const run = replays.runsOf(steps)[0] ?? (await replays.run(steps, shortWait));

    const fits = !exact || run.symptom?.text === recorded.text;
    if (alike(run) && fits) return { ...reading, run };
  }
  const [{ steps, ...first }] = readings as [(typeof readings)[number]];
  const until = repeat === undefined ? performance.now() + PERSISTENCE.ms : Infinity;
  while (
    replays.runsOf(steps).length < (repeat ?? PERSISTENCE.tries) &&
    performance.now() < until
  ) {
    const run = await replays.run(steps, shortWait);
    if (alike(run)) return { ...first, run };
  }
  return undefined;
}
