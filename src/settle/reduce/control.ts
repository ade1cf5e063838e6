/** The by-hand exchanges that may serve as the control, the closest to the client's first. */
import { eraOf, LATEST, LEGACY } from "../../spec/revisions.ts";
import { header } from "../../wire/headers.ts";
import { SessionVariants } from "./variants.ts";
import { handMessage, handStep, SPELLINGS, type ByHandStyle } from "./by-hand.ts";
import type { ReplayRun } from "../play/play.ts";
import type { Replays } from "../play/replays.ts";
import type { ReplayScript } from "../play/script.ts";
import { DISCOVER, INITIALIZE, INITIALIZED, methodOf } from "../../script/step.ts";

/** Each try that gets no answer costs a whole deadline. */
const MOST_SILENCES = 3;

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
  const methods = script.steps.map(methodOf);
  const last = methods.at(-1);
  const versions = last === INITIALIZE && era === "legacy" ? otherVersions(usual) : [];
  if (!plain)
    return [...closest, ...changes, ...versions].map((change) => ({ ...usual, ...change }));
  // Without its handshake no request is a control for anything.
  if ((last === INITIALIZE || last === INITIALIZED) && methods.indexOf(last) === methods.length - 1)
    return [];
  return ["tools/list", era === "legacy" ? "ping" : "server/discover"].flatMap((method) =>
    changes.map((change) => ({ ...usual, ...change, plain: method })),
  );
}

/** The newest and the oldest come first, since most servers speak one of the two. */
function otherVersions(usual: ByHandStyle): Partial<ByHandStyle>[] {
  const others = LEGACY.filter((revision) => revision !== usual.revision);
  return [...others.slice(-1), ...others.slice(0, -1)].map((revision) => ({ revision }));
}

/** The first that works, or else the first. */
export async function findControl(
  replays: Replays,
  script: ReplayScript,
  styles: ByHandStyle[],
): Promise<ControlRun | undefined> {
  let first: ControlRun | undefined;
  const silent: string[] = [];
  for (const style of styles) {
    if (silent.includes(style.revision)) continue;
    const variants = new SessionVariants(script, style);
    const steps = variants.stepsWith([]);
    const run = replays.runsOf(steps)[0] ?? (await replays.run(steps));
    if (!run.symptom) return { variants, run };
    first ??= { variants, run };
    if (run.symptom.kind !== "silence") continue;
    // Only another version is worth that wait, and only where the handshake is what hangs.
    const hangsAtOnce = run.turns.every(({ step }) => methodOf(step) === INITIALIZE);
    if (silent.push(style.revision) === MOST_SILENCES || !hangsAtOnce) break;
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
