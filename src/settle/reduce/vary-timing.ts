/** The differences in when a step leaves, and in how a line is written. */
import { brief } from "../../wire/json.ts";
import type { Take } from "./difference.ts";
import { nameOf, type Framing, type Step } from "../../script/step.ts";

export function seconds(ms: number): string {
  return `${Math.round(ms / 100) / 10} s`;
}

export function varyTiming(step: Step, index: number, take: Take): Pick<Step, "pauseMs" | "early"> {
  const pause = `there is a pause of ${seconds(step.pauseMs)} before ${nameOf(step)}`;
  const early = `${nameOf(step)} is sent before the step ahead of it has its answer`;
  const waits =
    step.pauseMs > 0 && take({ key: `pause ${index}`, kind: "pause", description: pause });
  return {
    pauseMs: waits ? step.pauseMs : 0,
    early: step.early && take({ key: `early ${index}`, kind: "early", description: early }),
  };
}

/** `body` is the varied one, which may be longer or shorter than the client's. */
export function varyFraming(step: Step, body: string, index: number, take: Take): Framing {
  const { ending = "\n", cuts = [], joined = false } = step.line ?? {};
  const ends = ending === "" ? "a line has no newline at its end" : `lines end in ${brief(ending)}`;
  const shares = `${nameOf(step)} shares one write with the line before it`;
  const ended =
    ending !== "\n" && take({ key: `ending ${ending}`, kind: "line-ending", description: ends });
  return {
    ending: ended ? ending : "\n",
    cuts: varyCuts(step.body ?? "", cuts, body, take),
    joined: joined && take({ key: `joined ${index}`, kind: "joined-write", description: shares }),
  };
}

const continues = (byte = 0) => byte >> 6 === 0b10;

function varyCuts(theirs: string, cuts: number[], body: string, take: Take): number[] {
  if (cuts.length === 0) return [];
  const [before, after] = [Buffer.from(theirs), Buffer.from(body)];
  const inCharacter = cuts.some((cut) => continues(before[cut]));
  const description = `a message is split over several writes${inCharacter ? ", within a character" : ""}`;
  if (!take({ key: description, kind: "split-write", description })) return [];
  if (body === theirs) return cuts;
  const within = inCharacter ? after.findIndex(continues) : -1;
  if (within !== -1) return [within];
  let cut = Math.max(1, Math.round(((cuts[0] ?? 0) / before.length) * after.length));
  while (continues(after[cut])) cut++;
  return [cut];
}
