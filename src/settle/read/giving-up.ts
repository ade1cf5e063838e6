/** Finds the requests that the client stopped waiting for. */
import { HEADER } from "../../spec/names.ts";
import { header } from "../../wire/headers.ts";
import { at, stringAt } from "../../wire/json.ts";
import { idKey } from "../../wire/jsonrpc.ts";
import { asks, carrierOf, type Turn } from "./turns.ts";

/** Whatever the server does with a request after this moment is a consequence, and no cause. */
export function markGivingUp(turns: Turn[]): void {
  const sessions = new Map<string | number, Map<unknown, Turn>>();
  for (const turn of turns) {
    const key = header(turn.step.headers, HEADER.session) ?? turn.url ?? turn.channel;
    const requests = sessions.get(key) ?? new Map<unknown, Turn>();
    sessions.set(key, requests);
    if (turn.step.verb === "DELETE") for (const other of requests.values()) giveUp(other, turn.at);
    for (const message of turn.sent) {
      if (message.kind === "request") requests.set(idKey(message.id), turn);
      if (message.value.method !== "notifications/cancelled") continue;
      const other = requests.get(idKey(at(message.value, "params", "requestId")));
      if (!other) continue;
      other.cancelled ??= {
        at: turn.at,
        reason: stringAt(message.value, "params", "reason") ?? "",
      };
      giveUp(other, turn.at);
    }
    const { ending, endedAt } = carrierOf(turn);
    if (ending === "client-closed" && endedAt !== undefined) giveUp(turn, endedAt);
  }
}

function giveUp(turn: Turn, when: number): void {
  const { responses, answeredAt = Infinity, head, headAt = Infinity } = turn;
  const listens = turn.sent.some(({ value }) => value.method === "subscriptions/listen");
  const answered = responses.length > 0 && answeredAt <= when;
  const refused = (head?.status ?? 0) >= 300 && headAt <= when;
  const ended = (carrierOf(turn).endedAt ?? Infinity) < when;
  if (!asks(turn) || listens || answered || refused || ended) return;
  turn.gaveUpAt = Math.min(when, turn.gaveUpAt ?? Infinity);
}
