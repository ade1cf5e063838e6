/** What one attempt at an experiment finds. */
import type { Answer } from "../client/answer.ts";
import { gist } from "../client/gist.ts";
import type { Evidence, Party } from "../results/result.ts";
import type { Breach } from "./check.ts";

interface Shown extends Omit<Evidence, "control"> {
  /** The deciding answer. Its `steps` become the evidence, unless `trial` gives others. */
  answer?: Answer;
  /** The answer to the same exchange without the one difference. */
  control?: Answer;
}

type Broken = Shown &
  Omit<Breach, "after"> & {
    party?: Party;
    /** Trying it again would show nothing new, or is not ours to do. */
    final?: boolean;
  };

export type Finding =
  | (Shown & { kind: "held"; message: string })
  | (Shown & { kind: "inconclusive"; message: string })
  | (Broken & { kind: "broken" })
  | { kind: "skipped"; message: string; unlock?: string };

/** With an `answer` and an `assertion`, a pass can be written as a fixture. */
export const held = (message: string, shown: Shown = {}): Finding => ({
  kind: "held",
  message,
  ...shown,
});

export const broken = (message: string, shown: Omit<Broken, "message">): Finding => ({
  kind: "broken",
  ...shown,
  message,
});

export const inconclusive = (message: string, shown: Shown = {}): Finding => ({
  kind: "inconclusive",
  message,
  ...shown,
});

/** `unlock` is the flag that would let it run. */
export const skipped = (message: string, unlock?: string): Finding => ({
  kind: "skipped",
  message,
  unlock,
});

/** Ends an attempt early, from any depth. */
export class Stop extends Error {
  constructor(readonly finding: Finding) {
    super(finding.message);
  }
}

/** The answer to a control. If it is no result, the attempt ends as inconclusive. */
export async function working(control: Answer | Promise<Answer>): Promise<Answer> {
  const answer = await control;
  if (answer.ok) return answer;
  throw new Stop(inconclusive(`The control got ${gist(answer)}.`, { answer }));
}
