/** Refusals that a conforming server may give, and a tool that a client has to refuse. */
import { emptyAnswer, messageIn, sessionOf, setHeader } from "../../../server/demo/wrap.ts";
import type { HttpRequest } from "../../../server/kit/layer.ts";
import { eraOf, type Era } from "../../../spec/revisions.ts";
import { CLIENT } from "../checks.ts";
import { probeTool } from "../offer.ts";
import { no, pending, seconds, unsure, yes } from "../reading.ts";
import type { Others, Scenario } from "../scenario.ts";
import type { Stage } from "../stage.ts";
import { PLAIN, revisionIn, stepsOf } from "./variations.ts";

const OPENING = /(initialize|initialized|server\/discover|subscriptions\/listen|ping)$/;

function isWork(request: HttpRequest): boolean {
  const message = messageIn(request);
  return message?.kind === "request" && !OPENING.test(message.method);
}

/** Why the plain run leaves nothing to try, if it does. */
function idle(others: Others, era?: Era): string | false {
  const revision = revisionIn(others(PLAIN));
  if (!revision) return `The client did not connect in the control, ${PLAIN}.`;
  if (era && eraOf(revision) !== era) return `It has no part in ${revision}.`;
  const works = stepsOf(others(PLAIN)).some((step) => !OPENING.test(step));
  return !works && "The client asks for nothing after it has connected.";
}

/** The first request that got this status, and those that came after it. */
function around(stage: Stage, status: number) {
  const requests = stage.requests();
  const at = requests.findIndex(
    ({ exchange }) => exchange.transport === "http" && exchange.response?.status === status,
  );
  return { refused: requests[at], later: at === -1 ? [] : requests.slice(at + 1) };
}

const restarted = (stage: Stage) =>
  around(stage, 404).later.some(({ message }) => message.method === "initialize");

export const sessionEnded: Scenario = {
  name: "session-ended",
  summary: "Ends the first session, so that the client's first request in it gets 404.",
  check: CLIENT.sessionEnd,
  httpOnly: true,
  layers() {
    let ended = false;
    return [
      {
        http(request, next) {
          const session = !ended && isWork(request) && sessionOf(request);
          if (session) session.end();
          ended ||= Boolean(session);
          return next(request);
        },
      },
    ];
  },
  needless: (others) => idle(others, "legacy"),
  done: restarted,
  read(stage) {
    const evidence = stage.evidence();
    if (restarted(stage))
      return yes("After the 404, the client started a new session.", { evidence });
    if (!around(stage, 404).refused) return pending("The client made no request in a session.");
    return stage.ending === "left"
      ? no("After the 404, the client exited and started no new session.", { evidence })
      : pending("After the 404, the client had not started a new session.", { evidence });
  },
};

const WAIT_MS = 1000;
/** Timers may fire a little early. */
const SLACK_MS = 50;

function retryIn(stage: Stage): number | undefined {
  const { refused, later } = around(stage, 429);
  const essence = (event?: (typeof later)[number]) => {
    const { method, params } = event?.message ?? {};
    return JSON.stringify([method, params?.name, params?.cursor]);
  };
  const retry = later.find((event) => essence(event) === essence(refused));
  return refused && retry && retry.at - refused.at;
}

export const throttled: Scenario = {
  name: "throttled",
  summary: "Answers the first request after the greeting with 429 and Retry-After: 1.",
  check: CLIENT.throttling,
  httpOnly: true,
  layers() {
    let count = 0;
    const tooMany = setHeader(emptyAnswer(429), "Retry-After", String(WAIT_MS / 1000));
    return [{ http: (request, next) => (isWork(request) && !count++ ? tooMany : next(request)) }];
  },
  needless: (others) => idle(others),
  done: (stage) => retryIn(stage) !== undefined,
  read(stage) {
    const waitedMs = retryIn(stage);
    const evidence = stage.evidence();
    if (!around(stage, 429).refused) return pending("The client made no request to throttle.");
    if (waitedMs === undefined) {
      return stage.ending === "left" || stage.ending === "stalled"
        ? no("The client gave up a request that got 429, and did not send it again.", { evidence })
        : pending("The client had not sent the throttled request again.");
    }
    const details = { evidence, measures: { waitedMs: Math.round(waitedMs) } };
    const message = `Told to wait ${seconds(WAIT_MS)}, the client tried again after ${seconds(waitedMs)}.`;
    return waitedMs >= WAIT_MS - SLACK_MS ? yes(message, details) : no(message, details);
  },
};

const INVALID = "probe_invalid";
const VALID = ["probe_before", "probe_after"] as const;

const called = (stage: Stage, name: string) =>
  stage
    .requests()
    .some(
      ({ message, revision }) =>
        message.method === "tools/call" &&
        message.params?.name === name &&
        revision !== undefined &&
        eraOf(revision) === "modern",
    );

export const invalidTool: Scenario = {
  name: "invalid-tool",
  summary: "Lists a tool with an invalid x-mcp-header between two valid ones.",
  check: CLIENT.invalidTool,
  httpOnly: true,
  layers: () => [
    {
      setup(definition) {
        const about = 'Does nothing. Ask for it with "call every probe tool once".';
        const region = { type: "string", "x-mcp-header": "Not A Token" };
        definition.pageSize = Infinity;
        definition.tools = [
          probeTool(VALID[0], about),
          probeTool(INVALID, about, undefined, { region }),
          probeTool(VALID[1], about),
        ];
      },
    },
  ],
  needless: (others) => idle(others, "modern"),
  done: (stage) => called(stage, INVALID) || (called(stage, VALID[1]) && stage.silentMs > 500),
  read(stage) {
    const evidence = stage.evidence(/^tools\//);
    if (!stage.steps.has("modern tools/list")) return pending("No modern client listed the tools.");
    if (called(stage, INVALID)) {
      return no("The client called a tool whose x-mcp-header is not a valid name.", { evidence });
    }
    const { stdout } = stage.output;
    const printed = VALID.every((name) => stdout.includes(name)) && !stdout.includes(INVALID);
    if (printed || VALID.every((name) => called(stage, name))) {
      const used = printed ? "printed" : "called";
      return yes(`The client ${used} the two valid tools, and not the invalid one.`, { evidence });
    }
    return unsure("The client neither called nor printed just the valid tools.");
  },
};
