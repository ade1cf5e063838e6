/** The by-hand exchanges that may serve as the control, the closest to the client's first. */
import { eraOf, LATEST } from "../../spec/revisions.ts";
import { header } from "../../wire/headers.ts";
import { SessionVariants } from "./variants.ts";
import { handMessage, handStep, SPELLINGS, type ByHandStyle } from "./by-hand.ts";
import type { ReplayRun } from "../play/play.ts";
import type { Replays } from "../play/replays.ts";
import type { ReplayScript } from "../play/script.ts";
import { DISCOVER, INITIALIZE, INITIALIZED, methodOf } from "../../script/step.ts";

export interface ControlRun {
  variants: SessionVariants;
  run: ReplayRun;
}

/** Like the failing request, or, where that fails by hand too, with a plain one in its place. */
export function stylesFor(script: ReplayScript, usual: ByHandStyle, plain: boolean): ByHandStyle[] {
  const era = eraOf(usual.revision);
  const extra = (script.steps.at(-1)?.headers ?? []).filter(
    ([name]) => /^(x-|user-agent$)/i.test(name) && header(usual.own, name) === undefined,
  );
  const spellings = Object.keys(SPELLINGS) as ByHandStyle["spelling"][];
  const changes: Partial<ByHandStyle>[] = [
    {},
    ...spellings.map((spelling) => ({ spelling })),
    { revision: LATEST[era] },
    { greets: era === "modern" },
    { extra },
  ];
  const closest: Partial<ByHandStyle>[] = [{}, { arguments: "all" }, { arguments: "made" }];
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
  script: ReplayScript,
  styles: ByHandStyle[],
): Promise<ControlRun | undefined> {
  let first: ControlRun | undefined;
  for (const style of styles) {
    const variants = new SessionVariants(script, style);
    const steps = variants.stepsWith([]);
    const run = replays.runsOf(steps)[0] ?? (await replays.run(steps));
    if (!run.symptom) return { variants, run };
    first ??= { variants, run };
    // Each further try would cost a whole deadline.
    if (run.symptom.kind === "silence") break;
  }
  return first;
}

/** Whether the server speaks the era that the client does not. */
export async function speaksOtherEra(
  replays: Replays,
  script: ReplayScript,
  usual: ByHandStyle,
): Promise<boolean> {
  const modern = eraOf(usual.revision) === "legacy";
  const style = { ...usual, revision: modern ? LATEST.modern : LATEST.legacy };
  const greeting = handMessage(modern ? DISCOVER : INITIALIZE, 1, undefined, style);
  return !(await replays.run([handStep(greeting, script.http, style)])).symptom;
}
