/** One side is on Streamable HTTP, and the other on the HTTP+SSE transport of 2024-11-05. */
import { conductChecks } from "../../checks/settle/conduct.ts";
import { LATEST } from "../../spec/revisions.ts";
import { header } from "../../wire/headers.ts";
import type { LiveServer } from "../play/live-server.ts";
import type { Replays } from "../play/replays.ts";
import { endpointNamedBy, pathOf, type Turn } from "../read/turns.ts";
import { atOpening, rulingFor, type KnownCause } from "./cause.ts";

async function oldStream(live: LiveServer, side: Replays | undefined): Promise<Turn[] | undefined> {
  const run = await side?.once([live.stream()], 2000);
  return run?.turns.some(endpointNamedBy) ? run.turns : undefined;
}

async function streamableGreeting(live: LiveServer): Promise<Turn[] | undefined> {
  for (const revision of [LATEST.legacy, LATEST.modern]) {
    const run = await live.front.once([live.greeting(revision)]);
    if (!run.symptom) return run.turns;
  }
  return undefined;
}

/** An HTTP+SSE server has no reason to refuse a GET in JSON-RPC, or to allow only POST. */
function refusesAsStreamable({ head, responses }: Turn): boolean {
  if (head?.status !== 400 && head?.status !== 405) return false;
  return responses.length > 0 || /POST/i.test(header(head.headers, "allow") ?? "");
}

export const clientOnOldTransport: KnownCause = async (context) => {
  const { file, dispute, live } = context;
  const { turn } = dispute;
  const onlyListens = file.turns.every(({ step }) => step.verb === "GET");
  const status = turn.head?.status ?? 0;
  if (!onlyListens || !atOpening(context) || endpointNamedBy(turn) || [401, 403].includes(status))
    return undefined;
  const control = live && (await streamableGreeting(live));
  if (live ? !control : !refusesAsStreamable(turn)) return undefined;
  if (live && (await oldStream(live, live.direct ?? live.front))) return undefined;
  return rulingFor(context, {
    check: conductChecks.address,
    message: "The client is set to the HTTP+SSE transport, and the server speaks Streamable HTTP.",
    proof: [
      "The client opens with a GET and waits for an endpoint event.",
      control && "A POST to the same URL opens a session.",
    ],
    fix: "Set the client's transport to Streamable HTTP, which settings often call `http`.",
    control,
  });
};

export const serverOnOldTransport: KnownCause = async (context) => {
  const { file, dispute, live } = context;
  const { turn, symptom } = dispute;
  // A client that posts elsewhere after an endpoint event is on HTTP+SSE itself.
  const stream = file.turns.find(endpointNamedBy);
  if (stream && pathOf(stream.url) !== pathOf(turn.url)) return undefined;
  const turnedAway =
    [400, 404, 405].includes(symptom.status ?? 0) || /^event: ?endpoint/m.test(turn.text);
  if (!live || turn.step.verb !== "POST" || !atOpening(context) || !turnedAway) return undefined;
  if (await streamableGreeting(live)) return undefined;
  const control = await oldStream(live, live.front);
  return (
    control &&
    rulingFor(context, {
      check: conductChecks.address,
      message:
        "The client is set to Streamable HTTP, and the server speaks only the HTTP+SSE transport at this URL.",
      proof: ["A GET to the same URL opens a stream that names an endpoint."],
      fix: "Set the client's transport to `sse`, or give it the server's Streamable HTTP URL if there is one.",
      control,
    })
  );
};
