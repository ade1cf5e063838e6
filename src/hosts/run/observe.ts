/** Runs a host against the stand-in, and keeps what its model was sent. */
import type { Tape } from "../../capture/tape.ts";
import type { ListedTool, ServerOffer, ToolSample } from "../../host-profiles/offer.ts";
import { prefixOf } from "../../host-profiles/profile.ts";
import { profileNamed } from "../../host-profiles/profiles.ts";
import type { Problem } from "../../results/run.ts";
import { serveHttp } from "../../server/kit/transports/http.ts";
import { serveRelayed } from "../../server/kit/transports/relay.ts";
import type { Json } from "../../wire/json.ts";
import type { SentTool } from "../model/api.ts";
import type { ModelPlan } from "../model/mock.ts";
import { endOf, HOST_LIMIT_MS, type HostLimits, type InstalledHost } from "./installed.ts";
import { matchTools } from "./match.ts";
import { SETUPS } from "./setups.ts";
import { standInFor } from "./stand-in.ts";
import { startHost } from "./start.ts";

export interface ModelView {
  /** The host's first request to the model that listed tools, as it was sent. */
  request: Json;
  /** The instructions and the conversation in that request. */
  text: string;
  tools: Map<ListedTool, SentTool>;
  /** What the model was told of each sample that the host fetched. */
  results: Map<ToolSample, string>;
  /** What the model was told where the host did not pass its call on. */
  refusals: Map<ToolSample, string>;
}

export interface HostObservation {
  /** Undefined if the host never asked its model. */
  view?: ModelView;
  /** The host asked the stand-in for its tools. */
  listed: boolean;
  /** The host spoke to the stand-in, and then gave up by itself without asking its model. */
  refused?: boolean;
  problem?: Problem;
}

export interface ObserveOptions extends HostLimits {
  tape?: Pick<Tape, "open">;
}

const SHOWN_STDERR = 2000;

export async function observeHost(
  host: InstalledHost,
  offer: ServerOffer,
  options: ObserveOptions,
): Promise<HostObservation> {
  const { program } = SETUPS[host.id];
  const { server, called, pagesRead, contacted } = standInFor(offer);
  const { tape } = options;
  let tools: ModelView["tools"] | undefined;
  let calls: { sample: ToolSample; tool: SentTool }[] = [];
  const plan: ModelPlan = (request, made) => {
    if (!tools) {
      tools = matchTools(offer.tools, request.tools, prefixOf(profileNamed(host.id), offer.name));
      calls = [...tools].flatMap(([{ name }, tool]) =>
        offer.samples.filter((one) => one.tool === name).map((sample) => ({ sample, tool })),
      );
    }
    const next = calls[made.length];
    return next && { tool: next.tool, args: next.sample.args };
  };

  const listener = await (offer.transport === "stdio"
    ? serveRelayed(server, tape)
    : serveHttp(server, { tape }));
  try {
    const address = "url" in listener ? { url: listener.url } : { command: listener.command };
    const running = await startHost(host, { name: offer.name, server: address }, plan);
    const ending = await endOf(running, options);
    const { first, calls: made, results, ended } = running.conversation;
    const told = (fetched: boolean) =>
      new Map(
        calls.flatMap(({ sample }, index) => {
          const text = results.get(made[index]?.id ?? "");
          const fits = text !== undefined && called.includes(sample.tool) === fetched;
          return fits ? [[sample, text] as const] : [];
        }),
      );
    const view = first &&
      tools && {
        request: first.body,
        text: first.request.text,
        tools,
        results: told(true),
        refusals: told(false),
      };
    const listed = pagesRead.size > 0;
    if (ended) return { view, listed };
    const limit = (options.limitMs ?? HOST_LIMIT_MS) / 1000;
    const how =
      ending?.how ?? (options.signal?.aborted ? "was interrupted" : `was stopped after ${limit} s`);
    const problem = {
      cause: `${program} ${how}, before it had ${first ? "made every call" : "asked its model anything"}.`,
      next: ending
        ? `See whether ${program} runs by itself.`
        : "Give it longer with --limit SECONDS.",
      stderr: running.output.stderr.slice(-SHOWN_STDERR).trim() || undefined,
    };
    return { view, listed, problem, refused: !first && ending !== undefined && contacted() };
  } finally {
    await listener.close();
  }
}
