/**
 * What a server owes in answer to one kind of request. As a rule it judges such requests wherever a
 * capture holds them; an experiment of the same id sends one.
 */
import type { EventOf, SessionState } from "../capture/events.ts";
import { MODERN_ERRORS } from "../spec/names.ts";
import { LATEST, type Revision } from "../spec/revisions.ts";
import type { Header } from "../wire/headers.ts";
import { at } from "../wire/json.ts";
import { isResponse, type Message, type Request } from "../wire/jsonrpc.ts";
import type { Check } from "./check.ts";
import type { ReceivedAnswer as Reply } from "../client/gist.ts";
import { breachOf, type Expectation } from "./expectations.ts";
import { isAboutHttp, refusalIn } from "../capture/refusals.ts";
import { sentFrom } from "./interests.ts";
import type { MessageFilter, Rule, Tally, RuleHandlers } from "./rule.ts";

export interface AnsweredRequest {
  request: Request;
  /** Undefined on stdio, and where the capture may lack some. */
  headers: Header[] | undefined;
  session: SessionState;
  reply: Reply;
}

/** How to judge a request and its answer in recorded traffic. */
export interface Owed {
  /** Names the request, if the obligation arises from it. */
  arises(asked: AnsweredRequest): string | false | undefined;
  expect(revision: Revision): readonly Expectation[];
  /** It is about versions, so it also judges a modern server's answer to one that we do not know. */
  inAnyVersion?: boolean;
}

export interface ObligationDeclaration extends Check, Owed {}

export type Obligation = ObligationDeclaration & Rule;

export function obligation(declared: Omit<ObligationDeclaration, "party">): Obligation {
  return { ...declared, party: "server", watch: (tally) => watch(declared, tally) };
}

/** Gives an experiment the rule by which `judge` concludes the same from a recorded exchange. */
export function alsoRecorded<One extends Check>(experiment: One, owed: Owed): One & Rule {
  return { ...experiment, watch: (tally) => watch(owed, tally) };
}

/** Over HTTP an answer is judged when it ends, with its status. */
const isOffHttp: MessageFilter = ({ session }) => session.transport !== "http";

function watch(declared: Owed, tally: Tally): RuleHandlers {
  const judge = (event: EventOf<"end" | "message">, asked: Omit<AnsweredRequest, "session">) => {
    const { revision, session } = event;
    if (!revision) return;
    const what = declared.arises({
      request: asked.request,
      headers: asked.headers,
      reply: asked.reply,
      session,
    });
    if (what) tally.saw(event, breachOf(what, declared.expect(revision), asked.reply));
  };

  const handlers = {
    only: sentFrom("server", "result", "error"),
    when: isOffHttp,
    message(event: EventOf<"message">) {
      const { message, answers, session } = event;
      if (event.from !== "server" || !isResponse(message)) return;
      if (session.transport === "http" || !answers) return;
      const bare = { status: undefined, headers: [], body: event.text };
      const reply = { ...bare, request: answers.value, response: message };
      judge(event, { request: answers, headers: undefined, reply });
    },
    end(event: EventOf<"end">) {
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
  if (!declared.inAnyVersion) return handlers;

  // A legacy server owes nothing to a modern request, so we wait for a sign of the era.
  const modern = new WeakSet<SessionState>();
  const isUndated = ({ revision, session, exchange }: EventOf<"end" | "message">) =>
    !revision && modern.has(session) && !refusalIn(exchange);
  return {
    ...handlers,
    inAnyRevision: {
      only: handlers.only,
      message(event) {
        if (event.session.era === "modern" && isModern(event.message)) modern.add(event.session);
        if (isUndated(event)) handlers.message({ ...event, revision: LATEST.modern });
      },
      end(event) {
        if (isUndated(event)) handlers.end({ ...event, revision: LATEST.modern });
      },
    },
  };
}

function isModern(message: Message): boolean {
  return message.kind === "error"
    ? MODERN_ERRORS.includes(message.code ?? 0)
    : at(message.value, "result", "resultType") !== undefined;
}
