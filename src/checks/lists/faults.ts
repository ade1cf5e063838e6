import type { Fault } from "../../server/demo/switches.ts";
import { onMethod } from "../../server/demo/wrap.ts";
import { featureFault, LEGACY_ONLY, MODERN_ONLY } from "../common/faults.ts";

export const faults: Fault[] = [
  featureFault("lists/unique-entries", "Lists its first prompt again on the last page.", {
    setup: ({ prompts }) => void prompts.push(...prompts.slice(0, 1)),
  }),
  featureFault("lists/same-for-all", "Shows one more resource once a prompt has been fetched.", {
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
  featureFault(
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
