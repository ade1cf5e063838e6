import { httpClauses } from "../../checks/http/clauses.ts";
import { conductChecks } from "../../checks/settle/conduct.ts";
import { INITIALIZED, methodOf } from "../../script/step.ts";
import { opens } from "../outcome/session.ts";
import { carrierOf, type Turn } from "../read/turns.ts";
import { rulingFor, type KnownCause } from "./cause.ts";

/** What SSE allows in this answer, and hand-written readers often miss. The rarest come first. */
export function unusualIn(turn: Turn): string[] {
  const { events = [], text } = carrierOf(turn);
  const items = events.map(({ item }) => item);
  const proper = items.filter((item) => item.kind === "event");
  return [
    proper.some(({ event, data }) => !event && data) &&
      "events without an event line, which are messages by default",
    proper.some(({ data }) => data.includes("\n")) &&
      "a message that is spread over several data lines",
    proper.some(({ data }) => data === "") && "a priming event with empty data",
    items.some(({ kind }) => kind === "comment") && "comment lines",
    items.length > 0 && text.includes("\r\n") && "lines that end in CRLF",
  ].filter((feature) => typeof feature === "string");
}

/** The client had to go on from a conforming answer, and acts as if it had not got it. */
export const answerForm: KnownCause = (context) => {
  const { file, dispute } = context;
  const { turn, symptom } = dispute;
  if (symptom.kind !== "answer") return undefined;
  const [feature] = unusualIn(turn);
  const confirmed = file.turns.some(
    ({ at, step }) => at > turn.at && methodOf(step) === INITIALIZED,
  );
  // An export may simply end there, but a recording goes on until the user stops it.
  const abandons = opens(turn) && !confirmed && file.header.source === "record" && feature;
  if (!abandons && !turn.cancelled) return undefined;
  return rulingFor(context, {
    check: conductChecks.goesOn,
    clause: feature ? httpClauses.bothAnswersRead : undefined,
    message: `The client does not take a conforming answer${feature ? ` whose stream has ${feature}` : ""}.`,
    proof: [
      abandons &&
        "It has to follow a successful initialize with notifications/initialized, and does not.",
      "--client runs the client against that answer, and shows which part of it is the reason.",
    ],
    fix: feature && "Read the stream with a complete SSE parser.",
    repro: false,
  });
};
