/** Tries each variation on its own: it fails only if the same exchange without it works. */
import type { Exchange } from "../capture/exchange.ts";
import type { Answer } from "../client/answer.ts";
import { edits, type Edit } from "../client/draft.ts";
import { gist } from "../client/gist.ts";
import type { Session } from "../client/session.ts";
import { METHODS, OTHER_VERBS } from "../spec/places.ts";
import { header, sameName } from "../wire/headers.ts";
import { stringAt } from "../wire/json.ts";
import { idKey } from "../wire/jsonrpc.ts";
import { appliesTo, type Ceiling } from "./check.ts";
import { aResult } from "./expectations.ts";
import type { Experiment, ExperimentContext } from "./experiment.ts";
import {
  broken,
  held,
  inconclusive,
  skipped,
  EndAttempt,
  working,
  type Outcome,
} from "./outcome.ts";
import { placeOfStep } from "./places/of-step.ts";
import { inOtherPlaces } from "./places/each-place.ts";
import {
  endSession,
  openStream,
  servedAsAsked,
  STREAM_HEAD_MS,
  wasServed,
} from "./places/requests.ts";
import { formsForAnyMethod, methodsVaried } from "./places/variations.ts";
import { sendDetectingDrops, usualControl } from "./trial.ts";
import type { VariationForm, Variation } from "./variation.ts";

const STRAGGLERS_MS = 100;
const PLAIN: VariationForm = { name: "nothing changed", edit: () => {} };

/** The forms that a session has used up. */
const spent = new WeakMap<Session, Set<VariationForm>>();

async function tryVariation(
  context: ExperimentContext,
  variation: Variation,
  own: boolean,
): Promise<Outcome> {
  const spare = context.parallelSessions && context.era === "legacy";
  const fresh = own || (spare && !(await handshakesVary(context)));
  const { edgeForms = [] } = variation;
  const isSpent = (form: VariationForm) => spent.get(context.session)?.has(form);
  const isFresh = (form: VariationForm) =>
    edgeForms.includes(form)
      ? isSpent(form)
      : fresh || (spare && (isSpent(form) || form.streamFirst));
  const verbs = OTHER_VERBS.filter((verb) => variation.places?.includes(verb));
  const send = (form: VariationForm) =>
    isFresh(form) ? inNewSession(context, form, verbs) : inSharedSession(context, form);
  const forms = [...variation.forms, ...edgeForms].filter((form) => spare || !isSpent(form));
  let last: Answer | undefined;
  for (const form of forms) {
    const answer = await send(form);
    if (!edgeForms.includes(form)) last = answer;
    if (worked(answer)) continue;
    // A message that was misread may draw several errors, none of which is for the control.
    if (context.transport !== "http" && answer.response) await context.wait(STRAGGLERS_MS);
    // The plain handshake of the shared session saves a launch.
    const control = await working(
      own && !context.parallelSessions ? context.byHand : controlAfter(context, send, form),
    );
    const narrowed = variation.spellsHeaders && (await oneHeader(send, answer, form));
    return breach(context, narrowed || { form, answer }, control, variation);
  }
  if (forms.some(({ streamFirst }) => streamFirst) && !last?.before.some(isOpenStream)) {
    return skipped("The server keeps no GET stream open.");
  }
  const names = forms.map(({ name }) => name).join("; ");
  const pass = held(`It works with ${names}.`, { answer: last, assertion: assertionFor(last) });
  return onOtherMethods(context, variation, pass);
}

async function onOtherMethods(
  context: ExperimentContext,
  variation: Variation,
  pass: Outcome,
): Promise<Outcome> {
  const forms = formsForAnyMethod(context, variation);
  if (forms.length === 0) return pass;
  const { sound, doubtful } = await methodsVaried(context);
  let outcome: Outcome = { ...pass, places: METHODS.filter((method) => sound.includes(method)) };
  for (const form of forms) {
    const judge = (answer: Answer, control = context.byHand) =>
      servedAsAsked(answer) ? pass : breach(context, { form, answer }, control, variation);
    const probe = { what: form.name, places: doubtful, edit: form.edit, judge };
    outcome = await inOtherPlaces(context, probe, outcome);
  }
  return outcome;
}

