/** Faults in lists and their cursors. */
import type { Call } from "../../../kit/call.ts";
import { invalidParams } from "../../../kit/rpc.ts";
import { editResult, onMethod } from "../../wrap.ts";
import { LEGACY_ONLY, MODERN_ONLY, tripping } from "./fault.ts";

const withCursor = (call: Call, cursor?: string): Call => ({
  ...call,
  params: { ...call.params, cursor },
});

export const listFaults = [
  tripping("lists/unique-entries", "Lists its first prompt again on the last page.", {
    setup: ({ prompts }) => void prompts.push(...prompts.slice(0, 1)),
  }),
  tripping(
    "pagination/cursor-advances",
    "Ignores the cursor of prompts/list, and always gives out another.",
    onMethod("prompts/list", (call, proceed) => proceed(withCursor(call))),
  ),
  tripping(
    "pagination/empty-cursor",
    "Uses the empty string as the cursor for the second page of prompts.",
    onMethod("prompts/list", async (call, proceed) => {
      const first = await proceed(withCursor(call));
      if (call.params.cursor === undefined) return { ...first, nextCursor: "" };
      return call.params.cursor === ""
        ? proceed(withCursor(call, first.nextCursor as string))
        : proceed();
    }),
  ),
  tripping(
    "pagination/invalid-cursor",
    "Starts from the top when it cannot read a cursor.",
    onMethod(/\/list$/, (call, proceed) => proceed().catch(() => proceed(withCursor(call)))),
  ),
  tripping("pagination/stable-cursor", "Takes each cursor of prompts/list only once.", {
    fresh() {
      const open = new Map<unknown, string>();
      let issued = 0;
      return onMethod("prompts/list", async (call, proceed) => {
        const { cursor } = call.params;
        const place = open.get(cursor);
        if (cursor !== undefined && !open.delete(cursor)) throw invalidParams("Invalid cursor.");
        const page = await proceed(withCursor(call, place));
        if (typeof page.nextCursor !== "string") return page;
        open.set(`once-${++issued}`, page.nextCursor);
        return { ...page, nextCursor: `once-${issued}` };
      });
    },
  }),
  tripping("caching/one-scope", "Calls the first page of a list public, and the rest private.", {
    ...MODERN_ONLY,
    ...editResult(/\/list$/, (result, { request }) => {
      if (request?.params?.cursor !== undefined) result.cacheScope = "private";
    }),
  }),
  tripping("tools/stable-order", "Lists its tools on one page, in a random order.", {
    ...MODERN_ONLY,
    ...onMethod("tools/list", async ({ server }, proceed) => {
      await proceed();
      const drawn = server.definition.tools.map(({ listing }) => ({ listing, lot: Math.random() }));
      return { tools: drawn.sort((a, b) => a.lot - b.lot).map(({ listing }) => listing) };
    }),
  }),
  tripping("lists/same-for-all", "Shows one more resource once a prompt has been fetched.", {
    ...MODERN_ONLY,
    transports: ["stdio"],
    needs: { quick: false },
    ...onMethod("prompts/get", ({ server }, proceed) => {
      const { resources } = server.definition;
      const listing = { uri: "orders://draft", name: "draft" };
      const shown = resources.some((resource) => resource.listing.uri === listing.uri);
      if (!shown) resources.push({ listing, read: () => ({ text: "A draft." }) });
      return proceed();
    }),
  }),
  tripping(
    "lists/change-announced",
    "Adds a prompt after each reading of the list, and says nothing.",
    {
      ...LEGACY_ONLY,
      transports: ["stdio", "sse"],
      needs: { quick: false },
      ...onMethod("prompts/list", async ({ server }, proceed) => {
        const page = await proceed();
        const { prompts } = server.definition;
        if (page.nextCursor === undefined && prompts.length < 6) {
          prompts.push({ listing: { name: `extra_${prompts.length}` }, get: () => [] });
        }
        return page;
      }),
    },
  ),
];
