/** The resource that a tool links to: that it is there, its type, and its content. */
import type { MessageEvent } from "../../capture/events.ts";
import { answersTo } from "../../engine/interests.ts";
import type { Breach } from "../../engine/check.ts";
import type { Rule } from "../../engine/rule.ts";
import { ERROR } from "../../spec/names.ts";
import { arrayAt, brief, isObject, type JsonObject, type JsonPath } from "../../wire/json.ts";
import { resultFor } from "../common/features.ts";
import { pointAt } from "../common/json-evidence.ts";
import { asAHost } from "./as-a-host.ts";
import { appClauses as clauses } from "./clauses.ts";
import { APP_TYPE, LinkedApps, TOOLS_CHANGED } from "./links.ts";

const NOT_THERE: unknown[] = [ERROR.resourceNotFound, ERROR.invalidParams, ERROR.methodNotFound];

export const resourceExists: Rule = {
  id: "apps/resource-exists",
  title: "The app that a tool links to can be read",
  headline: "A tool links to an app that the server does not have",
  party: "server",
  clause: clauses.resourceExists,
  fix: "Register a resource under exactly the URI in the tool's _meta.ui.resourceUri.",
  traffic: asAHost,
  watch(tally) {
    const apps = new LinkedApps();
    return {
      only: ({ method = "" }) => ["tools/list", TOOLS_CHANGED, "resources/read"].includes(method),
      message(event) {
        apps.hear(event);
        const app = apps.readBy(event);
        if (!app) return;
        const missing = (how: string): Breach => ({
          message: `A tool links to ${brief(app.uri)}, but reading it gives ${how}.`,
          after: [app.listing],
          atMost: app.outdated ? "warn" : undefined,
          assertion: "(.response.result.contents | length) > 0",
        });
        const { message } = event;
        if (message.kind === "error") {
          const code = isObject(message.error) ? message.error.code : undefined;
          const error = `the error ${brief(message.error, 160)}`;
          if (NOT_THERE.includes(code)) return tally.saw(event, missing(error));
          // It may exist, and have failed for a reason that passes.
          return tally.saw(event, { ...missing(error), atMost: "warn" });
        }
        const result = resultFor(event, "resources/read");
        if (result)
          tally.saw(event, arrayAt(result, "contents").length === 0 && missing("nothing"));
      },
    };
  },
};

export type ContentsFlaw = (Breach & { at: JsonPath }) | false;

/** A rule over the contents of each app. `look` gives undefined where there is nothing to judge. */
export function eachApp(
  look: (contents: JsonObject, name: string, event: MessageEvent) => ContentsFlaw | undefined,
): Rule["watch"] {
  return (tally) => {
    const apps = new LinkedApps();
    return {
      only: answersTo("tools/list", "resources/read"),
      message(event) {
        apps.hear(event);
        const app = apps.readBy(event);
        if (!app) return;
        // A read may bring other resources along.
        const all = arrayAt(resultFor(event, "resources/read"), "contents");
        const index = Math.max(
          0,
          all.findIndex((one) => isObject(one) && one.uri === app.uri),
        );
        const contents = all[index];
        const found = isObject(contents) ? look(contents, brief(app.uri), event) : undefined;
        if (found === undefined) return;
        const path = found && ["result", "contents", index, ...found.at];
        tally.saw(
          event,
          found && path && { ...pointAt(event, path), after: [app.listing], ...found },
        );
      },
    };
  };
}

export const resourceType: Rule = {
  id: "apps/resource-type",
  title: "An app has the type text/html;profile=mcp-app",
  headline: "An app does not have the type text/html;profile=mcp-app",
  party: "server",
  clause: clauses.htmlType,
  fix: `Set "mimeType": "${APP_TYPE}" in the contents that resources/read returns.`,
  traffic: asAHost,
  watch: eachApp(({ mimeType }, name) => {
    if (mimeType === APP_TYPE) return false;
    const message = `The app ${name} has ${mimeType === undefined ? "no mimeType" : `the type ${brief(mimeType)}`}.`;
    const spelling = typeof mimeType === "string" && mimeType.toLowerCase().replace(/[\s"]/g, "");
    return spelling === APP_TYPE
      ? {
          at: ["mimeType"],
          message: `${message} Hosts compare it letter for letter.`,
          atMost: "warn",
        }
      : { at: ["mimeType"], message };
  }),
};

/** Whether only white space and comments stand before the doctype. */
function startsWithDoctype(html: string): boolean {
  let rest = html.trimStart();
  while (rest.startsWith("<!--") && rest.includes("-->")) {
    rest = rest.slice(rest.indexOf("-->") + 3).trimStart();
  }
  return /^<!doctype\s+html[\s>]/i.test(rest);
}

export const resourceContent: Rule = {
  id: "apps/resource-content",
  title: "An app is an HTML document",
  headline: "An app is not an HTML document",
  party: "server",
  clause: clauses.htmlDocument,
  covers: [clauses.textOrBlob],
  fix: "Return the whole page, from <!DOCTYPE html> on, as text or in Base64 as blob.",
  traffic: asAHost,
  watch: eachApp(({ text, blob }, name) => {
    const decoded = typeof blob === "string" ? Buffer.from(blob, "base64").toString() : undefined;
    const html = typeof text === "string" ? text : decoded;
    if (html === undefined) {
      const message = `The app ${name} has neither a text nor a blob.`;
      return { at: ["text"], message, clause: clauses.textOrBlob };
    }
    if (startsWithDoctype(html)) return false;
    const at = [html === text ? "text" : "blob"];
    // A browser shows a fragment all the same, though in quirks mode.
    return /<[a-z][a-z\d-]*[\s/>]/i.test(html)
      ? { at, message: `The app ${name} does not begin with <!DOCTYPE html>.`, atMost: "warn" }
      : { at, message: `The app ${name} holds no HTML, but ${brief(html)}.` };
  }),
};