/**
 * Whether a few sessions that have every form between them all work, from the handshake on. If so,
 * one request shows each form on its own, which spares the server a session for each.
 */
function handshakesVary(context: ExperimentContext): Promise<boolean> {
  return context.once("handshakes vary", async () => {
    // What the user has left out must not be sent.
    if (context.options.only ?? context.options.skip) return false;
    const tried = context.variations.filter(
      (one) => !one.handshake && !one.atMost && appliesTo(one, context.revision, context.transport),
    );
    const turns = Math.max(0, ...tried.map(({ forms }) => forms.length));
    const combined = Array.from({ length: turns }, async (_, turn) => {
      // A form that a server may well refuse would cost every other form a session.
      const forms = tried.flatMap(({ forms }) => forms[turn] ?? []).filter(({ atMost }) => !atMost);
      // The DELETE is sent in any case, while each GET costs a round trip.
      return (
        forms.length === 0 || workTogether(context, forms, turn === 0 ? OTHER_VERBS : ["DELETE"])
      );
    });
    return (await Promise.all(combined)).every(Boolean);
  });
}

/** A form that fails in the shared session is reported from there, and so is left out. */
async function workTogether(
  context: ExperimentContext,
  forms: readonly VariationForm[],
  verbs: readonly string[],
): Promise<boolean> {
  const works = async (form: VariationForm) =>
    form.once || form.streamFirst || worked(await ask(context, context.session, form, form.edit));
  const sound = await Promise.all(forms.map(works));
  const edit = edits(...forms.filter((_, index) => sound[index]).map((form) => form.edit));
  return worked(await inNewSession(context, { name: "several changes", edit }, verbs));
}

const isOpenStream = (step: Exchange) =>
  step.transport === "http" && step.keptOpen && (step.response?.status ?? 200) === 200;

export function worked(answer: Answer): boolean {
  if (!answer.request || !("id" in answer.request)) return (answer.status ?? 0) < 400;
  return answer.ok && idKey(answer.response?.id) === idKey(answer.request.id);
}

export function assertionFor(answer: Answer | undefined): string {
  const id = answer?.request?.id;
  if (id === undefined) return ".status < 400";
  const { exchange } = answer ?? {};
  // Two messages in one write draw two responses.
  if (exchange?.transport === "stdio" && /\n./.test(exchange.writes.join(""))) {
    return `any(.messages[]; has("result") and .id == ${JSON.stringify(id)})`;
  }
  return `${aResult.jq} and .response.id == ${JSON.stringify(id)}`;
}

async function controlAfter(
  context: ExperimentContext,
  send: (form: VariationForm) => Promise<Answer>,
  { base }: VariationForm,
): Promise<Answer> {
  // A process that the trial has killed cannot give a control, but it gave one just before.
  const { dead } = context.session.wire;
  if (!base) return dead ? context.byHand : send(PLAIN);
  // The base may be what killed it, so that is tried on a new process.
  if (dead) await context.ensureSession();
  const control = await send({ ...PLAIN, edit: base });
  if (control.ok && !worked(control))
    throw new EndAttempt(inconclusive("The control got another id."));
  return control;
}

async function inSharedSession(context: ExperimentContext, form: VariationForm): Promise<Answer> {
  const { session } = context;
  if (form === PLAIN) return usualControl(context);
  if (form.once && context.era === "legacy") {
    spent.set(session, (spent.get(session) ?? new Set<VariationForm>()).add(form));
  }
  return ask(context, session, form, form.edit);
}

/** Returns the first answer that is wrong, or else the last. */
async function inNewSession(
  context: ExperimentContext,
  form: VariationForm,
  verbs: readonly string[],
): Promise<Answer> {
  let varying = true;
  const edit: Edit = (draft) => varying && form.edit(draft);
  const session = await context.open(form.plainHandshake ? {} : { edit });
  try {
    const { greeting, initialized } = session;
    if (!greeting) throw new EndAttempt(skipped("The server opened no second stream."));
    if (!worked(greeting)) return greeting;
    const answer = await ask(context, session, form, form.plainHandshake ? edit : undefined);
    const usually = context.session.initialized;
    const refused = initialized && usually && worked(usually) && !worked(initialized);
    if (!worked(answer)) return answer;
    if (refused) return initialized;
    for (const verb of session.id === undefined ? [] : verbs) {
      const send = () => (verb === "GET" ? openStream(context, session) : endSession(session));
      const varied = await send();
      if (worked(varied) || varied.status === 405 || varied.status === 409) continue;
      varying = false;
      if (wasServed(await send())) return varied;
      varying = true;
    }
    return answer;
  } finally {
    varying = false;
    await session.close();
  }
}

