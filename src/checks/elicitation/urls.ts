/** Elicitation, as the server uses it. */
import type { SessionState } from "../../capture/events.ts";
import { Recent } from "../../capture/recent.ts";
import { sentFrom } from "../../engine/interests.ts";
import type { Rule } from "../../engine/rule.ts";
import { isLoopback } from "../../wire/hosts.ts";
import { at, brief, stringAt, type JsonObject } from "../../wire/json.ts";
import { announced, suggestsSecret } from "../common/features.ts";
import { asksIn, eachAsk, ELICITATION, modeOf } from "../common/input-requests.ts";
import { pointAt } from "../common/json-evidence.ts";
import { breachFor, inspectionOf, watching } from "../shape/inspection.ts";
import { elicitationClauses } from "./clauses.ts";

function urlIn(params: JsonObject): URL | undefined {
  const url = modeOf(params) === "url" ? stringAt(params, "url") : undefined;
  return url !== undefined && URL.canParse(url) ? new URL(url) : undefined;
}

export const urlHttps: Rule = {
  id: "elicitation/url-https",
  title: "A URL elicitation uses https",
  headline: "A URL elicitation does not use https",
  party: "server",
  clause: elicitationClauses.urlHttps,
  fix: "Serve the page over https.",
  watch: eachAsk(ELICITATION, ({ params, path }, event) => {
    const url = urlIn(params);
    if (!url || isLoopback(url.hostname)) return undefined;
    return (
      url.protocol !== "https:" && {
        ...pointAt(event, [...path, "url"], 'test("^https:"; "i") | not'),
        message: `The user is sent to a URL with the scheme ${url.protocol.slice(0, -1)}.`,
      }
    );
  }),
};

export const urlWithoutSecrets: Rule = {
  id: "elicitation/url-secrets",
  title: "An elicitation's URL holds no credential",
  headline: "An elicitation's URL holds a credential",
  party: "server",
  clause: elicitationClauses.urlWithoutSecrets,
  fix: "Send a URL that grants nothing by itself, and have the user log in on the page.",
  watch: eachAsk(ELICITATION, ({ params, path }, event) => {
    const url = urlIn(params);
    if (!url) return undefined;
    const parameter = [...url.searchParams.keys()].find(suggestsSecret);
    if (!url.password && parameter === undefined) return false;
    const flaw = url.password
      ? 'test("//[^/@]*:[^/@]*@")'
      : `contains(${JSON.stringify(`${parameter}=`)})`;
    return {
      ...pointAt(event, [...path, "url"], flaw),
      message: url.password
        ? "The URL holds a password."
        : `The URL has the parameter ${brief(parameter)}, which by its name is a credential.`,
      atMost: url.password ? undefined : "warn",
    };
  }),
};

export const requiredError: Rule = {
  id: "elicitation/required-error",
  title: "Error -32042 lists its elicitations",
  headline: "Error -32042 does not list its elicitations properly",
  party: "server",
  clause: elicitationClauses.requiredErrorLists,
  fix: "Put the URL elicitations, each with mode, elicitationId, url and message, in data.elicitations; use another code for anything else.",
  watch: (tally) => ({
    only: sentFrom("server", "error"),
    message(event) {
      const inspection =
        event.from === "server" && event.message.kind === "error" && inspectionOf(event);
      if (!inspection) return;
      const flaw = inspection.get("structure");
      if (flaw) return tally.saw(event, breachFor(event, flaw));
      tally.saw(
        event,
        asksIn(event).length === 0 && {
          ...pointAt(event, ["error", "data", "elicitations"]),
          message: "Error -32042 lists no elicitation for the user to complete.",
        },
      );
    },
  }),
};

const OPEN_ELICITATIONS = 1000;

export const completionId: Rule = {
  id: "elicitation/completion-id",
  title: "A completion names a known elicitation",
  headline: "A completion names an unknown elicitation",
  party: "server",
  clause: elicitationClauses.completionId,
  // The same client may have been given the id in an earlier session.
  atMost: "warn",
  fix: "Send the notification only to the session that got the elicitation, with the same elicitationId.",
  watch(tally) {
    const given = new WeakMap<SessionState, Recent<unknown, true>>();
    return {
      only: sentFrom("server"),
      message(event) {
        const { session } = event;
        for (const { method, params } of asksIn(event)) {
          if (method !== ELICITATION) continue;
          const ids = given.get(session) ?? new Recent<unknown, true>(OPEN_ELICITATIONS);
          given.set(session, ids);
          ids.set(params.elicitationId, true);
        }
        if (announced(event) !== "notifications/elicitation/complete" || !session.sawStart) return;
        const id = at(event.message.value, "params", "elicitationId");
        tally.saw(
          event,
          !given.get(session)?.get(id) && {
            ...pointAt(event, ["params", "elicitationId"]),
            message: `The server announced the end of the elicitation ${brief(id)}, which this session was never given.`,
          },
        );
      },
    };
  },
};

export const elicitationUrls: Rule = {
  id: "elicitation/url-valid",
  title: "A URL elicitation holds a URL",
  headline: "A URL elicitation holds no valid URL",
  party: "server",
  clause: elicitationClauses.urlValid,
  fix: "Send an absolute URL.",
  watch: watching("server", "elicitation-url"),
};
