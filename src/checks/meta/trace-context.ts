import type { Side } from "../../capture/events.ts";
import { sentFrom } from "../../engine/interests.ts";
import type { Rule } from "../../engine/rule.ts";
import { brief } from "../../wire/json.ts";
import { idFor, metaAt } from "../common/events.ts";
import { metaClauses as clauses } from "./clauses.ts";

/** A list of `key=value` members, which may be empty. */
const isPairList = (text: string) =>
  text.split(",").every((pair) => /^\s*([^\s=]+\s*=.*)?$/.test(pair));

const TRACE_FORMATS: Record<string, (text: string) => boolean> = {
  traceparent: (text) =>
    /^(?!ff)[0-9a-f]{2}-(?!0{32})[0-9a-f]{32}-(?!0{16})[0-9a-f]{16}-[0-9a-f]{2}(-.*)?$/.test(text),
  tracestate: isPairList,
  baggage: isPairList,
};

export const traceContext = (side: Side): Rule => ({
  ...idFor(side, "meta/trace-context", "client/trace-context"),
  title: "Trace context in _meta has its W3C format",
  headline: "Trace context in _meta is not in its W3C format",
  clause: clauses.traceContext,
  fix: "Let an OpenTelemetry propagator write these values, or use keys of your own.",
  watch: (tally) => ({
    only: sentFrom(side),
    message(event) {
      if (event.from !== side) return;
      for (const [key, fits] of Object.entries(TRACE_FORMATS)) {
        const value = metaAt(event, key);
        if (value === undefined) continue;
        tally.saw(
          event,
          !(typeof value === "string" && fits(value)) && {
            message: `The value of ${key} in _meta is ${brief(value)}, which is not in its W3C format.`,
            marks: [JSON.stringify(value)],
            assertion: `all(.messages[]; (.result // .params)._meta.${key} != ${JSON.stringify(value)})`,
          },
        );
      }
    },
  }),
});