async function ask(
  context: ExperimentContext,
  session: Session,
  form: VariationForm,
  edit?: Edit,
): Promise<Answer> {
  const stream = form.streamFirst && (await session.http("GET", { timeoutMs: STREAM_HEAD_MS }));
  const answer = await sendDetectingDrops(session, context.byHand, (step) =>
    session.request(session.usual, {}, { ...step, edit }),
  );
  if (stream && stream.exchange.transport === "http") {
    answer.before.push({ ...stream.exchange, keptOpen: !stream.over });
    stream.close();
  }
  return answer;
}

interface Failed {
  form: VariationForm;
  answer: Answer;
  /** The one header whose spelling decides. */
  name?: string;
}

/** Narrows a failure of header names down to one header, if one is enough. */
async function oneHeader(
  send: (form: VariationForm) => Promise<Answer>,
  { exchange }: Answer,
  wide: VariationForm,
): Promise<Failed | undefined> {
  const names = exchange.transport === "http" ? exchange.request.headers.map(([name]) => name) : [];
  const likeliest = (name: string) => (/^mcp-/i.test(name) ? 0 : 1);
  for (const name of names.sort((a, b) => likeliest(a) - likeliest(b)).slice(0, 7)) {
    const edit: Edit = (draft) => {
      const { spell } = draft;
      draft.spell = (other) => (sameName(other, name) ? name : spell(other));
    };
    const form = { ...wide, name: `the header name spelt ${name}`, edit };
    const answer = await send(form);
    if (!worked(answer)) return { form, answer, name };
  }
  return undefined;
}

function ceilingOf(form: VariationForm, answer: Answer): Ceiling | undefined {
  if (form.pastLimit?.(answer)) return "advisory";
  return form.refusedWith && answer.status === form.refusedWith ? "warn" : form.atMost;
}

function breach(
  context: ExperimentContext,
  { form, answer, name }: Failed,
  control: Answer,
  variation: Variation,
): Outcome {
  const asked = stringAt(answer.request, "method") ?? placeOfStep(answer.exchange) ?? "a request";
  const got = answer.ok ? `the id ${idKey(answer.response?.id) || "missing"}` : gist(answer);
  const line = (of: Answer) => {
    const headers = of.exchange.transport === "http" ? of.exchange.request.headers : [];
    const spelt = name && headers.find(([other]) => sameName(other, name))?.[0];
    return spelt && `${spelt}: ${header(headers, spelt)}`;
  };
  const mark = line(answer) || form.mark;
  // A server that issues no session ids has no session to end.
  const inSession = context.transport === "sse" || context.session.id !== undefined;
  const ended = answer.status === 404 && inSession && variation.mayEndSession;
  return broken(`With ${form.name}, ${asked} got ${got}; without that, it works.`, {
    answer,
    control,
    contrast: {
      works: `${line(control) || "the by-hand exchange"} → ${control.status ?? "a result"}`,
      fails: `${line(answer) || form.name} → ${name ? (answer.status ?? got) : got}`,
    },
    marks: [mark, answer.ok ? undefined : aResult.mark?.(answer)].filter((m) => m !== undefined),
    assertion: assertionFor(answer),
    atMost: ceilingOf(form, answer),
    final: form.once && !answer.status,
    ...(ended && { clause: ended, atMost: "advisory" }),
  });
}

/** Declares a variation. On its own it is an experiment, and `--explore` combines it with others. */
export function variation(declared: Omit<Variation, "party">): Variation & Experiment {
  const whole: Variation = { ...declared, party: "server" };
  return {
    ...whole,
    session: whole.handshake ? "own-handshake" : "shared",
    run: (context) => tryVariation(context, whole, context.era === "legacy" && !!whole.handshake),
  };
}
