/** Calls that show the rules what a server does with other kinds of token, and what it carries over. */
import type { Answer } from "../../client/answer.ts";
import type { RuleTraffic } from "../../engine/experiment.ts";
import { unlessBarred } from "../../engine/places/requests.ts";
import type { Callable } from "../../engine/safe-calls.ts";
import type { Json } from "../../wire/json.ts";
import { calls, inputCalls } from "./samples.ts";

const BRISK_MS = 2000;
/** The first call of each tool has a token that is a word. */
const TOKENS = [0, 7001, "7002"];

const sent = ({ messages }: Answer, method: string) =>
  messages.some(({ value }) => value.method === method);

export const followUpCalls: RuleTraffic = {
  async run(context) {
    const call = (callable: Callable, progressToken?: Json) =>
      unlessBarred(
        context.calls.call(context.session, callable, {
          params: progressToken === undefined ? {} : { _meta: { progressToken } },
          purpose: "follow-up",
        }),
      );
    const brisk = (await calls(context)).filter(
      ({ callable, answer }) => callable.readOnly && answer.ok && answer.tookMs < BRISK_MS,
    );
    const sender = (method: string) => brisk.find(({ answer }) => sent(answer, method))?.callable;
    const reporter = sender("notifications/progress");
    if (reporter) await Promise.all(TOKENS.map((token) => call(reporter, token)));
    // Each has just had a token, a log level or a capability, and now gets a call without.
    const modern = context.era === "modern";
    const asker = modern && (await inputCalls(context)).find(({ callable }) => callable.readOnly);
    const again = [reporter, modern && sender("notifications/message"), asker && asker.callable];
    await Promise.all([...new Set(again)].flatMap((callable) => (callable ? call(callable) : [])));
  },
};
