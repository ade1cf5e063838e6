/** The server that a host talks to. It serves copies, so no call can reach the real server. */
import type { ServerOffer } from "../../host-profiles/offer.ts";
import { httpDefaults, toolError } from "../../server/kit/definition.ts";
import type { Layer } from "../../server/kit/layer.ts";
import { Server } from "../../server/kit/server.ts";
import { LEGACY } from "../../spec/revisions.ts";
import { VERSION } from "../../version.ts";

export interface StandIn {
  server: Server;
  /** The names of the tools that the host has called. */
  called: string[];
  /** The numbers of the pages that it has read, from 0. */
  pagesRead: Set<number>;
  /** Whether the host has sent it any message. */
  contacted: () => boolean;
}

export function standInFor(offer: ServerOffer): StandIn {
  const called: string[] = [];
  const pagesRead = new Set<number>();
  let contacted = false;
  const copies: Layer = {
    message(message, next) {
      contacted = true;
      return next(message);
    },
    method(call, next) {
      const { name, cursor } = call.params;
      if (call.method === "tools/call") {
        if (typeof name === "string") called.push(name);
        const sample = offer.samples.find(({ tool }) => tool === name);
        return sample?.result ?? toolError("The stand-in has no sample of this tool.");
      }
      if (call.method !== "tools/list") return next(call);
      const page = Number(cursor ?? 0);
      pagesRead.add(page);
      const start = offer.pages.slice(0, page).reduce((sum, size) => sum + size, 0);
      return {
        tools: offer.tools.slice(start, start + (offer.pages[page] ?? 0)),
        nextCursor: page + 1 < offer.pages.length ? String(page + 1) : undefined,
      };
    },
  };
  const server = new Server(
    {
      info: { name: offer.name, version: VERSION },
      instructions: offer.instructions,
      revisions: offer.revisions ?? LEGACY,
      capabilities: { tools: {} },
      tools: [],
      resources: [],
      templates: [],
      prompts: [],
      pageSize: 1,
      cache: { ttlMs: 0, cacheScope: "private" },
      stateKey: "stand-in",
      http: httpDefaults(),
    },
    [copies],
  );
  return { server, called, pagesRead, contacted: () => contacted };
}
