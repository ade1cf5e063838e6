import type { Rule } from "../../engine/rule.ts";
import { HEADER } from "../../spec/names.ts";
import { header, retryAfterMs } from "../../wire/headers.ts";
import { brief } from "../../wire/json.ts";
import { linesOf, onHeaders } from "../common/http-answers.ts";
import { rfcClauses } from "./rfc-clauses.ts";

export const singleHeaders: Rule = {
  id: "http/header-not-repeated",
  title: "Content-Type and the session id are each sent once",
  headline: "A header with one value is sent twice",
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
  headline: "A 405 does not name the methods that work",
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
  headline: "The endpoint answers with a redirect",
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
  headline: "A 429 does not say how long to wait",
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
