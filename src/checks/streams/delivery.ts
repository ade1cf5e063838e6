/** Do a call's events arrive as they are sent, or all together at the end? */
import type { Answer } from "../../client/answer.ts";
import { propertiesOf } from "../../client/call/safety.ts";
import { gist } from "../../client/gist.ts";
import type { Session } from "../../client/session.ts";
import type { Experiment, ExperimentContext } from "../../engine/experiment.ts";
import { broken, held, inconclusive, skipped, type Outcome } from "../../engine/outcome.ts";
import type { Callable } from "../../engine/safe-calls.ts";
import { durationText } from "../../results/quantities.ts";
import { header } from "../../wire/headers.ts";
import { at, stringAt, type JsonObject } from "../../wire/json.ts";
import { streamClauses } from "./clauses.ts";
import { asRealClientsDo, onEachPath, type Paths } from "./paths.ts";
import { Stopwatch } from "./stopwatch.ts";

const RUN_MS = 1500;
const STEPS = 5;
/** In a shorter call, events that come together may well have been sent together. */
const SHORTEST_MS = 400;

const DURATION = /^(duration|seconds|delay|sleep)/i;
const MILLISECONDS = /(_ms|Ms|millis(econds)?)$|\bmillisecond|\bms\b/;

interface Run {
  answer: Answer;
  /** When each event came. */
  events: number[];
  endAt: number;
}

export const delivery: Experiment = {
  id: "streams/delivery",
  title: "Events arrive as they are sent",
  headline: "Events are held back and arrive together",
  party: "server",
  clause: [streamClauses.unbuffered, streamClauses.messagesBeforeAnswer],
  // No clause binds a proxy, or says how soon an event has to leave.
  atMost: "advisory",
  fix: "Flush each event as it is written, and keep compression and buffering off text/event-stream.",
  transports: ["http"],
  session: "own",
  timed: true,
  last: true,
  single: true,
  unless: ({ options }) =>
    !options.streams &&
    options.direct === undefined &&
    skipped("It waits on a slow call.", "--streams"),
  async run(context) {
    const tool = pacedTool(context, context.calls.callable((await context.list("tools")).items));
    if (context.options.calls === false) return context.calls.none();
    if (!tool) {
      return skipped(
        "We found no read-only tool that is slow and reports progress.",
        "--tool-args NAME=JSON",
      );
    }
    return verdictOn(
      tool.name,
      await onEachPath(context, (session, label) => measure(context, session, tool, label)),
    );
  },
};

/** The tool that the user chose, or else one that can be told how long to take. */
function pacedTool({ options }: ExperimentContext, tools: Callable[]): Callable | undefined {
  const given = tools.filter(({ name }) => Object.hasOwn(options.toolArgs ?? {}, name));
  const mentionsProgress = ({ name, tool }: Callable) =>
    /progress|long.?running|slow/i.test(`${name} ${stringAt(tool, "description")}`);
  const paced = tools.flatMap((one) => {
    const pace = one.readOnly && paceOf(one.tool);
    return pace ? { ...one, args: { ...one.args, ...pace } } : [];
  });
  return (
    given.find(mentionsProgress) ??
    given[0] ??
    paced.find(mentionsProgress) ??
    tools.find(mentionsProgress) ??
    paced[0]
  );
}

function paceOf({ inputSchema }: JsonObject): JsonObject | undefined {
  const numbers = Object.entries(propertiesOf(inputSchema)).filter(([, schema]) =>
    ["number", "integer"].includes(stringAt(schema, "type") ?? ""),
  );
  const within = ([name, schema]: (typeof numbers)[number], wanted: number) => {
    const most = at(schema, "maximum");
    const value = Math.min(wanted, typeof most === "number" ? most : wanted);
    return { [name]: stringAt(schema, "type") === "integer" ? Math.ceil(value) : value };
  };
  const duration = numbers.find(([name]) => DURATION.test(name));
  const steps = numbers.find(([name]) => /^steps$/i.test(name));
  if (!duration) return undefined;
  const inMs =
    MILLISECONDS.test(duration[0]) || MILLISECONDS.test(stringAt(duration[1], "description") ?? "");
  return { ...within(duration, inMs ? RUN_MS : RUN_MS / 1000), ...(steps && within(steps, STEPS)) };
}

async function measure(
  context: ExperimentContext,
  session: Session,
  tool: Callable,
  label: string,
): Promise<Run> {
  const watch = new Stopwatch();
  const { onItem, onMessage } = watch;
  const params = { _meta: { progressToken: "streams" } };
  const options = { params, onItem, onMessage, edit: asRealClientsDo, purpose: "path" } as const;
  const answer = await session.await(
    watch.follow(await context.calls.start(session, tool, options)),
  );
  const timeline = watch.stop(`${tool.name} (${label})`);
  context.timeline(timeline);
  return {
    answer,
    events: watch.times("event"),
    endAt: watch.times("result")[0] ?? timeline.durationMs,
  };
}

/** Nothing at all came until the last tenth of the call. */
const cameTogether = ({ events: [first = 0], endAt }: Run) => first > endAt * 0.9;

const timesOf = ({ events, endAt }: Run) =>
  `first event after ${durationText(events[0] ?? 0)}, result after ${durationText(endAt)}`;

function verdictOn(tool: string, { given, direct, proxy }: Paths<Run>): Outcome {
  const { answer, events } = given;
  if (!answer.ok) return inconclusive(`The call to ${tool} got ${gist(answer)}.`, { answer });
  if (direct && !direct.answer.ok) {
    return inconclusive(`On the direct path, ${tool} got ${gist(direct.answer)}.`, {
      answer: direct.answer,
    });
  }
  if (events.length < 2 || given.endAt < SHORTEST_MS || (direct && direct.events.length < 2)) {
    const seen = `${tool} sent ${events.length} events in ${durationText(given.endAt)}`;
    return inconclusive(
      `${seen}, too few or too fast to tell; name a slower call with --tool-args.`,
      { answer },
    );
  }
  if (!cameTogether(given))
    return held(`${events.length} events came as the call ran: ${timesOf(given)}.`);

  const together = `${events.length} events were held back and released together after ${durationText(events[0] ?? 0)}`;
  if (direct && cameTogether(direct)) {
    return broken(`${together}, on the direct path too, so the server holds them.`, {
      answer: direct.answer,
    });
  }
  const coding = header(answer.headers, "content-encoding");
  const packed = coding ? ` The stream came compressed (${coding}).` : "";
  if (!proxy)
    return broken(`${together}; --direct tells whether the server or a proxy did it.${packed}`, {
      answer,
    });
  const asksNot = header(direct?.answer.headers ?? [], "x-accel-buffering") === "no";
  const serversPart =
    proxy.name === "nginx" && !asksNot ? ", or have the server send `X-Accel-Buffering: no`" : "";
  return broken(
    direct
      ? `${together} by ${proxy.name}; on the direct path the first came after ${durationText(direct.events[0] ?? 0)}.${packed}`
      : `${together}, probably by ${proxy.name}; --direct would confirm it.${packed}`,
    {
      party: "intermediary",
      answer,
      control: direct?.answer,
      contrast: direct && {
        works: `direct: ${timesOf(direct)}`,
        fails: `proxied: ${timesOf(given)}`,
      },
      fix: `${proxy.unbuffer}${serversPart}.`,
    },
  );
}
