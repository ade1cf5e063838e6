/** Elicitation, as the server uses it. */
import type { Session } from "../../../capture/events.ts";
import { Recent } from "../../../capture/recent.ts";
import { elicitationClauses } from "../../../spec/clauses/features/elicitation.ts";
import { ERROR } from "../../../spec/names.ts";
import { isLoopback } from "../../../wire/hosts.ts";
import { at, brief, objectAt, stringAt, type JsonObject } from "../../../wire/json.ts";
import type { Request } from "../../../wire/jsonrpc.ts";
import type { Rule } from "../../../engine/rule.ts";
import { asksIn, eachAsk, ELICITATION, followReplies, hasMode, modeOf } from "./asks.ts";
import { pointAt } from "./pointing.ts";
import { announced, declares, suggestsSecret } from "./reading.ts";
import { breachFor, inspectionOf } from "./shapes.ts";

export const modeDeclared: Rule = {
  id: "elicitation/mode-declared",
  title: "Elicitation uses a declared mode",
  party: "server",
  clause: elicitationClauses.modeDeclared,
  fix: "Use the URL mode only if the client declares elicitation.url, and a form only if it declares elicitation.form or no mode.",
  watch: eachAsk(ELICITATION, ({ params, path, capabilities }, event) => {
    if (!capabilities || !declares(capabilities, "elicitation")) return undefined;
    const mode = modeOf(params);
    return (
      !hasMode(capabilities, mode) && {
        ...pointAt(event, [...path, "mode"]),
        message: `The server used the mode ${brief(mode)}, which the client did not declare.`,
      }
    );
  }),
};

export const noSecretsInForms: Rule = {
  id: "elicitation/no-secrets",
  title: "A form asks for no secret",
  party: "server",
  clause: elicitationClauses.noSecrets,
  atMost: "warn",
  fix: "Collect secrets on a page of your own, through a URL elicitation.",
  watch: eachAsk(ELICITATION, ({ params, path }, event) => {
    const fields = objectAt(params, "requestedSchema", "properties");
    if (!fields) return undefined;
    const name = Object.keys(fields).find(
      (key) =>
        suggestsSecret(key) &&
        at(fields, key, "type") !== "boolean" &&
        !(at(fields, key, "enum") ?? at(fields, key, "oneOf")),
    );
    return (
      name !== undefined && {
        ...pointAt(event, [...path, "requestedSchema", "properties", name]),
        message: `A form asks for ${brief(name)}, which by its name is a secret.`,
      }
    );
  }),
};

function urlIn(params: JsonObject): URL | undefined {
  const url = modeOf(params) === "url" ? stringAt(params, "url") : undefined;
  return url !== undefined && URL.canParse(url) ? new URL(url) : undefined;
}

export const urlHttps: Rule = {
  id: "elicitation/url-https",
  title: "A URL elicitation uses https",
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
  party: "server",
  clause: elicitationClauses.requiredErrorLists,
  fix: "Put the URL elicitations, each with mode, elicitationId, url and message, in data.elicitations; use another code for anything else.",
  watch: (tally) => ({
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
  party: "server",
  clause: elicitationClauses.completionId,
  // The same client may have been given the id in an earlier session.
  atMost: "warn",
  fix: "Send the notification only to the session that got the elicitation, with the same elicitationId.",
  watch(tally) {
    const given = new WeakMap<Session, Recent<unknown, true>>();
    return {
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

export const refusalHandled: Rule = {
  id: "elicitation/refusal-handled",
  title: "A declined elicitation brings no internal error",
  party: "server",
  clause: elicitationClauses.refusalHandled,
  // The server may have noticed, and chosen that code; or something else went wrong.
  atMost: "warn",
  fix: "Look at action before you read content, and answer a decline or a cancel with a result that says so.",
  watch(tally) {
    const repliesIn = followReplies(ELICITATION);
    const refusing = new WeakSet<Request>();
    return {
      message(event) {
        const { message, answers } = event;
        const replies = repliesIn(event);
        if (message.kind === "request" && replies.length > 0) {
          // With other responses beside them, an error might be about those.
          const all = Object.keys(objectAt(message.params, "inputResponses") ?? {});
          const refused = replies.filter(
            ({ result: { action } }) => action === "decline" || action === "cancel",
          );
          if (refused.length === all.length) refusing.add(message);
        }
        if (!answers || !refusing.has(answers)) return;
        tally.saw(
          event,
          message.kind === "error" &&
            message.code === ERROR.internal && {
              ...pointAt(event, ["error", "code"]),
              message: `${answers.method} got error ${ERROR.internal} once the user had turned its elicitation down.`,
            },
        );
      },
    };
  },
};

export const elicitationRules = [
  modeDeclared,
  noSecretsInForms,
  urlHttps,
  urlWithoutSecrets,
  requiredError,
  completionId,
  refusalHandled,
];
