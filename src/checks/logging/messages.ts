/** Log messages: declared, wanted, and free of the client's credentials. */
import type { MessageEvent, SessionState } from "../../capture/events.ts";
import { callsOf } from "../../engine/interests.ts";
import type { Rule } from "../../engine/rule.ts";
import { META } from "../../spec/names.ts";
import { LOG_LEVELS } from "../../spec/shapes/common.ts";
import { at, brief, type Json } from "../../wire/json.ts";
import { idKey, type Request } from "../../wire/jsonrpc.ts";
import { eachUse } from "../common/capability-uses.ts";
import { metaAt } from "../common/events.ts";
import { announced, authorizationIn } from "../common/features.ts";
import { pointAt } from "../common/json-evidence.ts";
import { metaClauses } from "../meta/clauses.ts";
import { loggingClauses } from "./clauses.ts";

const isLog = (event: MessageEvent) => announced(event) === "notifications/message";
const rank = (level: Json | undefined) => LOG_LEVELS.indexOf(level as string);

function levelAskedIn(request: Request): Json | undefined {
  return request.method === "subscriptions/listen"
    ? undefined
    : at(request.params, "_meta", META.logLevel);
}

/**
 * Returns a function that follows a modern session and gives the levels of the requests to which a
 * message may belong. On stdio that is every request still open.
 */
function followLevels(): (event: MessageEvent) => Json[] | undefined {
  const sessions = new WeakMap<SessionState, Map<string, Json>>();
  return (event) => {
    const { session, message, answers, during } = event;
    if (session.transport !== "stdio") {
      return during && isLog(event) ? [levelAskedIn(during) ?? []].flat() : undefined;
    }
    const level = message.kind === "request" ? levelAskedIn(message) : undefined;
    if (message.kind === "request" && level !== undefined) {
      const open = sessions.get(session) ?? new Map<string, Json>();
      sessions.set(session, open.set(idKey(message.id), level));
    }
    if (answers) sessions.get(session)?.delete(idKey(answers.id));
    if (isLog(event) && metaAt(event, META.subscriptionId) !== undefined) return [];
    return isLog(event) ? [...(sessions.get(session)?.values() ?? [])] : undefined;
  };
}

export const loggingDeclared: Rule = {
  id: "logging/declared",
  title: "A server that logs declares logging",
  headline: "The server logs without declaring logging",
  party: "server",
  clause: loggingClauses.declared,
  fix: 'Add "logging": {} to the capabilities, or write the log to stderr.',
  watch(tally) {
    // Some servers report a line that they cannot read in a log message, and have no other use for one.
    const provoked = new WeakSet<SessionState>();
    const uses = eachUse((event) => {
      if (!isLog(event)) return undefined;
      const atMost = provoked.has(event.session) ? "warn" : undefined;
      const message = "The server sent a log message, but its capabilities lack logging.";
      return {
        needs: ["logging"],
        breach: () => ({ ...pointAt(event, ["method"]), message, atMost }),
      };
    });
    return {
      ...uses(tally),
      line({ from, line, session }) {
        if (from === "client" && line.kind !== "message") provoked.add(session);
      },
    };
  },
};

export const requestScoped: Rule = {
  id: "logging/request-scoped",
  places: ["tools/call", "after an earlier request"],
  title: "Logs go only to requests that ask",
  headline: "Logs go to a request that did not ask for them",
  party: "server",
  clause: loggingClauses.requestScoped,
  covers: [metaClauses.logLevelGates],
  fix: `Send notifications/message only while answering a request whose _meta has ${META.logLevel}, and never on a listen stream.`,
  watch(tally) {
    const levelsFor = followLevels();
    const asked = new WeakSet<SessionState>();
    const started = new WeakSet<SessionState>();
    return {
      message(event) {
        const { session, message } = event;
        if (message.kind === "request" && levelAskedIn(message) !== undefined) asked.add(session);
        const levels = levelsFor(event);
        const piped = session.transport === "stdio";
        if (event.answers || metaAt(event, META.subscriptionId) !== undefined) started.add(session);
        // Until it has answered, a process may be a legacy server that logs as it starts.
        if (!levels || (piped && !started.has(session))) return;
        tally.saw(
          event,
          levels.length === 0 && {
            ...pointAt(event, ["method"]),
            message: "The server sent a log message that belongs to no request with a log level.",
            // On stdio it may be a straggler from a request that did ask.
            atMost: piped && asked.has(session) ? "warn" : undefined,
          },
        );
      },
    };
  },
};

