/** The headers and statuses of any answer over HTTP. */
import type { EventOf } from "../../../capture/events.ts";
import { Recent } from "../../../capture/recent.ts";
import { rfcClauses } from "../../../spec/clauses/protocol/rfc.ts";
import { sessionClauses } from "../../../spec/clauses/protocol/sessions.ts";
import { HEADER } from "../../../spec/names.ts";
import {
  type Header,
  header,
  headerValues,
  retryAfterMs,
  sameName,
} from "../../../wire/headers.ts";
import { brief } from "../../../wire/json.ts";
import type { Breach, Rule, Tally, Watcher } from "../../../engine/rule.ts";
import { soundRequest } from "./http-answers.ts";
import { REMEMBERED } from "./reading.ts";

type Answered = EventOf<"response">;
/** Undefined when the answer does not bear on the rule. */
type HeaderTest = (
  answer: { status: number; headers: Header[] },
  event: Answered,
) => Breach | false | undefined;

export const onHeaders =
  (test: HeaderTest) =>
  (tally: Tally): Watcher => ({
    response(event) {
      const { response } = event.exchange;
      if (!response || tally.capture.blind.includes("headers")) return;
      const breach = test(response, event);
      if (breach !== undefined) tally.saw(event, breach);
    },
  });

/** The header's lines as they were written. */
function linesOf(headers: Header[], name: string): string[] {
  return headers.filter(([other]) => sameName(other, name)).map((line) => line.join(": "));
}

function issuedSessionId({ sent, exchange }: Answered): string | undefined {
  const { status = 0, headers = [] } = exchange.response ?? {};
  const issued = status < 300 && soundRequest(sent)?.method === "initialize";
  return issued ? header(headers, HEADER.session) : undefined;
}

export const sessionIdCharacters: Rule = {
  id: "sessions/id-characters",
  title: "A session id is visible ASCII",
  party: "server",
  clause: sessionClauses.idVisibleAscii,
  transports: ["http"],
  fix: "Use a UUID, or encode the id as hexadecimal or Base64.",
  watch: onHeaders(({ headers }, event) => {
    const id = issuedSessionId(event);
    if (id === undefined) return undefined;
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

export const singleHeaders: Rule = {
  id: "http/header-not-repeated",
  title: "Content-Type and the session id are each sent once",
  party: "server",
  clause: rfcClauses.headerNotRepeated,
  transports: ["http", "sse"],
  fix: "Set the header in one place. A framework or a proxy may be adding its own copy.",
  watch: onHeaders(({ headers }) => {
    const name = [HEADER.session, "Content-Type"].find((each) => linesOf(headers, each).length > 1);
    return (
      name !== undefined && {
        message: `An answer has ${name} more than once, which clients read as one value with a comma in it.`,
        marks: linesOf(headers, name),
        assertion: `.headers["${name.toLowerCase()}"] // "" | contains(",") | not`,
      }
    );
  }),
};

export const allowOn405: Rule = {
  id: "http/allow-on-405",
  title: "A 405 names the methods that work",
  party: "server",
  clause: rfcClauses.allowOn405,
  transports: ["http"],
  // MCP asks for the status alone, and no MCP client reads the header.
  atMost: "warn",
  fix: "Send Allow: POST, and any other method that you serve, with each 405.",
  watch: onHeaders(({ status, headers }, { exchange }) =>
    status !== 405
      ? undefined
      : header(headers, "allow") === undefined && {
          message: `The 405 for ${exchange.request.method} has no Allow header.`,
          assertion: ".status != 405 or .headers.allow != null",
        },
  ),
};

function redirectRisk(status: number, from: string, location: string): string {
  if (from.startsWith("https:") && location.startsWith("http:")) return "which drops TLS";
  return status === 307 || status === 308
    ? "which some clients do not follow, or follow without their credentials"
    : "which makes most clients turn a POST into a GET";
}

export const noRedirect: Rule = {
  id: "http/no-redirect",
  title: "The endpoint answers without a redirect",
  party: "server",
  clause: rfcClauses.redirect,
  transports: ["http", "sse"],
  seesRefusals: true,
  fix: "Serve the URL that you publish, with and without its trailing slash. Behind a proxy, trust X-Forwarded-Proto.",
  watch: onHeaders(({ status, headers }, { exchange: { request } }) => {
    const location = header(headers, "location");
    if (status < 300) return false;
    if (status >= 400 || location === undefined) return undefined;
    return {
      message: `A ${request.method} is redirected to ${brief(location)} with ${status}, ${redirectRisk(status, request.url, location)}.`,
      marks: linesOf(headers, "location"),
      assertion: ".status < 300 or .status >= 400",
    };
  }),
};

export const retryAfter: Rule = {
  id: "http/retry-after",
  title: "A 429 says how long to wait",
  party: "server",
  clause: rfcClauses.retryAfter,
  covers: [rfcClauses.retryAfterFormat],
  transports: ["http", "sse"],
  seesRefusals: true,
  fix: "Send Retry-After with a whole number of seconds.",
  watch: onHeaders(({ status, headers }) => {
    if (status !== 429) return undefined;
    const value = header(headers, "retry-after");
    return (
      retryAfterMs(headers, 0) === undefined && {
        message:
          value === undefined
            ? "A 429 has no Retry-After, so clients have to guess when to come back."
            : `A 429 has the Retry-After ${brief(value)}, which is neither whole seconds nor a date.`,
        marks: linesOf(headers, "retry-after"),
        assertion: '.status != 429 or (.headers["retry-after"] // "" | test("^[0-9]+$|GMT$"))',
      }
    );
  }),
};
