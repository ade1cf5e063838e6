import type { EventOf } from "../../capture/events.ts";
import type { Breach } from "../../engine/check.ts";
import type { Rule } from "../../engine/rule.ts";
import { LATEST } from "../../spec/revisions.ts";
import { challengeParam, challengesIn } from "../../wire/challenge.ts";
import { header, type Header } from "../../wire/headers.ts";
import { brief } from "../../wire/json.ts";
import { discoveryClauses } from "./clauses.ts";
import { oauthClauses } from "./oauth-clauses.ts";
import { tokenClauses } from "./token-clauses.ts";

const HAS_CHALLENGE = '(.status != 401 or (.headers["www-authenticate"] // "" | length > 0))';

/** Judges each 401. HTTP's rules hold even when a server never lets us see its revision. */
function on401(judge: (headers: Header[]) => Breach | false | undefined): Rule["watch"] {
  return (tally) => ({
    inAnyRevision: {
      response(event) {
        if (event.exchange.response?.status !== 401) return;
        const dated: EventOf<"response"> = { ...event, revision: event.revision ?? LATEST.legacy };
        const breach = judge(event.exchange.response.headers);
        if (breach && tally.capture.blind.includes("headers"))
          tally.unsure(dated, "The file does not show every header.");
        else if (breach !== undefined) tally.saw(dated, breach);
      },
    },
  });
}

/** Some gateways move the header aside, as `x-amzn-Remapped-WWW-Authenticate` or the like. */
function renamed(headers: Header[]): Header | undefined {
  if (header(headers, "www-authenticate") !== undefined) return undefined;
  return headers.find(([name]) => /.-www-authenticate$/i.test(name));
}

export const challenge: Rule = {
  id: "auth/challenge",
  title: "A 401 says how to authenticate",
  headline: "A 401 does not say how to authenticate",
  party: "server",
  clause: discoveryClauses.challengeSent,
  covers: [oauthClauses.challengeOnRefusal],
  seesRefusals: true,
  transports: ["http", "sse"],
  fix: 'Send WWW-Authenticate: Bearer resource_metadata="…" with each 401.',
  watch: on401((headers) => {
    if (renamed(headers)) return undefined;
    const value = header(headers, "www-authenticate");
    return (
      challengesIn(headers).length === 0 && {
        message:
          value === undefined
            ? "A 401 has no WWW-Authenticate header."
            : `The WWW-Authenticate of a 401, ${brief(value)}, names no scheme.`,
        marks: ["401"],
        assertion: HAS_CHALLENGE,
      }
    );
  }),
};

export const challengeUntouched: Rule = {
  id: "auth/challenge-untouched",
  title: "A gateway leaves WWW-Authenticate alone",
  headline: "A gateway renames WWW-Authenticate",
  party: "intermediary",
  clause: discoveryClauses.challengeUntouched,
  seesRefusals: true,
  transports: ["http", "sse"],
  fix: "Have the gateway pass WWW-Authenticate through under its own name, or produce the 401 in the gateway itself.",
  watch: on401((headers) => {
    const moved = renamed(headers);
    if (!moved) return header(headers, "www-authenticate") === undefined ? undefined : false;
    return {
      message: `The challenge of a 401 arrives as ${brief(moved[0])}, where no client looks for it.`,
      marks: [moved.join(": ")],
      assertion: HAS_CHALLENGE,
    };
  }),
};

export const insufficientScope: Rule = {
  id: "auth/insufficient-scope",
  title: "Too little scope is a 403 that names it",
  headline: "Too little scope does not get a 403 that names the scope",
  party: "server",
  clause: tokenClauses.insufficientScope,
  transports: ["http", "sse"],
  seesRefusals: true,
  fix: 'Answer 403 with WWW-Authenticate: Bearer error="insufficient_scope", scope="…".',
  watch: (tally) => ({
    response(event) {
      const { status = 0, headers = [] } = event.exchange.response ?? {};
      if (status < 400 || challengeParam(headers, "error") !== "insufficient_scope") return;
      const message =
        status === 403
          ? !challengeParam(headers, "scope") &&
            "A 403 for insufficient scope does not say which scope is needed."
          : `Insufficient scope is reported with status ${status}, not 403.`;
      tally.saw(event, message !== false && { message, marks: ["insufficient_scope"] });
    },
  }),
};
