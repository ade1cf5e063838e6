import { randomUUID } from "node:crypto";
import type { Revision } from "../../spec/revisions.ts";
import type { Json, JsonObject } from "../../wire/json.ts";
import { idKey, type Response } from "../../wire/jsonrpc.ts";
import type { ReplyRoute } from "./layer.ts";
import { notification } from "./rpc.ts";

export interface ClientIdentity {
  info?: JsonObject;
  capabilities: JsonObject;
}

/** A legacy session, or a stdio connection of either era. */
export class ServerSession {
  readonly id: string = randomUUID();
  /** Set by `initialize`. */
  revision: Revision | undefined;
  initialized = false;
  client: ClientIdentity = { capabilities: {} };
  logLevel: string | undefined;
  readonly subscribed = new Set<string>();
  /** The client's requests that are in progress, by `idKey`. */
  readonly running = new Map<string, AbortController>();
  /** The way for messages that belong to no request, once there is one. */
  route: ReplyRoute | undefined;

  readonly #ended = new AbortController();
  readonly #awaited = new Map<string, (response: Response | undefined) => void>();
  #requests = 0;

  get ended(): AbortSignal {
    return this.#ended.signal;
  }

  /** Asks the client. Undefined means that `signal` or the end of the session came first. */
  request(
    send: (message: JsonObject) => void,
    { id = ++this.#requests, ...request }: { id?: Json; method: string; params?: JsonObject },
    signal: AbortSignal,
  ): Promise<Response | undefined> {
    if (signal.aborted || this.ended.aborted) return Promise.resolve(undefined);
    return new Promise((resolve) => {
      const settle = (response: Response | undefined) => {
        signal.removeEventListener("abort", giveUp);
        this.#awaited.delete(idKey(id));
        resolve(response);
      };
      const giveUp = () => {
        send(notification("notifications/cancelled", { requestId: id }));
        settle(undefined);
      };
      signal.addEventListener("abort", giveUp);
      this.#awaited.set(idKey(id), settle);
      send({ jsonrpc: "2.0", id, ...request });
    });
  }

  answered(response: Response): void {
    this.#awaited.get(idKey(response.id))?.(response);
  }

  end(): void {
    for (const settle of this.#awaited.values()) settle(undefined);
    for (const request of this.running.values()) request.abort();
    this.#ended.abort();
  }
}
