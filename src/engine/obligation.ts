/**
 * What a server owes in answer to one kind of request. As a rule it judges such requests wherever a
 * capture holds them; an experiment of the same id sends one.
 */
import type { EventOf, Session } from "../capture/events.ts";
import { MODERN_ERRORS } from "../spec/names.ts";
import { eraOf, type Revision } from "../spec/revisions.ts";
import type { Header } from "../wire/headers.ts";
import { at } from "../wire/json.ts";
import { isResponse, type Request, type Response } from "../wire/jsonrpc.ts";
import type { Check } from "./check.ts";
import type { ReceivedAnswer as Reply } from "../client/gist.ts";
import { breachOf, type Expectation } from "./expectations.ts";
import { isAboutHttp } from "../capture/refusals.ts";
import type { Rule, Tally, RuleHandlers } from "./rule.ts";

export interface AnsweredRequest {
  request: Request;
  /** Undefined on stdio, and where the capture may lack some. */
  headers: Header[] | undefined;
  session: Session;
  reply: Reply;
}

export interface ObligationDeclaration extends Check {
  /** Names the request, if the obligation arises from it. */
  arises(asked: AnsweredRequest): string | false | undefined;
  expect(revision: Revision): readonly Expectation[];
}

export type Obligation = ObligationDeclaration & Rule;

export function obligation(declared: Omit<ObligationDeclaration, "party">): Obligation {
  return { ...declared, party: "server", watch: (tally) => watch(declared, tally) };
}

function watch(declared: Omit<ObligationDeclaration, "party">, tally: Tally): RuleHandlers {
  /** A legacy server owes nothing to a modern request, so we wait for a sign of the era. */
  const modern = new WeakSet<Session>();

  const judge = (event: EventOf<"end" | "message">, asked: Omit<AnsweredRequest, "session">) => {
    const { revision, session } = event;
    if (!revision || (eraOf(revision) === "modern" && !modern.has(session))) return;
    const what = declared.arises({
      request: asked.request,
      headers: asked.headers,
      reply: asked.reply,
      session,
    });
    if (what) tally.saw(event, breachOf(what, declared.expect(revision), asked.reply));
  };

  return {
    message(event) {
      const { message, answers, session } = event;
      if (event.from !== "server" || !isResponse(message)) return;
      if (isModern(message)) modern.add(session);
      if (session.transport === "http" || !answers) return;
      const bare = { status: undefined, headers: [], body: event.text };
      const reply = { ...bare, request: answers.value, response: message };
      judge(event, { request: answers, headers: undefined, reply });
    },
    end(event) {
      const { exchange, sent, session, response } = event;
      if (session.transport !== "http" || sent?.kind !== "messages" || sent.batch) return;
      const [request] = sent.messages;
      const known = response !== undefined || exchange.ending === "complete";
      if (request?.kind !== "request" || !exchange.response || !known) return;
      const { status, headers, body = "" } = exchange.response;
      if (isAboutHttp(status)) return;
      judge(event, {
        request,
        headers: tally.capture.blind.includes("headers") ? undefined : exchange.request.headers,
        reply: { request: request.value, status, headers, body, response },
      });
    },
  };
}

function isModern(response: Response): boolean {
  return response.kind === "result"
    ? at(response.result, "resultType") !== undefined
    : MODERN_ERRORS.includes(response.code ?? 0);
}
