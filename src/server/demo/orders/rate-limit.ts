import type { Layer } from "../../kit/layer.ts";
import { RpcError } from "../../kit/rpc.ts";

const LIMITED = ["tools/call", "completion/complete"];
const PER_SECOND = 5000;

/** The specification asks for a limit. This one is too high for anything but a runaway loop. */
export function rateLimit(): Layer {
  let second = 0;
  let used = 0;
  return {
    method(call, next) {
      if (!LIMITED.includes(call.method)) return next(call);
      const now = Math.floor(Date.now() / 1000);
      used = now === second ? used + 1 : 1;
      second = now;
      if (used > PER_SECOND) throw new RpcError(429, "Too many calls.", { status: 429 });
      return next(call);
    },
  };
}
