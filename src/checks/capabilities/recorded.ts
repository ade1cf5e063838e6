/** A declared capability whose method is missing, as a capture shows it. */
import type { Check } from "../../engine/check.ts";
import { aResult } from "../../engine/expectations.ts";
import { alsoRecorded } from "../../engine/obligation.ts";
import { servedOrMissing } from "../common/errors.ts";
import { declares } from "../common/features.ts";

/** `capability` is a path, such as `resources.subscribe`. */
export function serving<One extends Check>(
  experiment: One,
  capability: string,
  ...methods: string[]
) {
  return alsoRecorded(experiment, {
    arises: (asked) =>
      methods.includes(asked.request.method) &&
      servedOrMissing(asked) &&
      declares(asked.session.server.capabilities ?? {}, ...capability.split(".")) &&
      `The server declares ${capability}, but ${asked.request.method}`,
    expect: () => [aResult],
  });
}
