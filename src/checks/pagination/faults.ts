import type { Fault } from "../../server/demo/switches.ts";
import { onMethod } from "../../server/demo/wrap.ts";
import type { Call } from "../../server/kit/call.ts";
import { invalidParams } from "../../server/kit/rpc.ts";
import { featureFault } from "../common/faults.ts";

const withCursor = (call: Call, cursor?: string): Call => ({
  ...call,
  params: { ...call.params, cursor },
});

export const faults: Fault[] = [
  featureFault(
    "pagination/cursor-advances",
    "Ignores the cursor of prompts/list, and always gives out another.",
    onMethod("prompts/list", (call, proceed) => proceed(withCursor(call))),
  ),
  featureFault(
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
  featureFault(
    "pagination/invalid-cursor",
    "Starts from the top when it cannot read a cursor.",
    onMethod(/\/list$/, (call, proceed) => proceed().catch(() => proceed(withCursor(call)))),
  ),
  featureFault("pagination/stable-cursor", "Takes each cursor of prompts/list only once.", {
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
];
