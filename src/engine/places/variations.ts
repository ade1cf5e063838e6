/** Carries the variations to every method, with two requests for each method and not one for each form. */
import { edits } from "../../client/draft.ts";
import { METHODS, type RequestPlace } from "../../spec/places.ts";
import { appliesTo } from "../check.ts";
import type { ExperimentContext } from "../experiment.ts";
import { isChosen } from "../runner/selection.ts";
import type { VariationForm, Variation } from "../variation.ts";
import { atOnce, sendAt } from "./each-place.ts";
import { requestAt, servedAsAsked } from "./requests.ts";

export interface MethodsVaried {
  /** Both requests worked there. */
  sound: RequestPlace[];
  /** One did not, so each variation has to try its own forms there. */
  doubtful: RequestPlace[];
}

/** The forms that a server must accept on any method. */
export function formsForAnyMethod(
  context: ExperimentContext,
  variation: Variation,
): VariationForm[] {
  const { revision, transport, era, options } = context;
  const suits =
    appliesTo(variation, revision, transport) &&
    isChosen(variation.id, options) &&
    !(variation.handshake && era === "legacy") &&
    METHODS.some((method) => variation.places?.includes(method));
  return suits ? variation.forms.filter(({ once, atMost }) => !once && !atMost) : [];
}

/** One request has the first form of each variation. The other has later forms, which `turn` picks. */
function combinations(context: ExperimentContext, turn: number): VariationForm[][] {
  const [first, second]: [VariationForm[], VariationForm[]] = [[], []];
  for (const variation of context.variations) {
    const forms = formsForAnyMethod(context, variation);
    if (!variation.apart) first.push(...forms.splice(0, 1));
    const later = forms[turn % forms.length];
    if (later) second.push(later);
  }
  return [first, second].filter((forms) => forms.length > 0);
}

export function methodsVaried(context: ExperimentContext): Promise<MethodsVaried> {
  return context.once("methods varied", async () => {
    const found: MethodsVaried = { sound: [], doubtful: [] };
    await atOnce(context, [...METHODS.entries()], async ([turn, place]) => {
      const request = await requestAt(context, place);
      if (!request) return;
      const answers = await atOnce(context, combinations(context, turn), (forms) =>
        sendAt(context, request, edits(...forms.map(({ edit }) => edit))),
      );
      const sent = answers.filter((answer) => answer !== undefined);
      if (sent.length > 0) found[sent.every(servedAsAsked) ? "sound" : "doubtful"].push(place);
    });
    // What fails on the usual request fails everywhere, and its own variation reports it.
    const everywhere = found.doubtful.some((place) => place === context.session.usual);
    return everywhere ? { ...found, doubtful: [] } : found;
  });
}
