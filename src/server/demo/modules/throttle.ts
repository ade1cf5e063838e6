import { setImmediate as nextTurn, setTimeout as sleep } from "node:timers/promises";
import type { Module } from "../switches.ts";
import { messageIn, refusal, setHeader } from "../wrap.ts";

const AT_ONCE = 24;
/** Each request takes this long, so that those of a burst overlap. */
const WORK_MS = 40;

export const throttle: Module = {
  name: "throttle",
  summary: `Answers tools/list with 429 and Retry-After while ${AT_ONCE} are under way.`,
  transports: ["http"],
  fresh() {
    let underWay = 0;
    return {
      async http(request, next) {
        if (messageIn(request)?.value.method !== "tools/list") return next(request);
        if (underWay >= AT_ONCE)
          return setHeader(refusal(request, 429, "Too many requests."), "Retry-After", "1");
        underWay++;
        await sleep(WORK_MS);
        // Node accepts one connection in each turn of its loop, which on a busy machine takes longer.
        for (let turn = 0; turn < 4 * AT_ONCE; turn++) await nextTurn();
        underWay--;
        return next(request);
      },
    };
  },
};
