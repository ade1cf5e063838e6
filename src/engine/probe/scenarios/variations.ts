/** What a server may do and a client must bear. Each is compared with a run that lacks it. */
import { spellNames } from "../../../server/demo/freedoms/http.ts";
import { ownCapabilities, ownMembers, vendorMeta } from "../../../server/demo/freedoms/json.ts";
import { withComments } from "../../../server/demo/freedoms/sse.ts";
import { editEvents } from "../../../server/demo/wrap.ts";
import type { HttpSettings } from "../../../server/kit/definition.ts";
import type { Layer } from "../../../server/kit/layer.ts";
import { appliesTo } from "../../check.ts";
import { CLIENT, type ClientCheck } from "../checks.ts";
import { no, pending, seconds, unsure, yes } from "../reading.ts";
import type { Others, Scenario } from "../scenario.ts";
import type { Stage } from "../stage.ts";

export interface Variation {
  name: string;
  /** The difference, as a noun. */
  what: string;
  check: ClientCheck;
  layers: Layer[];
  httpOnly?: boolean;
  /** The scenario that differs from it only in that. The plain one, unless given. */
  control?: string;
  /** It can be switched on in a running session, and shows in answers or in any message. */
  live?: "answers" | "any message";
}

export const PLAIN = "json-answers";
export const STREAMED = "sse-answers";

const settings = (http: Partial<HttpSettings>): Layer => ({
  setup: (definition) => void Object.assign(definition.http, http),
});
const unprimed = settings({ answers: "sse", resumable: false });

export const VARIATIONS: Variation[] = [
  {
    name: PLAIN,
    what: "answers that come as JSON",
    check: CLIENT.jsonAnswers,
    layers: [settings({ resumable: false })],
    httpOnly: true,
    control: STREAMED,
  },
  {
    name: STREAMED,
    what: "answers that come as a stream",
    check: CLIENT.sseAnswers,
    layers: [unprimed],
    httpOnly: true,
    live: "answers",
  },
  {
    name: "sse-comments",
    what: "comments in its streams",
    check: CLIENT.comments,
    layers: [unprimed, editEvents(withComments)],
    httpOnly: true,
    control: STREAMED,
    live: "answers",
  },
  {
    name: "priming-events",
    what: "an event without data at the start of each stream",
    check: CLIENT.priming,
    layers: [settings({ answers: "sse" })],
    httpOnly: true,
    control: STREAMED,
  },
  {
    name: "header-case",
    what: "header names in unusual case",
    check: CLIENT.headerCase,
    layers: [
      settings({ resumable: false }),
      spellNames((name) => name.toUpperCase().replace(/\b\w/g, (first) => first.toLowerCase())),
    ],
    httpOnly: true,
    live: "answers",
  },
  {
    name: "unknown-fields",
    what: "unknown _meta keys and capabilities",
    check: CLIENT.unknownFields,
    layers: [settings({ resumable: false }), vendorMeta, ownCapabilities],
    live: "any message",
  },
  {
    name: "unknown-members",
    what: "unknown members in results",
    check: CLIENT.unknownMembers,
    layers: [settings({ resumable: false }), ownMembers],
    live: "answers",
  },
];

/** The first few steps are enough: each after the first shows that an answer was read. */
const COMPARED_STEPS = 4;
const RESTED_MS = 700;

export const stepsOf = (stage: Stage | undefined) =>
  [...(stage?.steps ?? [])].filter((step) => !step.endsWith(" ping")).slice(0, COMPARED_STEPS);

/** The steps of the control that this run has not taken. */
function missing(stage: Stage, control: Stage | undefined): string[] {
  return stepsOf(control).filter((step) => !stage.steps.has(step));
}

/** The revision in which the client ended up in a run. */
export const revisionIn = (stage: Stage | undefined) =>
  stage?.visits.findLast(({ connected }) => connected)?.revision;

function read(variation: Variation, stage: Stage, others: Others) {
  const { what, check } = variation;
  const control = others(variation.control ?? PLAIN);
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

export const variationScenarios = VARIATIONS.map((variation): Scenario => {
  const { name, what, check, layers, httpOnly, control = PLAIN } = variation;
  const isControl = name === PLAIN || name === STREAMED;
  return {
    name,
    summary: `Shows the client ${what}.`,
    check,
    httpOnly,
    confirmed: true,
    layers: () => layers,
    read: (stage, others) => read(variation, stage, others),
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
});
