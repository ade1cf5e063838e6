/** What the rules about HTTP answers share. */
import type { EventOf } from "../../capture/events.ts";
import type { ReceivedAnswer } from "../../client/gist.ts";
import type { Breach } from "../../engine/check.ts";
import type { Tally, RuleHandlers } from "../../engine/rule.ts";
import { sameName, type Header } from "../../wire/headers.ts";

export function replyOf({ exchange }: EventOf<"response" | "end">): ReceivedAnswer {
  const { status, headers = [], body = "" } = exchange.response ?? {};
  return { request: undefined, status, headers, body };
}

export type ResponseEvent = EventOf<"response">;
/** Undefined when the answer does not bear on the rule. */
type HeaderTest = (
  answer: { status: number; headers: Header[] },
  event: ResponseEvent,
) => Breach | false | undefined;

export const onHeaders =
  (test: HeaderTest) =>
  (tally: Tally): RuleHandlers => ({
    response(event) {
      const { response } = event.exchange;
      if (!response || tally.capture.blind.includes("headers")) return;
      const breach = test(response, event);
      if (breach !== undefined) tally.saw(event, breach);
    },
  });

/** The header's lines as they were written. */
export function linesOf(headers: Header[], name: string): string[] {
  return headers.filter(([other]) => sameName(other, name)).map((line) => line.join(": "));
}
