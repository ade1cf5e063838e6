/** Every method that the kit answers, with the era and the capability that it belongs to. */
import { ERROR } from "../../../spec/names.ts";
import { eraOf, type Era } from "../../../spec/revisions.ts";
import { at, type JsonObject } from "../../../wire/json.ts";
import type { Call } from "../call.ts";
import type { Awaitable } from "../definition.ts";
import { RpcError } from "../rpc.ts";
import { discover, initialize, setLevel } from "./lifecycle.ts";
import { page } from "./pagination.ts";
import { complete, getPrompt } from "./prompts.ts";
import { readResource } from "./resources.ts";
import { listen, subscribe, unsubscribe } from "./subscriptions.ts";
import { callTool, listTools } from "./tools.ts";

interface Method {
  run: (call: Call) => Awaitable<JsonObject>;
  era?: Era;
  /** A path in the server's capabilities. */
  needs?: string[];
}

const METHODS = new Map<string, Method>(
  Object.entries({
    initialize: { run: initialize, era: "legacy" },
    ping: { run: () => ({}), era: "legacy" },
    "logging/setLevel": { run: setLevel, era: "legacy", needs: ["logging"] },
    "resources/subscribe": { run: subscribe, era: "legacy", needs: ["resources", "subscribe"] },
    "resources/unsubscribe": { run: unsubscribe, era: "legacy", needs: ["resources", "subscribe"] },
    "server/discover": { run: discover, era: "modern" },
    "subscriptions/listen": { run: listen, era: "modern" },
    "tools/list": { run: listTools, needs: ["tools"] },
    "tools/call": { run: callTool, needs: ["tools"] },
    "resources/list": { run: listOf("resources", "resources"), needs: ["resources"] },
    "resources/templates/list": {
      run: listOf("templates", "resourceTemplates"),
      needs: ["resources"],
    },
    "resources/read": { run: readResource, needs: ["resources"] },
    "prompts/list": { run: listOf("prompts", "prompts"), needs: ["prompts"] },
    "prompts/get": { run: getPrompt, needs: ["prompts"] },
    "completion/complete": { run: complete, needs: ["completions"] },
  } satisfies Record<string, Method>),
);

function listOf(kind: "resources" | "templates" | "prompts", member: string): Method["run"] {
  return (call) =>
    page(
      call,
      member,
      call.server.definition[kind].map(({ listing }) => listing),
    );
}

export function knows(name: string, era: Era): boolean {
  return METHODS.has(name) && (METHODS.get(name)?.era ?? era) === era;
}

export async function runMethod(call: Call): Promise<JsonObject> {
  const era = eraOf(call.revision);
  const method = knows(call.method, era) && METHODS.get(call.method);
  if (method && at(call.server.definition.capabilities, ...(method.needs ?? []))) {
    return method.run(call);
  }
  const status = era === "modern" ? 404 : undefined;
  throw new RpcError(ERROR.methodNotFound, "Method not found.", { status });
}
