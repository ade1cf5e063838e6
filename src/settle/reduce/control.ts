/** The by-hand exchanges that may serve as the control, the closest to the client's first. */
import { eraOf, LATEST } from "../../spec/revisions.ts";
import { header } from "../../wire/headers.ts";
import { Blend } from "./blend.ts";
import { handMessage, handStep, SPELLINGS, type Manner } from "./by-hand.ts";
import type { Run } from "../play/play.ts";
import type { Replays } from "../play/replays.ts";
import type { Script } from "../play/script.ts";
import { DISCOVER, INITIALIZE, INITIALIZED, methodOf } from "../../script/step.ts";

export interface Control {
  blend: Blend;
  run: Run;
}

/** Like the failing request, or, where that fails by hand too, with a plain one in its place. */
export function mannersFor(script: Script, usual: Manner, plain: boolean): Manner[] {
  const era = eraOf(usual.revision);
  const extra = (script.steps.at(-1)?.headers ?? []).filter(
    ([name]) => /^(x-|user-agent$)/i.test(name) && header(usual.own, name) === undefined,
  );
  const spellings = Object.keys(SPELLINGS) as Manner["spelling"][];
  const changes: Partial<Manner>[] = [
    {},
    ...spellings.map((spelling) => ({ spelling })),
    { revision: LATEST[era] },
    { greets: era === "modern" },
    { extra },
  ];
  const closest: Partial<Manner>[] = [{}, { arguments: "all" }, { arguments: "made" }];
  if (!plain) return [...closest, ...changes].map((change) => ({ ...usual, ...change }));
  // Without its handshake no request is a control for anything.
  const methods = script.steps.map(methodOf);
  const last = methods.at(-1);
  if ((last === INITIALIZE || last === INITIALIZED) && methods.indexOf(last) === methods.length - 1)
    return [];
  return ["tools/list", era === "legacy" ? "ping" : "server/discover"].flatMap((method) =>
    changes.map((change) => ({ ...usual, ...change, plain: method })),
  );
}

/** The first that works, or else the first. */
export async function findControl(
  replays: Replays,
  script: Script,
  manners: Manner[],
): Promise<Control | undefined> {
  let first: Control | undefined;
  for (const manner of manners) {
    const blend = new Blend(script, manner);
    const steps = blend.stepsWith([]);
    const run = replays.runsOf(steps)[0] ?? (await replays.run(steps));
    if (!run.symptom) return { blend, run };
    first ??= { blend, run };
    // Each further try would cost a whole deadline.
    if (run.symptom.kind === "silence") break;
  }
  return first;
}

/** Whether the server speaks the era that the client does not. */
export async function speaksOtherEra(
  replays: Replays,
  script: Script,
  usual: Manner,
): Promise<boolean> {
  const modern = eraOf(usual.revision) === "legacy";
  const manner = { ...usual, revision: modern ? LATEST.modern : LATEST.legacy };
  const greeting = handMessage(modern ? DISCOVER : INITIALIZE, 1, undefined, manner);
  return !(await replays.run([handStep(greeting, script.http, manner)])).symptom;
}
