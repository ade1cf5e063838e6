/** Fingerprints in the history of one session: which of its requests worked, and in what order. */
import type { SessionState } from "../../../capture/events.ts";
import { ERROR, HEADER } from "../../../spec/names.ts";
import { sameName, type Header } from "../../../wire/headers.ts";
import { brief } from "../../../wire/json.ts";
import type { Finding } from "../../../results/findings.ts";
import { hiddenByCors } from "../cors.ts";
import { wentThrough, type ObservedCall } from "./calls.ts";
import { Examples } from "./examples.ts";
import { add, commonest, counted, span, type Finder } from "./finder.ts";

interface SessionHistory {
  opened: boolean;
  worked: number;
  failed: number;
  failures: Map<string, number>;
  examples?: Examples;
  /** The failures since the last success. */
  run?: { first: ObservedCall; length: number; methods: Set<string>; examples: Examples };
  /** How often a request worked after one that was refused as if its session were unknown. */
  recoveries: number;
}

const MAX_TROUBLED = 500;
const LONG_PAUSE_MS = 5000;
const OPENERS = ["initialize", "server/discover"];
const asIfUnknown = ({ status }: ObservedCall) => status === 400 || status === 404;

function sessionHeader(headers: readonly Header[] = []): Header | undefined {
  return headers.find(([name]) => sameName(name, HEADER.session));
}

/** What the first failing request shows about the state that the server looks for. */
function suspect({ exchange, session }: ObservedCall, caseShown: boolean): string {
  const [handshake] = session.opening;
  const given =
    handshake?.transport === "http" ? sessionHeader(handshake.response?.headers) : undefined;
  const sent = exchange.transport === "http" ? sessionHeader(exchange.request.headers) : undefined;
  if (given && !sent) {
    return hiddenByCors(session)
      ? "the page cannot read the session id, since Access-Control-Expose-Headers does not name it"
      : "the session id, which the failing requests do not carry";
  }
  if (session.era === "legacy" && !session.initialized)
    return "the missing notifications/initialized";
  if (given && sent && caseShown && given[0] !== sent[0]) {
    return `the server writes ${given[0]} and the client ${sent[0]}, so try the server's spelling`;
  }
  if (given) return "how the session id is looked up, or a proxy that drops it";
  return session.era === "modern"
    ? "the headers and _meta of each request"
    : "the version, ids and _meta of each request";
}

function fingerprintOf(
  history: SessionHistory,
  caseShown: boolean,
): Omit<Finding, "kind"> | undefined {
  const { opened, worked, failed, run, recoveries } = history;
  const how = commonest(history.failures);
  if (recoveries >= 2) {
    return {
      id: "session-comes-and-goes",
      message: `In one session, ${failed} of ${counted(failed + worked, "request")} got ${how}, with successes in between.`,
      pointsAt: "several instances behind a load balancer, of which only one holds the session",
      rulesOut: "an expired session, which would stay refused",
      ...history.examples?.summary(),
    };
  }
  // One method's own errors are that method's matter.
  if (!run || !((run.first.status ?? 0) >= 400 || run.methods.size > 1)) return undefined;
  if (opened && worked === 0) {
    return {
      id: "handshake-then-nothing",
      message: `The handshake worked, and then ${failed === 1 ? "the only request" : `all ${failed} requests`} failed (${how}).`,
      pointsAt: `per-request state: ${suspect(run.first, caseShown)}`,
      rulesOut:
        "the network, the URL and the transport, which carried the handshake, and the tools, which were never reached",
      ...run.examples.summary(),
    };
  }
  if (worked === 0 || !(run.length > 1 || run.first.status === 404 || run.first.status === 401))
    return undefined;
  const { idleMs, status, failure } = run.first;
  const paused = idleMs >= LONG_PAUSE_MS;
  const byStatus = { 401: "credentials that expired", 429: "a rate limit" }[status ?? 0];
  const byState = paused
    ? "a session that expired while idle"
    : "a server that restarted or lost the session";
  return {
    id: "works-then-stops",
    message: `${counted(worked, "request")} worked, and then${paused ? `, after ${span(idleMs)} of quiet,` : ""} every later one failed, starting with ${failure}.`,
    pointsAt: byStatus ?? ((status ?? 0) >= 500 ? "a server or gateway that went down" : byState),
    rulesOut: "the client's headers and the handshake, which worked until then",
    ...run.examples.summary(),
  };
}

export function sessionPatterns(caseShown: boolean): Finder {
  const histories = new WeakMap<SessionState, SessionHistory>();
  const troubled: SessionHistory[] = [];
  return {
    call(call) {
      let history = histories.get(call.session);
      if (!history) {
        history = { opened: false, worked: 0, failed: 0, failures: new Map(), recoveries: 0 };
        histories.set(call.session, history);
      }
      const { method } = call.request;
      if (OPENERS.includes(method)) history.opened ||= wentThrough(call);
      else if (wentThrough(call)) {
        history.worked++;
        if (history.run && asIfUnknown(history.run.first) && call.session.sessionId)
          history.recoveries++;
        history.run = undefined;
      } else if (call.response?.kind !== "error" || call.response.code !== ERROR.methodNotFound) {
        if (history.failed++ === 0 && troubled.length < MAX_TROUBLED) troubled.push(history);
        if (history.failures.size < 20) add(history.failures, call.failure ?? "");
        history.run ??= { first: call, length: 0, methods: new Set(), examples: new Examples() };
        history.run.length++;
        history.run.examples.add(call);
        (history.examples ??= new Examples()).add(call);
        if (history.run.methods.size < 2) history.run.methods.add(method);
      }
    },
    findings() {
      const all = troubled.flatMap((history) => fingerprintOf(history, caseShown) ?? []);
      return all
        .filter(({ id }, index) => all.findIndex((other) => other.id === id) === index)
        .map((first) => {
          const more = all.filter(({ id }) => id === first.id).length - 1;
          const also = more > 0 ? ` The same shows in ${counted(more, "more session")}.` : "";
          return { kind: "fingerprint", ...first, message: first.message + also };
        });
    },
  };
}

/** One method that always fails while others work. Tools have rates of their own. */
export function failingMethods(): Finder {
  const methods = new Map<
    string,
    { worked: boolean; failed: number; failure?: string; examples: Examples }
  >();
  return {
    call(call) {
      const { method } = call.request;
      if (OPENERS.includes(method) || (methods.size >= 200 && !methods.has(method))) return;
      const known = methods.get(method) ?? { worked: false, failed: 0, examples: new Examples() };
      methods.set(method, known);
      if (wentThrough(call)) known.worked = true;
      else known.failed++;
      if (!known.worked) known.examples.add(call);
      known.failure ??= wentThrough(call) ? undefined : call.failure;
    },
    findings() {
      const failing = [...methods].filter(([, { worked }]) => !worked);
      const [only] = failing;
      if (!only || failing.length > 1 || methods.size < 2 || only[1].failed < 2) return [];
      const [method, { failed, failure, examples }] = only;
      return [
        {
          kind: "fingerprint",
          id: "one-method-fails",
          message: `All ${failed} requests for ${brief(method)} failed, starting with ${failure}, while every other method worked.`,
          pointsAt: "that method's handler, or what the client puts in its params",
          rulesOut: "the transport and the session, which the other methods share",
          ...examples.summary(),
        },
      ];
    },
  };
}
