/**
 * A server that stays up and stops answering. Other experiments can only call that inconclusive, so
 * this one comes after them, and sends their last steps again to find the cause.
 */
import type { Exchange } from "../../capture/exchange.ts";
import type { Answer } from "../../client/answer.ts";
import { dropHeader, setHeader, textOf, type Draft } from "../../client/draft.ts";
import type { Session } from "../../client/session.ts";
import { aResult } from "../../engine/expectations.ts";
import type { Experiment, ExperimentContext } from "../../engine/experiment.ts";
import { broken, held, inconclusive, working, type Outcome } from "../../engine/outcome.ts";
import { usualControl } from "../../engine/trial.ts";
import { HEADER } from "../../spec/names.ts";
import { header } from "../../wire/headers.ts";
import { brief, stringAt } from "../../wire/json.ts";
import { jsonrpcClauses } from "./clauses.ts";

const PATIENCE_MS = 1500;
/** Clear of the ids that a session gives out itself. */
const ID_OFFSET = 3e6;
/** Sending these again would call a tool, start something or leave something open. */
const NOT_AGAIN = /^(initialize|tools\/call|subscriptions\/listen|tasks\/.*|resources\/subscribe)$/;

interface Suspect {
  what: string;
  send(session: Session, waitMs: number): Promise<Answer>;
}

const UNKNOWN_NOTIFICATION: Suspect = {
  what: "an unknown notification",
  send: (session) => session.notify("notifications/mcp-witness/no-such-method"),
};

const SECOND_SESSION: Suspect = {
  what: "another client's initialize",
  async send(session) {
    const params = session.handshake(session.revision);
    const answer = await session.request("initialize", params, {
      edit: dropHeader(HEADER.session),
    });
    const id = header(answer.headers, HEADER.session);
    if (id !== undefined && id !== session.id) {
      const draft = session.draft("DELETE", undefined, { edit: setHeader(HEADER.session, id) });
      await session.await(session.dispatch(draft));
    }
    return answer;
  },
};

const methodOf = ({ message }: Draft) => stringAt(message, "method");

function sentAgain(earlier: Session, draft: Draft): Suspect {
  const method = methodOf(draft);
  return {
    what: method === undefined ? `the input ${brief(String(textOf(draft)))}` : brief(method),
    async send(session, waitMs) {
      const again = { ...draft, pauseMs: undefined, message: structuredClone(draft.message) };
      if (typeof again.message?.id === "number" && again.message.id > 0) {
        again.message.id = (again.message.id % ID_OFFSET) + ID_OFFSET;
      }
      if (session.id !== undefined && header(draft.headers, HEADER.session) === earlier.id) {
        setHeader(HEADER.session, session.id)(again);
      }
      const answer = await session.await(session.dispatch(again), waitMs);
      answer.close();
      return answer;
    },
  };
}

function suspectsIn({ silenced, transport }: ExperimentContext): Suspect[] {
  const steps = silenced.slice(0, 2).flatMap((session) =>
    session.sent
      .aroundLastServed()
      .filter((draft) => draft.verb === "POST" && !NOT_AGAIN.test(methodOf(draft) ?? ""))
      .map((draft) => sentAgain(session, draft)),
  );
  const hasSessions = transport === "http" && silenced.some(({ id }) => id !== undefined);
  return hasSessions ? [...steps, SECOND_SESSION] : steps;
}

interface Trial {
  /** The answer to the suspect, and to the plain request after it. */
  answer: Answer;
  after: Answer;
  /** That request and a later one got no answer, and the runner has opened a new session. */
  silent: boolean;
}

async function tryOnce(context: ExperimentContext, suspect: Suspect): Promise<Trial> {
  const { session, byHand } = context;
  const timeoutMs = Math.min(session.around.timeoutMs, Math.max(PATIENCE_MS, 20 * byHand.tookMs));
  const answer = await suspect.send(session, timeoutMs);
  const after = await session.request(session.usual, {}, { timeoutMs });
  after.before.push(answer.exchange);
  if (after.failure?.kind !== "timeout") return { answer, after, silent: false };
  await context.ensureSession();
  return { answer, after, silent: context.silenced.includes(session) && !after.response };
}

/** A server that works on one request at a time may still be busy with this one. */
const mayBeBusy = ({ request, failure }: Answer) =>
  failure?.kind === "timeout" &&
  request?.id !== undefined &&
  !stringAt(request, "method")?.includes("mcp-witness");

async function blame(
  context: ExperimentContext,
  suspect: Suspect,
  first: Trial,
): Promise<Outcome | undefined> {
  if (!first.silent || mayBeBusy(first.answer)) return undefined;
  const control = await working(usualControl(context));
  const { after, silent } = await tryOnce(context, suspect);
  if (!silent) return undefined;
  await working(usualControl(context));
  const fresh = context.transport === "stdio" ? "process" : "session";
  const message = `After ${suspect.what}, the server stayed up and answered no more requests. That happened twice, and a new ${fresh} worked each time.`;
  // The missing answer is the evidence, so the steps stand in for it.
  const trial: Exchange[] = after.steps;
  return broken(message, { trial, control, assertion: aResult.jq, final: true });
}

export const keepsAnswering: Experiment = {
  id: "jsonrpc/keeps-answering",
  title: "A server that stays up keeps answering",
  headline: "The server stays up and stops answering",
  party: "server",
  clause: jsonrpcClauses.requestsAnswered,
  places: ["after an earlier request", "after malformed input", "an unknown notification"],
  fix: "Catch errors for each message, inside the loop that reads them, so that one message cannot end the loop.",
  last: true,
  concludes: true,
  // It repeats a silence by itself.
  single: true,
  async run(context) {
    const first = await tryOnce(context, UNKNOWN_NOTIFICATION);
    if (first.after.failure?.kind === "exited") {
      const message = `After an unknown notification, the server was gone: ${first.after.failure.detail}.`;
      const details = { answer: first.after, assertion: aResult.jq, final: true };
      // A server may shut down.
      return broken(message, {
        ...details,
        headline: "A notification ends the server",
        atMost: "warn",
      });
    }
    const own = await blame(context, UNKNOWN_NOTIFICATION, first);
    if (own) return own;
    for (const suspect of suspectsIn(context)) {
      const found = await blame(context, suspect, await tryOnce(context, suspect));
      if (found) return found;
    }
    if (context.silenced.length > 0) {
      return inconclusive("The server stopped answering, and we could not make it do so again.");
    }
    await working(first.after);
    return held(
      "The server still answered after all the other checks and an unknown notification.",
    );
  },
};
