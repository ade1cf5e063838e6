/** Tries one probe in each place where its clause applies. */
import { refusalIn } from "../../capture/refusals.ts";
import type { Answer } from "../../client/answer.ts";
import type { Edit } from "../../client/draft.ts";
import type { RequestPlace } from "../../spec/places.ts";
import type { ExperimentContext } from "../experiment.ts";
import { inconclusive, working, type Outcome } from "../outcome.ts";
import { compare, sendDetectingDrops, usualControl, type Comparison } from "../trial.ts";
import { requestAt, servedAsAsked, unlessBarred, type PlacedRequest } from "./requests.ts";

export interface PlacedProbe {
  /** Tells it from the other probes of a run. */
  what: string;
  places: readonly RequestPlace[];
  /** The one difference. */
  edit: Edit;
  judge(answer: Answer, control?: Answer): Outcome;
  /** A 401 is what it asks about. */
  seesRefusals?: boolean;
}

/** A probe whose answer has to meet expectations. */
export function expecting(
  comparison: Comparison,
  edit: Edit,
  places: PlacedProbe["places"],
): PlacedProbe {
  const judge = (answer: Answer, control?: Answer) => compare(comparison, answer, control);
  return { what: comparison.what, places, edit, judge };
}

/** Over HTTP they go out together, which costs one round trip. A pipe has none to save. */
export async function atOnce<T, R>(
  { transport }: ExperimentContext,
  items: readonly T[],
  work: (item: T) => Promise<R>,
): Promise<R[]> {
  if (transport === "http") return Promise.all(items.map(work));
  const results: R[] = [];
  for (const item of items) results.push(await work(item));
  return results;
}

export function sendAt(
  context: ExperimentContext,
  { send, control }: PlacedRequest,
  edit: Edit,
): Promise<Answer | undefined> {
  return unlessBarred(
    control
      ? sendDetectingDrops(context.session, control, (step) => send({ ...step, edit }))
      : send({ edit }),
  );
}

/** Undefined if the answer says nothing about the place. */
async function tryAt(context: ExperimentContext, probe: PlacedProbe, request: PlacedRequest) {
  const answer = await sendAt(context, request, probe.edit);
  // The server does not offer this verb, or has a stream open already.
  if (!answer || answer.status === 405 || answer.status === 409) return undefined;
  const refusal = refusalIn(answer.exchange);
  if (refusal && !(probe.seesRefusals && refusal === "credentials")) return undefined;
  if (answer.failure && !answer.overtaken && answer.failure.kind !== "exited") return undefined;
  const outcome = probe.judge(answer, request.control);
  return outcome.kind === "held" || outcome.kind === "broken" ? outcome : undefined;
}

/** A breach counts if the plain request works there now, and the probe then fails again by itself. */
export async function confirm(
  context: ExperimentContext,
  probe: PlacedProbe,
  request: PlacedRequest,
  seen: Outcome,
): Promise<Outcome | undefined> {
  // A process that the probe has killed gave its control before.
  if (context.session.wire.dead) return seen;
  const control = await unlessBarred(request.send());
  if (!control || !servedAsAsked(control)) return undefined;
  const again = await tryAt(context, probe, request);
  return again?.kind === "broken" ? { ...again, control } : again;
}

/**
 * Carries on from `first`, the outcome in the place where the check starts. A fault that shows there
 * is taken to be everywhere, so nothing more is sent.
 */
export async function inOtherPlaces(
  context: ExperimentContext,
  probe: PlacedProbe,
  first: Outcome,
): Promise<Outcome> {
  if (first.kind !== "held") return first;
  const start = first.answer?.request?.method;
  const failed = await context.once(`failed places: ${probe.what}`, () =>
    Promise.resolve<RequestPlace[]>([]),
  );
  // A further attempt is there to repeat the failure.
  const places = failed.length > 0 ? failed.slice(0, 1) : probe.places.filter((p) => p !== start);
  const seen = await atOnce(context, places, async (place) => {
    const request = await requestAt(context, place);
    const outcome = request && (await tryAt(context, probe, request));
    return outcome ? [{ request, outcome }] : [];
  });

  const heldIn: RequestPlace[] = [];
  const breaches: { place: RequestPlace; outcome: Outcome & { kind: "broken" } }[] = [];
  for (const { request, outcome: once } of seen.flat()) {
    const { place } = request;
    const outcome = once.kind === "held" ? once : await confirm(context, probe, request, once);
    if (outcome?.kind === "held") heldIn.push(place);
    if (outcome?.kind === "broken") breaches.push({ place, outcome });
  }
  breaches.sort((a, b) => Number(!!a.outcome.atMost) - Number(!!b.outcome.atMost));
  const [worst] = breaches;
  if (!worst) {
    const [suspect] = failed;
    if (suspect && heldIn.length === 0) return inconclusive(`We could not try ${suspect} again.`);
    const earlier = first.places ?? (typeof start === "string" ? [start] : []);
    return { ...first, places: [...new Set([...earlier, ...heldIn])] };
  }
  if (failed.length === 0) failed.push(...breaches.map(({ place }) => place));
  const elsewhere = typeof start === "string" ? `, and not on ${start}` : "";
  const message = `${worst.outcome.message} This happens on ${failed.join(", ")}${elsewhere}.`;
  return { ...worst.outcome, message, places: [...failed] };
}

/** The probe on the server's usual request, and then in its other places. */
export async function inEachPlace(
  context: ExperimentContext,
  probe: PlacedProbe,
): Promise<Outcome> {
  const { session } = context;
  const control = await working(usualControl(context));
  const answer = await sendDetectingDrops(session, control, (step) =>
    session.request(session.usual, {}, { ...step, edit: probe.edit }),
  );
  return inOtherPlaces(context, probe, probe.judge(answer, control));
}
