import { httpClauses } from "../../checks/http/clauses.ts";
import { deploymentChecks } from "../../checks/settle/deployment.ts";
import { settingFor } from "../../client/deployment.ts";
import { SLOT } from "../../script/slots.ts";
import { endpointNamedBy, pathOf, type Turn } from "../read/turns.ts";
import { failsAlike, rulingFor, type DisputeContext, type KnownCause } from "./cause.ts";

/** The leading parts of the stream's path that the endpoint lacks, the longest first. */
function lostPrefixes(streamPath: string, endpoint: string): string[] {
  const parts = streamPath.split("/").slice(1, -1);
  return parts
    .map((_, at) => `/${parts.slice(0, parts.length - at).join("/")}`)
    .filter((prefix) => endpoint.startsWith("/") && !endpoint.startsWith(`${prefix}/`));
}

function onOtherOrigin(context: DisputeContext, stream: Turn, endpoint: string) {
  const { url = "", events = [] } = stream;
  const origin = URL.canParse(endpoint, url) ? new URL(endpoint, url).origin : undefined;
  // Messages on the stream show that the client did post there, where the file could not see it.
  const used = events.filter(({ item }) => item.kind === "event").length > 1;
  if (!origin || origin === new URL(url).origin || used) return undefined;
  return rulingFor(context, {
    check: deploymentChecks.address,
    party: "server",
    clause: httpClauses.sseEndpointEvent,
    message: `The server's endpoint event names another origin, ${origin}.`,
    proof: [
      "Clients refuse to post to another origin than that of the stream, or cannot reach it.",
    ],
    fix: "Have the server name its endpoint by a path alone.",
    repro: { expected: "endpoint", assertion: '.body | test("event: ?endpoint\\\\s+data: ?/")' },
  });
}

/** The `endpoint` event of an HTTP+SSE stream leads nowhere. */
export const deadEndpoint: KnownCause = async (context) => {
  const { dispute, live } = context;
  const { turn, session, symptom } = dispute;
  const stream = turn.stream ?? turn;
  const endpoint = endpointNamedBy(stream);
  if (endpoint === undefined) return undefined;
  if (turn === stream) return onOtherOrigin(context, stream, endpoint);
  const open = (stream.endedAt ?? Infinity) > turn.at;
  const nowhere =
    [404, 405].includes(symptom.status ?? 0) &&
    !/session/i.test(turn.text.replace(/session_?id=/gi, ""));
  if (session.length > 2 || !open || !nowhere) return undefined;

  const steps = await live?.recorded();
  const front = steps && (await live?.front.once(steps));
  if (front && !failsAlike(front, dispute)) return undefined;
  const prefixes = lostPrefixes(live?.path ?? pathOf(stream.url), endpoint);
  let found: { prefix: string; turns: Turn[] } | undefined;
  for (const prefix of prefixes) {
    const url = prefix + SLOT.endpoint;
    const mended = steps?.map((step) => (step.verb === "GET" ? step : { ...step, url }));
    const turns = mended && !found ? (await live?.front.once(mended, 300))?.turns : undefined;
    if (turns && (turns.at(-1)?.head?.status ?? 500) < 300) found = { prefix, turns };
  }
  const direct = steps && (await live?.direct?.once(steps));
  const byProxy = direct !== undefined && !direct.symptom;
  const prefix = live ? found?.prefix : prefixes[0];
  const path = pathOf(turn.url);
  return rulingFor(context, {
    check: deploymentChecks.address,
    party: byProxy ? "intermediary" : "server",
    message: prefix
      ? `The endpoint event names the path ${path}, which lacks the prefix ${prefix} that the stream is served under.`
      : `The endpoint event names the path ${path}, where nothing takes the client's messages.`,
    proof: [
      found && "With the prefix in front, the same POST is accepted.",
      byProxy && "Straight at the server, the session works.",
      "The client posts where it is told to.",
    ],
    fix: settingFor("prefix"),
    trial: front?.turns,
    control: byProxy ? direct.turns : found?.turns,
    repro: { expected: "accepted", assertion: ".status >= 200 and .status < 300" },
  });
};
