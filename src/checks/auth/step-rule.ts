/** Declares a rule about the authorization server's answers in a login. */
import type { EventOf, LoginStepReading } from "../../capture/events.ts";
import type { Breach } from "../../engine/check.ts";
import type { Rule, Tally } from "../../engine/rule.ts";

export const ON_LOGINS = {
  party: "server",
  transports: ["http", "sse"],
  seesRefusals: true,
} as const;

interface StepRule extends Omit<Rule, "watch" | "party"> {
  steps: readonly LoginStepReading["step"][];
  /** Returns false if the step is right, and undefined if it does not bear on the rule. */
  test: (event: EventOf<"login">, tally: Tally) => Breach | false | undefined;
}

export function stepRule({ steps, test, ...declared }: StepRule): Rule {
  return {
    ...ON_LOGINS,
    ...declared,
    watch: (tally) => ({
      login(event) {
        if (!steps.includes(event.step)) return;
        const breach = event.outcome === "unknown" ? undefined : test(event, tally);
        if (breach !== undefined) tally.saw(event, breach);
        else if (event.exchange.ending === "server-closed" && !event.answer)
          tally.unsure(event, `The answer to the ${event.step} request was lost or cut off.`);
      },
    }),
  };
}

/** Judges the form of a refusal. Other statuses may come from a gateway or a firewall. */
export function errorFlaw(
  { exchange, answer }: EventOf<"login">,
  what: string,
): Breach | false | undefined {
  const { status = 0, body } = exchange.response ?? {};
  const named = typeof answer?.error === "string";
  const refused = `The authorization server refused ${what} with ${status}`;
  const marks = [String(status)];
  if (status === 400 || status === 401) {
    if (!answer && exchange.ending !== "complete") return undefined;
    // An empty body may only be missing from the file, and a 401 may be a gateway's.
    const atMost = body === undefined || status === 401 ? "warn" : undefined;
    return !named && { message: `${refused}, and no JSON object with an error.`, marks, atMost };
  }
  // The documents say which status an error has, but not with a MUST.
  if (status < 300)
    return { message: `${refused}, which a client takes for a success.`, marks, atMost: "warn" };
  return status === 500 || (named && status < 429)
    ? { message: `${refused}, not 400.`, marks, atMost: "warn" }
    : undefined;
}
