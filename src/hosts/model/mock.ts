/** A model on loopback that calls the tools it is told to, and keeps what the host sent it. */
import { text } from "node:stream/consumers";
import { listen } from "../../server/listen.ts";
import { MEDIA } from "../../spec/names.ts";
import { parseJson, type Json } from "../../wire/json.ts";
import type { ModelApi, ModelCall, ModelRequest } from "./api.ts";

/** Decides each turn: the next call, or none to end the conversation. It may take its time. */
export type ModelPlan = (
  request: ModelRequest,
  made: readonly ModelCall[],
) => Omit<ModelCall, "id"> | undefined | Promise<Omit<ModelCall, "id"> | undefined>;

export interface ModelLog {
  /** The first request that listed tools, as it was sent and as we read it. */
  first?: { body: Json; request: ModelRequest };
  calls: ModelCall[];
  /** Each call's result as the model first got it. A host may shorten older ones later. */
  results: Map<string, string>;
  /** The model has said its last words. */
  ended: boolean;
}

export interface MockModel {
  url: string;
  conversation: ModelLog;
  close(): Promise<void>;
}

export async function startModel(api: ModelApi, plan: ModelPlan): Promise<MockModel> {
  const conversation: ModelLog = { calls: [], results: new Map(), ended: false };
  const { calls, results } = conversation;

  async function turn(body: Json): Promise<ModelCall | undefined> {
    const request = api.read(body);
    // Hosts also ask for titles and summaries, with no tools.
    if (request.tools.length === 0 || conversation.ended) return undefined;
    conversation.first ??= { body, request };
    for (const { id } of calls) {
      // Gemini CLI puts the tool's name before the id.
      const result = [...request.results].find(([given]) => given.endsWith(id));
      if (result && !results.has(id)) results.set(id, result[1]);
    }
    const next = await plan(request, calls);
    conversation.ended = !next;
    const call = next && { ...next, id: `call_${calls.length + 1}` };
    if (call) calls.push(call);
    return call;
  }

  const listener = await listen(async (request, response) => {
    const parsed = parseJson(await text(request));
    if (!parsed.ok || !api.path.test(request.url?.split("?")[0] ?? "")) {
      response.writeHead(404).end();
      return;
    }
    const events = api.events(await turn(parsed.value));
    response.writeHead(200, { "Content-Type": MEDIA.sse }).end(events.join(""));
  });
  return { ...listener, conversation };
}
