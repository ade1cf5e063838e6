/** What is left of a tool for the model, and for a client that shows no apps. */
import type { MessageEvent } from "../../capture/events.ts";
import { answersTo } from "../../engine/interests.ts";
import type { Rule } from "../../engine/rule.ts";
import { arrayAt, at, brief, stringAt, type JsonObject } from "../../wire/json.ts";
import { resultFor } from "../common/features.ts";
import { pointAt } from "../common/json-evidence.ts";
import { asAHost } from "./as-a-host.ts";
import { appClauses as clauses } from "./clauses.ts";
import { appOf, appToolsIn, askedWithApps, isAppOnly, namesWithoutApp } from "./links.ts";

/** Whether a block tells the model anything. Blank text and the app itself do not. */
function says(block: unknown): boolean {
  const uri = stringAt(block, "resource", "uri") ?? stringAt(block, "uri");
  if (uri?.startsWith("ui://")) return false;
  return at(block, "type") !== "text" || Boolean(stringAt(block, "text")?.trim());
}

const hasContent = (result: JsonObject) => arrayAt(result, "content").some(says);

const CONTENT = {
  path: ".result.content",
  assertion: 'any(.response.result.content[]?; (.text // "x") | test("\\\\S"))',
};

const calledBy = ({ answers }: MessageEvent) =>
  answers?.method === "tools/call" ? stringAt(answers.params, "name") : undefined;

/** Notes the tools that the model sees and that have an app. */
function remember(names: Set<unknown>, event: MessageEvent): void {
  for (const name of namesWithoutApp(event)) names.delete(name);
  for (const [, tool] of appToolsIn(event))
    if (appOf(tool) && !isAppOnly(tool)) names.add(tool.name);
}

export const contentKept: Rule = {
  id: "apps/content-kept",
  title: "A tool with an app still returns content",
  headline: "A tool with an app returns no content for the model",
  party: "server",
  clause: clauses.contentKept,
  fix: "Return a short text of the result in content. The model reads that, and never sees the app.",
  traffic: asAHost,
  watch(tally) {
    const withApps = new Set<unknown>();
    return {
      only: answersTo("tools/list", "tools/call"),
      message(event) {
        remember(withApps, event);
        const name = calledBy(event);
        const result = withApps.has(name) ? resultFor(event, "tools/call") : undefined;
        if (!result || result.isError) return;
        const message = `The tool ${brief(name)} has an app, and its result has no content that a model can read.`;
        tally.saw(event, !hasContent(result) && { ...CONTENT, message });
      },
    };
  },
};

export const textFallback: Rule = {
  id: "apps/text-fallback",
  title: "A tool with an app is of use to a client that shows none",
  headline: "A tool is of no use to a client that does not show its app",
  party: "server",
  clause: clauses.textFallback,
  explainedBy: [contentKept.id],
  fix: "When the client has not declared the extension, do the same work and return its result as text.",
  traffic: asAHost,
  watch(tally) {
    const withApps = new Set<unknown>();
    /** The first call of each kind to each tool. They come in either order, so the end judges. */
    const plain = new Map<string, MessageEvent>();
    const workedWithApp = new Map<string, string>();
    const argumentsOf = ({ answers }: MessageEvent) => JSON.stringify(answers?.params?.arguments);
    const worked = (event: MessageEvent) => {
      const result = resultFor(event, "tools/call");
      return result && !result.isError ? result : undefined;
    };
    const failed = (event: MessageEvent) =>
      event.message.kind === "error" || resultFor(event, "tools/call")?.isError === true;
    return {
      only: answersTo("tools/list", "tools/call"),
      message(event) {
        remember(withApps, event);
        const name = event.from === "server" ? calledBy(event) : undefined;
        if (name === undefined || !event.session.tools.has(name)) return;
        const key = `${event.revision} ${name}`;
        const capable = askedWithApps(event);
        if (capable && worked(event)) workedWithApp.set(key, argumentsOf(event));
        if (capable !== false) return;
        const known = plain.get(key);
        if (known ? failed(known) && worked(event) : failed(event) || worked(event))
          plain.set(key, event);
      },
      finish() {
        for (const [key, event] of plain) {
          const name = calledBy(event);
          if (!withApps.has(name)) continue;
          const subject = `For a client without the extension, the tool ${brief(name)}`;
          const result = worked(event);
          if (result) {
            const message = `${subject} returns no content that can be read without its app.`;
            tally.saw(event, !hasContent(result) && { ...CONTENT, message });
          } else if (workedWithApp.get(key) === argumentsOf(event)) {
            const message = `${subject} fails, though the same call works for a host that shows apps.`;
            tally.saw(event, {
              message,
              assertion: ".response.result | . != null and .isError != true",
            });
          }
        }
      },
    };
  },
};

export const capabilityChecked: Rule = {
  id: "apps/capability-checked",
  title: "Tools that only an app may call are kept from other clients",
  headline: "A tool that only an app may call is offered to a client that shows no apps",
  party: "server",
  clause: clauses.capabilityChecked,
  fix: "List this tool only when the client's capabilities have the extension io.modelcontextprotocol/ui.",
  traffic: asAHost,
  watch(tally) {
    /** By revision. The two listings come in either order, so the end judges. */
    const hasAppOnly = new Set<unknown>();
    const keptFrom = new Map<unknown, MessageEvent>();
    return {
      only: answersTo("tools/list"),
      message(event) {
        const appOnly = appToolsIn(event).find(([, tool]) => isAppOnly(tool));
        const capable = askedWithApps(event);
        if (capable && appOnly) hasAppOnly.add(event.revision);
        if (capable !== false || !resultFor(event, "tools/list")) return;
        if (!appOnly) return void keptFrom.set(event.revision, event);
        const [index, { name }] = appOnly;
        tally.saw(event, {
          ...pointAt(event, ["result", "tools", index, "_meta", "ui", "visibility"]),
          message: `The tool ${brief(name)} is meant for an app alone, but is listed to a client that did not declare the extension. That client will offer it to the model.`,
          assertion: `all(.response.result.tools[]; .name != ${JSON.stringify(name)})`,
        });
      },
      finish() {
        for (const [revision, event] of keptFrom) if (hasAppOnly.has(revision)) tally.saw(event);
      },
    };
  },
};
