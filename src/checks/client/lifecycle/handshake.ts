import type { MessageEvent, SessionState } from "../../../capture/events.ts";
import { answersTo, callsOf, sentFrom } from "../../../engine/interests.ts";
import type { Rule } from "../../../engine/rule.ts";
import { at, brief, isObject } from "../../../wire/json.ts";
import { idKey } from "../../../wire/jsonrpc.ts";
import { cancellationClauses } from "../../cancellation/clauses.ts";
import { lifecycleClauses } from "../../lifecycle/clauses.ts";
import { clientRequest } from "../requests.ts";

export const initializeFirst: Rule = {
  id: "client/initialize-first",
  title: "A session opens with initialize",
  headline: "A session does not open with initialize",
  party: "client",
  clause: lifecycleClauses.initializeFirst,
  fix: "Send initialize before anything else, or put the 2026-07-28 fields in each request's _meta.",
  watch(tally) {
    const opened = new WeakSet<SessionState>();
    return {
      only: sentFrom("client"),
      message(event) {
        const { session, message, from } = event;
        if (from !== "client" || !("method" in message) || opened.has(session)) return;
        // Only our own server knows that there was no handshake before the capture began.
        if (!session.sawStart && tally.capture.source !== "probe") return;
        if (session.transport === "sse" && session.opening.length === 0) return;
        if (message.method !== "initialize" && session.sessionId !== undefined) return;
        opened.add(session);
        tally.saw(
          event,
          message.method !== "initialize" && {
            message: `The client opened with ${brief(message.method)}, with no initialize before it.`,
            marks: [JSON.stringify(message.method)],
            atMost:
              message.method === "ping" || tally.capture.source === "text" ? "warn" : undefined,
          },
        );
      },
    };
  },
};

const INITIALIZE_PARAMS = {
  protocolVersion: (value: unknown) => typeof value === "string",
  capabilities: isObject,
  clientInfo: isObject,
};

export const initializeParams: Rule = {
  id: "client/initialize-params",
  title: "initialize says who the client is",
  headline: "initialize does not say who the client is",
  party: "client",
  clause: lifecycleClauses.initializeParams,
  covers: [lifecycleClauses.versionRequested],
  explainedBy: ["client/message-shape"],
  fix: "Put protocolVersion, capabilities and clientInfo in the params of initialize.",
  watch: (tally) => ({
    only: callsOf("initialize"),
    message(event) {
      const request = clientRequest(event);
      if (request?.method !== "initialize") return;
      const [lacking] =
        Object.entries(INITIALIZE_PARAMS).find(([name, fits]) => !fits(at(request.params, name))) ??
        [];
      tally.saw(
        event,
        lacking !== undefined && {
          message: `initialize has no usable ${lacking}.`,
          path: `.params.${lacking}`,
        },
      );
    },
  }),
};

export const initializeAlone: Rule = {
  id: "client/initialize-alone",
  title: "initialize is never part of a batch",
  headline: "initialize is part of a batch",
  party: "client",
  clause: lifecycleClauses.initializeNotBatched,
  fix: "Send initialize as a single message, and batch only after the handshake.",
  watch: (tally) => ({
    only: callsOf("initialize"),
    message(event) {
      if (clientRequest(event)?.method !== "initialize") return;
      tally.saw(event, event.batch && { message: "The client sent initialize inside a batch." });
    },
  }),
};

export const waitsForInitialize: Rule = {
  id: "client/waits-for-initialize",
  title: "Requests wait for the initialize result",
  headline: "A request is sent before the initialize result",
  party: "client",
  clause: lifecycleClauses.clientWaits,
  explainedBy: [initializeAlone.id],
  fix: "Hold every request but ping until the server has answered initialize.",
  watch(tally) {
    const waiting = new WeakSet<SessionState>();
    // A HAR file does not say exactly when a body arrived.
    if (tally.capture.blind.includes("timing")) return {};
    return {
      inAnyRevision: {
        only: answersTo("initialize"),
        message(event) {
          if (waiting.delete(event.session)) tally.saw(event);
        },
        end({ session, exchange }) {
          if (session.transport === "http" && exchange === session.opening[0])
            waiting.delete(session);
        },
      },
      only: sentFrom("client", "request"),
      message(event) {
        const method = clientRequest(event)?.method;
        if (method === "initialize") waiting.add(event.session);
        else if (method !== undefined && method !== "ping" && waiting.delete(event.session)) {
          tally.saw(event, {
            message: `The client sent ${brief(method)} before initialize was answered.`,
          });
        }
      },
    };
  },
};

