import { idKey, type Request, type Response } from "../../wire/jsonrpc.ts";
import type { Exchange } from "../exchange.ts";
import { Recent } from "../recent.ts";
import type { Conversation } from "./conversation.ts";

export interface Asked {
  request: Request;
  exchange: Exchange;
  conversation: Conversation;
}

const MAX_PENDING = 10_000;
const MAX_WITH_ONE_ID = 100;

/** One side's requests that await an answer. Those that share an id are answered in order. */
export class Pending {
  readonly #byId = new Recent<string, Asked[]>(MAX_PENDING);

  add(request: Request, exchange: Exchange, conversation: Conversation): void {
    const queue = this.#byId.obtain(idKey(request.id), () => []);
    if (queue.push({ request, exchange, conversation }) > MAX_WITH_ONE_ID) queue.shift();
  }

  has(response: Response): boolean {
    return this.#byId.get(idKey(response.id)) !== undefined;
  }

  take(response: Response): Asked | undefined {
    const asked = this.#byId.get(idKey(response.id))?.[0];
    if (asked) this.remove(asked.request);
    return asked;
  }

  remove(request: Request): void {
    const key = idKey(request.id);
    const others = this.#byId.get(key)?.filter((asked) => asked.request !== request);
    if (others?.length) this.#byId.set(key, others);
    else this.#byId.delete(key);
  }

  all(): Asked[] {
    return this.#byId.values().flat();
  }
}