/** A message on another stream may have been on its way when the level changed. */
const IN_FLIGHT_MS = 1000;

export const levelRespected: Rule = {
  id: "logging/level-respected",
  title: "Logs keep to the level that was set",
  headline: "A log is below the level that was set",
  party: "server",
  clause: loggingClauses.levelRespected,
  fix: "Drop messages that are less severe than the level that the client chose.",
  watch(tally) {
    const levelsFor = followLevels();
    const settings = new WeakMap<SessionState, MessageEvent>();

    const legacyLevels = (event: MessageEvent): Json[] | undefined => {
      const { session, message, answers } = event;
      if (message.kind === "request" && message.method === "logging/setLevel")
        settings.delete(session);
      if (message.kind === "result" && answers?.method === "logging/setLevel")
        settings.set(session, event);
      const setting = isLog(event) && !session.ambiguous ? settings.get(session) : undefined;
      if (!setting) return undefined;
      const settled =
        session.transport !== "http" ||
        event.channel > setting.channel ||
        event.at > setting.at + IN_FLIGHT_MS;
      return settled ? [at(setting.answers?.params, "level") ?? null] : undefined;
    };

    return {
      message(event) {
        const levels = event.session.era === "modern" ? levelsFor(event) : legacyLevels(event);
        if (!levels?.length) return;
        const least = Math.min(...new Set(levels.map(rank)));
        const level = at(event.message.value, "params", "level");
        if (least < 0 || rank(level) < 0) return;
        const setting = settings.get(event.session);
        tally.saw(
          event,
          rank(level) < least && {
            ...pointAt(event, ["params", "level"]),
            message: `The client asked for ${brief(LOG_LEVELS[least])} and above, and got a message at ${brief(level)}.`,
            after: setting && [setting],
          },
        );
      },
    };
  },
};

/** Shorter ones, such as "test", turn up in text by chance. A redacted one has ten characters. */
const SHORTEST_TOKEN = 10;

export const noCredentials: Rule = {
  id: "logging/no-credentials",
  title: "Logs do not repeat the client's token",
  headline: "A log repeats the client's token",
  party: "server",
  clause: loggingClauses.noCredentials,
  transports: ["http", "sse"],
  fix: "Remove the Authorization header from whatever is logged.",
  watch: (tally) => ({
    only: callsOf("notifications/message"),
    message(event) {
      if (!isLog(event)) return;
      const token = authorizationIn(event.exchange)?.split(" ").at(-1) ?? "";
      if (token.length < SHORTEST_TOKEN) return;
      const parts = JSON.stringify(at(event.message.value, "params") ?? null).split(token);
      const place = parts.findIndex((rest, index) => index > 0 && !/^\w/.test(rest));
      if (place < 0) return tally.saw(event);
      // A fixture holds no token, so it looks for anything like one in the same place.
      const before = JSON.stringify(parts[place - 1]?.slice(-24));
      const flaw = `tojson | split(${before})[1:] | any(test("^[A-Za-z0-9._~+/=-]{${SHORTEST_TOKEN}}"))`;
      tally.saw(event, {
        ...pointAt(event, ["params"], flaw),
        message: "A log message holds the token of the Authorization header.",
        marks: [token],
      });
    },
  }),
};
