/** Starts an installed host with the mock model and one server. */
import { argumentsFor } from "../../client/arguments.ts";
import type { ClientProgram, RunningClient, ServerAddress } from "../../client/client-program.ts";
import { prefixOf } from "../../host-profiles/profile.ts";
import { profileNamed } from "../../host-profiles/profiles.ts";
import { SCHEMA_COPY } from "../../engine/probe/offer.ts";
import { fullName, type ModelCall, type ModelRequest, type SentTool } from "../model/api.ts";
import { startModel, type ModelLog, type ModelPlan } from "../model/mock.ts";
import { at, type JsonObject } from "../../wire/json.ts";
import { runInEmptyHome } from "./home.ts";
import type { InstalledHost } from "./installed.ts";
import { plainName } from "./match.ts";
import { SETUPS } from "./setups.ts";

export interface RunningHost extends RunningClient {
  conversation: ModelLog;
}

/** `name` is the server's name in the host's config. */
export async function startHost(
  { id, program }: InstalledHost,
  wiring: { name: string; server: ServerAddress },
  plan: ModelPlan,
): Promise<RunningHost> {
  const setup = SETUPS[id];
  const model = await startModel(setup.api, plan);
  const { args, ...furnishing } = setup.prepare({ ...wiring, modelUrl: model.url });
  const running = runInEmptyHome([program, ...args], furnishing);
  return {
    ...running,
    conversation: model.conversation,
    stop: () => running.stop().finally(() => model.close()),
  };
}

export interface HostClientOptions {
  /** The calls for the model to make, by the server's names. Each tool once, unless given. */
  calls?: readonly { name: string; args: JsonObject }[];
  /** The model never ends the conversation, so the host stays connected until it is stopped. */
  stay?: boolean;
}

/** No tool of a host's own has this in its name, and the model must call none of those. */
const SERVER_NAME = "witness";

/** A host as the client of a server of ours. */
export function hostClient(host: InstalledHost, options: HostClientOptions = {}): ClientProgram {
  const prefix = prefixOf(profileNamed(host.id), SERVER_NAME);
  const isOurs = (tool: SentTool) => fullName(tool).startsWith(prefix);
  const nextCall = ({ tools }: ModelRequest, made: readonly ModelCall[]) => {
    const ours = tools.filter(isOurs);
    const wanted = options.calls?.flatMap(({ name, args }) => {
      const tool = ours.find((one) => plainName(fullName(one)) === plainName(prefix + name));
      return tool ? [{ tool, args }] : [];
    });
    if (wanted) return wanted[made.length];
    const fresh = ours.find(({ name }) => !made.some(({ tool }) => tool.name === name));
    return fresh && { tool: fresh, args: argumentsOf(fresh) };
  };
  return {
    takes: ["url", "command"],
    async start(server) {
      let working = true;
      const running = await startHost(host, { name: SERVER_NAME, server }, (request, made) => {
        const next = nextCall(request, made);
        working = next !== undefined;
        return next ?? (options.stay ? new Promise<never>(() => {}) : undefined);
      });
      return {
        ...running,
        isWorking: () => working,
        lostTools: () => running.conversation.first?.request.tools.some(isOurs) === false,
      };
    },
  };
}

/** One of the probe's tools asks the model for the schema that it was sent. */
function argumentsOf({ schema }: SentTool): JsonObject {
  if (at(schema, "properties", SCHEMA_COPY)) return { [SCHEMA_COPY]: JSON.stringify(schema) };
  return argumentsFor(schema) ?? {};
}
