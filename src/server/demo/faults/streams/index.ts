import { setTimeout as sleep } from "node:timers/promises";
import { span } from "../../../../spec/revisions.ts";
import type { Fault } from "../../switches.ts";
import { ConnectionCut, editAnswer, isStream, messageIn } from "../../wrap.ts";

const IDLE_LIMIT_MS = 1500;

const delivery: Fault = {
  name: "streams/delivery",
  summary: "Holds back a call's events, and sends them all with the result.",
  trips: ["streams/delivery"],
  transports: ["http"],
  revisions: span("2025-03-26"),
  needs: { streams: true },
  ...editAnswer((answer, request) => {
    const { body } = answer;
    if (!isStream(body) || messageIn(request)?.value.method !== "tools/call") return;
    answer.body = (async function* () {
      let held = "";
      for await (const event of body) {
        held += event.toString();
        // A request of the server's own has to go out, or the call would never end.
        if (!/"id":/.test(event.toString())) continue;
        yield held;
        held = "";
      }
      yield held;
    })();
  }),
};

const idle: Fault = {
  name: "streams/idle",
  summary: "Cuts a stream that has been quiet for a second and a half.",
  trips: ["streams/idle"],
  transports: ["http"],
  revisions: span("2025-03-26"),
  needs: { streams: true, idleMs: 5000 },
  ...editAnswer((answer, request) => {
    const { body } = answer;
    const listens =
      request.method === "GET" || messageIn(request)?.value.method === "subscriptions/listen";
    if (!isStream(body) || !listens) return;
    answer.body = (async function* () {
      for (const events = body[Symbol.asyncIterator](); ;) {
        const next = await Promise.race([
          events.next(),
          sleep(IDLE_LIMIT_MS, undefined, { ref: false }),
        ]);
        if (!next) throw new ConnectionCut();
        if (next.done) return;
        yield next.value;
      }
    })();
  }),
};

export const streamsFaults: Fault[] = [delivery, idle];
