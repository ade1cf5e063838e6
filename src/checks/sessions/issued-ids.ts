import { Recent } from "../../capture/recent.ts";
import type { Rule } from "../../engine/rule.ts";
import { holdsPlaceholder, isRedacted } from "../../placeholders.ts";
import { HEADER } from "../../spec/names.ts";
import { header, headerValues, sameName } from "../../wire/headers.ts";
import { brief } from "../../wire/json.ts";
import { REMEMBERED } from "../common/events.ts";
import { linesOf, onHeaders, type ResponseEvent } from "../common/http-answers.ts";
import { soundRequest } from "../http/answer-type.ts";
import { sessionClauses } from "./clauses.ts";

function issuedSessionId({ sent, exchange }: ResponseEvent): string | undefined {
  const { status = 0, headers = [] } = exchange.response ?? {};
  const issued = status < 300 && soundRequest(sent)?.method === "initialize";
  return issued ? header(headers, HEADER.session) : undefined;
}

export const sessionIdCharacters: Rule = {
  id: "sessions/id-characters",
  title: "A session id is visible ASCII",
  headline: "A session id holds more than visible ASCII",
  party: "server",
  clause: sessionClauses.idVisibleAscii,
  transports: ["http"],
  fix: "Use a UUID, or encode the id as hexadecimal or Base64.",
  watch: onHeaders(({ headers }, event) => {
    const id = issuedSessionId(event);
    if (id === undefined || isRedacted(id)) return undefined;
    const [stray] = /[^\x21-\x7e]/.exec(id) ?? [];
    return (
      stray !== undefined && {
        message: `The session id holds the character ${brief(stray)}.`,
        marks: linesOf(headers, HEADER.session),
        assertion: '.headers["mcp-session-id"] // "" | test("^[!-~]*$")',
      }
    );
  }),
};

/** Even at six bits a character, a shorter id has under 72 bits. */
const SHORTEST_RANDOM_ID = 12;

function guessability(id: string, seenBefore: boolean): string | undefined {
  if (seenBefore) return "The server gave two sessions the same id.";
  if (id.length < SHORTEST_RANDOM_ID) return `The session id has only ${id.length} characters.`;
  if (/^[a-z_-]*\d{1,16}$/i.test(id) && /^(sess(ion)?|mcp|id)?[_-]?\d/i.test(id)) {
    return "The session id is a counter or a time.";
  }
  return undefined;
}

export const sessionIdUnguessable: Rule = {
  id: "sessions/id-unguessable",
  title: "A session id is not plainly guessable",
  headline: "Session ids are easy to guess",
  party: "server",
  clause: sessionClauses.idUnguessable,
  transports: ["http"],
  fix: "Draw each id from a cryptographic source, as crypto.randomUUID() does.",
  watch(tally) {
    const issued = new Recent<string, true>(REMEMBERED);
    return onHeaders(({ headers }, event) => {
      const id = issuedSessionId(event);
      // A server may echo the id that a client brought to `initialize`.
      if (!id || header(event.exchange.request.headers, HEADER.session) === id) return undefined;
      if (holdsPlaceholder(id)) return undefined;
      const message = guessability(id, issued.get(id) === true);
      issued.set(id, true);
      const assertion =
        id.length < SHORTEST_RANDOM_ID
          ? `.headers["mcp-session-id"] | length >= ${SHORTEST_RANDOM_ID}`
          : undefined;
      return (
        message !== undefined && { message, marks: linesOf(headers, HEADER.session), assertion }
      );
    })(tally);
  },
};

export const sessionIdExposed: Rule = {
  id: "sessions/id-exposed-to-pages",
  title: "A server that allows web pages lets them read the session id",
  headline: "Web pages are allowed but cannot read the session id",
  party: "server",
  clause: sessionClauses.assigned,
  transports: ["http"],
  fix: `Add ${HEADER.session} to Access-Control-Expose-Headers.`,
  watch: onHeaders(({ headers }, event) => {
    const allowed = linesOf(headers, "access-control-allow-origin");
    if (allowed.length === 0 || issuedSessionId(event) === undefined) return undefined;
    const exposed = headerValues(headers, "access-control-expose-headers").join(",").split(",");
    return (
      !exposed.some((name) => name.trim() === "*" || sameName(name.trim(), HEADER.session)) && {
        message:
          "The server allows requests from web pages, but CORS hides the session id from them, so their second request fails.",
        marks: allowed,
        assertion:
          '.headers["access-control-allow-origin"] == null or (.headers["access-control-expose-headers"] // "" | test("mcp-session-id|[*]"; "i"))',
      }
    );
  }),
};
