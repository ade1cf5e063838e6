/** Says which step a message belongs to, where all of them share one channel. */
import { META } from "../../spec/names.ts";
import { at } from "../../wire/json.ts";
import { idKey, isResponse, messagesIn, type Message } from "../../wire/jsonrpc.ts";
import type { Answer } from "../answer.ts";
import type { Failure } from "../failure.ts";

export class Pairing {
  /** The steps that wait, oldest first, with the ids that each still waits for. */
  readonly #waiting = new Map<Answer, Set<string>>();
  /** Ids that nobody waits for any more, so that a second or late response misleads no other step. */
  readonly #spent = new Set<string>();
  /** Notifications since the last true response. A faulty server answers each with an error. */
  #notifications = 0;

  notified(): void {
    this.#notifications++;
  }

  /** `sent` is the text that went out, which may hold several requests, or none that can be read. */
  expect(answer: Answer, sent: string): void {
    const messages = sent.split("\n").flatMap(messagesIn);
    const ids = messages.flatMap((message) =>
      message.kind === "request" ? [idKey(message.id)] : [],
    );
    if (messages.length > 0 && ids.length === 0) {
      this.notified();
      return answer.finish();
    }
    this.#waiting.set(answer, new Set(ids));
    answer.onChange(() => {
      if (!answer.over || !this.#waiting.delete(answer)) return;
      // Only the recent ones matter, and a watcher runs for months.
      if (this.#spent.size > 10_000) this.#spent.clear();
      for (const id of ids) this.#spent.add(id);
    });
  }

  /** The step to which something without an id most likely belongs. */
  get latest(): Answer | undefined {
    return this.#candidates().at(-1);
  }

  ownerOf(message: Message): Answer | undefined {
    if (!isResponse(message)) return this.#concerned(message) ?? this.latest;
    const key = idKey(message.id);
    for (const [answer, ids] of this.#waiting) {
      if (!ids.has(key)) continue;
      this.#notifications = 0;
      return answer;
    }
    if ((message.id ?? null) === null && this.#notifications > 0) {
      this.#notifications--;
      return undefined;
    }
    // A server that mangles ids has still answered, and the rules say what is wrong with it.
    return this.#spent.has(key) ? undefined : this.#candidates()[0];
  }

  deliver(answer: Answer, message: Message): void {
    const ids = this.#waiting.get(answer);
    if (!ids || !isResponse(message)) return answer.take(message);
    const key = idKey(message.id);
    const own = answer.request?.id;
    // Another request of the same write has its own response.
    answer.take(message, own === undefined || key === idKey(own) || !ids.has(key));
    if (!ids.delete(key)) ids.delete([...ids][0] ?? "");
    if (ids.size === 0) answer.finish();
  }

  finishAll(failure?: Failure): void {
    for (const answer of this.#waiting.keys()) answer.finish(failure);
  }

  #concerned({ value }: Message): Answer | undefined {
    const subscription = at(value, "params", "_meta", META.subscriptionId);
    const token = at(value, "params", "progressToken");
    return [...this.#waiting.keys()].find(
      ({ request }) =>
        (subscription !== undefined && subscription === request?.id) ||
        (token !== undefined && token === at(request, "params", "_meta", "progressToken")),
    );
  }

  #candidates(): Answer[] {
    const all = [...this.#waiting.keys()].filter(({ failure }) => !failure);
    const brief = all.filter(({ request }) => request?.method !== "subscriptions/listen");
    return brief.length > 0 ? brief : all.filter(({ messages }) => messages.length === 0);
  }
}
