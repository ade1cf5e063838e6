/** A client that asks the same thing over and over, and gets the same answer. */
import type { SessionState } from "../../../capture/events.ts";
import { Recent } from "../../../capture/recent.ts";
import { at, brief, isObject, stringAt, type Json } from "../../../wire/json.ts";
import type { Finding } from "../../../results/findings.ts";
import type { ObservedCall } from "./calls.ts";
import { Examples } from "./examples.ts";
import { span, type Finder } from "./finder.ts";

const LONGEST_CYCLE = 4;
const LEAST_ROUNDS = 10;
/** Slower than this, repetition is polling. */
const LONGEST_PAUSE_MS = 20_000;
const MAX_LOOPS = 10;
/** These are meant to be repeated. */
const POLLS = ["ping", "tasks/get"];

interface Loop {
  cycle: ObservedCall[];
  calls: number;
  from: number;
  to: number;
  examples: Examples;
}

interface History {
  recent: ObservedCall[];
  /** For each length of cycle, the loop that is running. */
  running: (Loop | undefined)[];
}

function same(a: Json | undefined, b: Json | undefined): boolean {
  if (Array.isArray(a) && Array.isArray(b)) {
    return a.length === b.length && a.every((item, index) => same(item, b[index]));
  }
  if (!isObject(a) || !isObject(b)) return a === b;
  // `_meta` holds progress tokens and traces, which differ each time.
  for (const key in a) if (key !== "_meta" && !same(a[key], b[key])) return false;
  for (const key in b) if (key !== "_meta" && !(key in a)) return false;
  return true;
}

function repeats(a: ObservedCall, b: ObservedCall): boolean {
  return (
    a.request.method === b.request.method &&
    a.failure === b.failure &&
    same(a.request.params, b.request.params) &&
    (a.failure !== undefined || same(a.response?.value.result, b.response?.value.result))
  );
}

function label({ request: { method, params } }: ObservedCall): string {
  const target = stringAt(params, "name") ?? stringAt(params, "uri");
  return target === undefined ? method : `${method} ${brief(target)}`;
}

function causeOf(cycle: ObservedCall[]): [id: string, pointsAt: string] {
  if (cycle.some(({ request }) => request.method === "initialize")) {
    return [
      "reconnect-loop",
      "a client that starts again after each failure, with no limit and no back-off",
    ];
  }
  if (cycle.every(({ request }) => at(request.params, "cursor") !== undefined)) {
    return ["cursor-loop", "a cursor that never advances, and a client that does not notice"];
  }
  return cycle.some(({ failure }) => failure)
    ? ["retry-loop", "a client or a model that retries an error which will not go away"]
    : ["call-loop", "a client or a model that does not take in the answer"];
}

function describe({ cycle, calls, from, to, examples }: Loop): Finding {
  const [id, pointsAt] = causeOf(cycle);
  const failure = cycle.find((call) => call.failure)?.failure;
  const rounds = Math.floor(calls / cycle.length).toLocaleString("en");
  const what = cycle.map(label).join(", then ");
  const message = `The client sent ${what} ${rounds} times in ${span(to - from)}, with the same params, and got ${failure ?? "the same result"} each time.`;
  return { kind: "loop", id, message, pointsAt, ...examples.summary() };
}

export function loops(): Finder {
  const histories = new Recent<string | number, History>(200);
  const working = new WeakSet<SessionState>();
  /** Many clients that start at once look like a loop, until their sessions turn out to work. */
  const isCrowd = ({ cycle }: Loop) =>
    cycle.some(({ request, session }) => request.method === "initialize" && working.has(session));
  const longest = new Map<string, Loop>();

  const follow = (history: History, call: ObservedCall) => {
    const { recent, running } = history;
    if (call.sentAt - (recent.at(-1)?.sentAt ?? 0) > LONGEST_PAUSE_MS)
      recent.length = running.length = 0;
    let found = false;
    for (let length = 1; length <= recent.length; length++) {
      const earlier = recent[recent.length - length];
      if (!earlier || !repeats(earlier, call)) {
        running[length] = undefined;
        continue;
      }
      const loop = (running[length] ??= {
        cycle: recent.slice(-length),
        calls: length,
        from: earlier.sentAt,
        to: 0,
        examples: new Examples(recent.slice(-length)),
      });
      loop.calls++;
      loop.examples.add(call);
      loop.to = call.sentAt;
      // A cycle of one is a cycle of two as well, and only the shortest counts.
      if (!found && loop.calls >= LEAST_ROUNDS * length) keep(loop);
      found ||= loop.calls >= LEAST_ROUNDS * length;
    }
    if (recent.push(call) > LONGEST_CYCLE) recent.shift();
  };

  const keep = (loop: Loop) => {
    const name = loop.cycle.map(label).sort().join();
    const known = longest.get(name);
    if (known ? loop.calls > known.calls : longest.size < MAX_LOOPS) longest.set(name, loop);
  };

  return {
    call(call) {
      if (POLLS.includes(call.request.method)) return;
      if (call.request.method !== "initialize" && !call.failure) working.add(call.session);
      const fresh = (): History => ({ recent: [], running: [] });
      follow(histories.obtain(call.session.id, fresh), call);
      // Handshakes that lead to no working request loop across sessions.
      if (call.request.method === "initialize" || call.failure) {
        follow(histories.obtain(call.place, fresh), call);
      } else histories.delete(call.place);
    },
    findings: () =>
      [...longest.values()]
        .filter((loop) => !isCrowd(loop))
        .sort((a, b) => b.calls - a.calls)
        .map(describe),
  };
}