const MAX_WATCHED = 1000;

export const initializedSent: Rule = {
  id: "client/initialized-sent",
  title: "The handshake ends with initialized",
  headline: "The handshake does not end with initialized",
  party: "client",
  clause: lifecycleClauses.initializedSent,
  fix: "Send notifications/initialized once initialize is answered, before any other request.",
  watch(tally) {
    /** The first request of each session that came too soon, until we know what follows it. */
    const early = new Map<SessionState, { event: MessageEvent; answered: boolean }>();
    const settled = new WeakSet<SessionState>();
    let everSent = false;

    const settle = (session: SessionState, sentLate: boolean) => {
      const event = early.get(session)?.event;
      early.delete(session);
      settled.add(session);
      if (!event) return;
      if (session.ambiguous && everSent) {
        return tally.unsure(event, "Without session ids, several clients' handshakes look alike.");
      }
      const method = brief(clientRequest(event)?.method);
      tally.saw(event, {
        message: sentLate
          ? `The client sent ${method} first, and notifications/initialized only afterwards.`
          : `The client went on to ${method} without sending notifications/initialized.`,
        // Two POSTs may overtake each other, and people paste only part of a session.
        atMost: sentLate || tally.capture.source === "text" ? "warn" : undefined,
      });
    };

    return {
      request({ session, exchange: { request } }) {
        if (request.method !== "POST" || request.body !== undefined) return;
        // The capture lacks this body, which may have been the notification.
        early.delete(session);
        settled.add(session);
      },
      message(event) {
        const { session, message, from } = event;
        if (settled.has(session)) return;
        const first = early.get(session);
        if (from === "server") {
          if (first && event.answers === first.event.message) first.answered = true;
        } else if (
          message.kind === "notification" &&
          message.method === "notifications/initialized"
        ) {
          everSent = true;
          if (!first) tally.saw(event);
          settle(session, true);
        } else if (message.kind === "request" && session.negotiatedAt !== undefined) {
          if (session.initialized || ["ping", "initialize"].includes(message.method)) return;
          if (first?.answered) settle(session, false);
          else if (!first && early.size < MAX_WATCHED)
            early.set(session, { event, answered: false });
        }
      },
      finish: () => [...early.keys()].forEach((session) => settle(session, false)),
    };
  },
};

export const initializeNotCancelled: Rule = {
  id: "client/initialize-not-cancelled",
  title: "initialize is never cancelled",
  headline: "initialize is cancelled",
  party: "client",
  clause: cancellationClauses.notInitialize,
  fix: "To give up on a handshake, close the connection and send no cancellation.",
  watch(tally) {
    const handshakes = new WeakMap<SessionState, string>();
    return {
      only: sentFrom("client"),
      message(event) {
        const { session, message, from } = event;
        if (from !== "client" || !("method" in message)) return;
        if (message.kind === "request") {
          if (message.method === "initialize") handshakes.set(session, idKey(message.id));
          else if (handshakes.get(session) === idKey(message.id)) handshakes.delete(session);
        } else if (message.method === "notifications/cancelled" && handshakes.has(session)) {
          const named = idKey(at(message.params, "requestId")) === handshakes.get(session);
          if (named && session.ambiguous) return;
          tally.saw(
            event,
            named && {
              message: "The client cancelled its initialize request.",
              path: ".params.requestId",
            },
          );
        }
      },
    };
  },
};
