/** Says which request a response answers. Every command pairs them here, live or from a file. */
import { ERROR } from "../spec/names.ts";
import { idKey, messagesIn, type Message, type Request, type Response } from "../wire/jsonrpc.ts";
import { Recent } from "./recent.ts";

/** A request, with whatever the caller knows it by: an exchange, a step, a waiting answer. */
export interface Asked<Sender> {
  request: Request;
  by: Sender;
}

/** Whom a response most likely answers, although no request has its id. */
export interface Guess<Sender> {
  by: Sender;
  /** `by` sent a notification. If this sender gets no response of its own, it was meant instead. */
  orElse?: Sender;
}

interface Entry<Sender> extends Asked<Sender> {
  order: number;
  guessed: boolean;
}

const MAX_WAITING = 10_000;
const MAX_ALIKE = 100;

/** The messages in a body, or in a write of several lines. */
export function messagesSent(text: string): Message[] {
  const whole = messagesIn(text);
  return whole.length > 0 ? whole : text.split("\n").flatMap(messagesIn);
}

/** The requests of one side of one session that await a response. */
export class Pairing<Sender> {
  readonly #byId = new Recent<string, Entry<Sender>[]>(MAX_WAITING);
  /** Ids that nobody waits for any more. A second or late response to one is nobody's. */
  #spent?: Recent<string, true>;
  /** Senders of notifications since the last response. A faulty peer answers each with an error. */
  #notified: Sender[] = [];
  /** Senders of text that is no message. */
  #garbled: Sender[] = [];
  #count = 0;

  /** With `guesses`, it also keeps what `guess` needs to know. */
  constructor(guesses = false) {
    if (guesses) this.#spent = new Recent(MAX_WAITING);
  }

  /** Notes what was sent. No messages means text that is no message. */
  sent(by: Sender, messages: readonly Message[]): void {
    const requests = messages.filter((message) => message.kind === "request");
    for (const request of requests) {
      const queue = this.#byId.obtain(idKey(request.id), () => []);
      const entry = { request, by, order: this.#count++, guessed: false };
      if (queue.push(entry) > MAX_ALIKE) queue.shift();
    }
    if (!this.#spent || requests.length > 0) return;
    const senders = messages.length === 0 ? this.#garbled : this.#notified;
    if (senders.push(by) > MAX_ALIKE) senders.shift();
  }

  has(response: Response): boolean {
    return this.#byId.get(idKey(response.id)) !== undefined;
  }

  /** Takes the request with this id. Requests that share an id are answered in order. */
  take(response: Response): Asked<Sender> | undefined {
    const asked = this.#byId.get(idKey(response.id))?.[0];
    if (!asked) return undefined;
    this.remove(asked.request);
    if (this.#notified.length > 0) this.#notified = [];
    return asked;
  }

  /**
   * For a response that `take` could not pair. A server that mangles ids has still answered. The
   * request keeps waiting, in case a response with its id follows.
   */
  guess(
    response: Response,
    mayBe: (by: Sender) => boolean = () => true,
  ): Guess<Sender> | undefined {
    const nameless = (response.id ?? null) === null;
    if (!nameless && this.#spent?.get(idKey(response.id))) return undefined;
    const open = this.#entries().filter(({ guessed, by }) => !guessed && mayBe(by));
    const digits = (id: Response["id"]) => idKey(id).replaceAll('"', "");
    const alike = open.find(({ request }) => digits(request.id) === digits(response.id));
    // A subscription waits for as long as it lasts.
    const entry = alike ?? open.find(({ request }) => request.method !== "subscriptions/listen");
    const garbled = this.#garbled.find(mayBe);
    const unparsed = response.kind === "error" && response.code === ERROR.parse;
    if (nameless && !(unparsed && garbled)) {
      const notified = this.#notified.shift();
      if (notified) return { by: notified, orElse: garbled ?? entry?.by };
    }
    if (garbled && (nameless || !entry)) {
      this.#garbled = this.#garbled.filter((by) => by !== garbled);
      return { by: garbled };
    }
    const chosen = entry ?? open[0];
    if (chosen) chosen.guessed = true;
    return chosen && { by: chosen.by };
  }

  /** Nobody waits for this request any more. */
  remove(request: Request): void {
    const key = idKey(request.id);
    const others = this.#byId.get(key)?.filter((asked) => asked.request !== request);
    if (others?.length) this.#byId.set(key, others);
    else this.#byId.delete(key);
    this.#spent?.set(key, true);
  }

  /** Nobody waits for anything of this sender's any more. */
  forget(sender: Sender): void {
    for (const { by, request } of this.#entries()) if (by === sender) this.remove(request);
    this.#garbled = this.#garbled.filter((by) => by !== sender);
  }

  /** Oldest first. */
  waiting(): Asked<Sender>[] {
    return this.#entries();
  }

  #entries(): Entry<Sender>[] {
    return this.#byId
      .values()
      .flat()
      .sort((a, b) => a.order - b.order);
  }
}
