/** Hands each message to the answer that it belongs to, where all of them come by one channel. */
import { messagesSent, Pairing } from "../../capture/pairing.ts";
import { META } from "../../spec/names.ts";
import { at } from "../../wire/json.ts";
import { idKey, isResponse, type Message } from "../../wire/jsonrpc.ts";
import type { Answer } from "../answer.ts";
import type { Failure } from "../failure.ts";

export class SharedChannel {
  readonly #pairing = new Pairing<Answer>(true);
  /** The answers that wait, oldest first, with the number of responses that each still lacks. */
  readonly #owed = new Map<Answer, number>();
  readonly #batches = new WeakSet<Answer>();

  /** Notes the text that went out, and says whether it calls for a response. */
  expect(answer: Answer, text: string): boolean {
    const messages = messagesSent(text);
    const requests = messages.filter(({ kind }) => kind === "request").length;
    this.#pairing.sent(answer, messages);
    if (messages.length > 0 && requests === 0) return false;
    this.#owed.set(answer, requests);
    if (text.trimStart().startsWith("[")) this.#batches.add(answer);
    answer.onChange(() => answer.over && this.#owed.delete(answer) && this.#pairing.forget(answer));
    return true;
  }

  /** The answer to which something without an id most likely belongs. */
  get latest(): Answer | undefined {
    const all = [...this.#owed.keys()].filter(({ failure }) => !failure);
    const brief = all.findLast(({ request }) => request?.method !== "subscriptions/listen");
    return brief ?? all.findLast(({ messages }) => messages.length === 0);
  }

  /** Call it once for each message. `deliver` may follow later. */
  route(message: Message): { answer: Answer; deliver: () => void } | undefined {
    if (!isResponse(message)) {
      const answer = this.#concerned(message) ?? this.latest;
      return answer && { answer, deliver: () => answer.take(message) };
    }
    const asked = this.#pairing.take(message);
    const guess = asked ? undefined : this.#pairing.guess(message, ({ failure }) => !failure);
    guess?.orElse?.doubt(message);
    const answer = (asked ?? guess)?.by;
    if (!answer || !this.#owed.has(answer)) return undefined;
    const deliver = () => {
      // Another request of the same write has its own response.
      const own = answer.request?.id;
      answer.take(message, !asked || own === undefined || idKey(message.id) === idKey(own));
      const owed = (this.#owed.get(answer) ?? 0) - 1;
      // One error without an id refuses a batch as a whole.
      const refused = this.#batches.has(answer) && (message.id ?? null) === null;
      if (owed > 0 && !refused) this.#owed.set(answer, owed);
      else answer.finish();
    };
    return { answer, deliver };
  }

  finishAll(failure?: Failure): void {
    for (const answer of this.#owed.keys()) answer.finish(failure);
  }

  #concerned({ value }: Message): Answer | undefined {
    const subscription = at(value, "params", "_meta", META.subscriptionId);
    const token = at(value, "params", "progressToken");
    return [...this.#owed.keys()].find(
      ({ request }) =>
        (subscription !== undefined && subscription === request?.id) ||
        (token !== undefined && token === at(request, "params", "_meta", "progressToken")),
    );
  }
}
