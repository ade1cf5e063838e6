/** Tells which answers an attempt has lost on the way, although attempts run side by side. */
import { AsyncLocalStorage } from "node:async_hooks";
import { Answer } from "../../client/answer.ts";
import type { HttpCall } from "../../client/http-call.ts";

/** A connection that was reset or cut, or an answer that did not come in time. */
export type LostAnswer = "cut" | "slow";

export type Sent = Answer | HttpCall;

const current = new AsyncLocalStorage<Sent[]>();

/** Adds to what the running attempt has sent, or relies on. */
export function noteSent(...sent: Sent[]): void {
  current.getStore()?.push(...sent);
}

/** Runs `work`, and puts all that it sends into `sent`. */
export function tracking<T>(sent: Sent[], work: () => Promise<T>): Promise<T> {
  return current.run(sent, work);
}

/** `deciding` is the answer on which the attempt's outcome rests. */
export function lossIn(sent: readonly Sent[], deciding?: Answer): LostAnswer | undefined {
  const answers = sent.filter((one) => one instanceof Answer);
  const read = new Set<Sent | undefined>(answers.map(({ call }) => call));
  const calls = sent.filter((one) => !(one instanceof Answer) && !read.has(one)) as HttpCall[];
  if (answers.some(isSlow) || (deciding?.failure?.kind === "timeout" && !deciding.response)) {
    return "slow";
  }
  return answers.some(isCut) || calls.some(isCutCall) ? "cut" : undefined;
}

const isCutCall = ({ failure, messages }: HttpCall) =>
  failure?.kind === "reset" && messages.length === 0;

const isCut = ({ failure, resent }: Answer) => failure?.kind === "reset" && !resent;

/** A tool may take as long as it likes, and a stream may hold back its head. */
function isSlow({ failure, request }: Answer): boolean {
  return failure?.kind === "timeout" && request !== undefined && request.method !== "tools/call";
}

/** For the report. */
export function notesOnResent(count: number): string[] {
  const requests = count === 1 ? "One request was" : `${count} requests were`;
  const note = `${requests} sent again after a reset or a cut. That counts against the server only when it keeps coming back.`;
  return count > 0 ? [note] : [];
}
