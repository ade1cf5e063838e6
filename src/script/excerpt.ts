/** Picks from a capture the exchanges that a script should send. */
import type { SessionState } from "../capture/events.ts";
import type { Exchange } from "../capture/exchange.ts";
import type { Capture } from "../capture/open.ts";
import { Transcript } from "../capture/transcript.ts";
import { WitnessError } from "../errors.ts";
import type { ReportTarget } from "../results/run.ts";
import { withSources } from "./recorded.ts";
import { lacksBody } from "./step.ts";

/** A longer script is of no use to a reader. */
const MAX_EXCHANGES = 1000;

export interface ScriptExcerpt {
  exchanges: Exchange[];
  /** The server's command, on stdio. */
  target?: ReportTarget;
}

interface Place {
  session: SessionState;
  channel: number;
}

/** Every MCP exchange, or the one with this number and those that it depends on. */
export async function excerptOf(capture: Capture, number?: number): Promise<ScriptExcerpt> {
  const places = new Map<Exchange, Place>();
  const commands = new Map<number, string[]>();
  const transcript = new Transcript(capture.header, ({ exchange, session, channel, type }) => {
    const wanted = exchange.number !== undefined && exchange.number <= (number ?? Infinity);
    if (wanted && type !== "login" && !places.has(exchange))
      places.set(exchange, { session, channel });
  });
  for await (const batch of capture.frames) {
    for (const frame of batch) {
      if (frame.kind === "spawn") commands.set(frame.channel, frame.command);
      transcript.push(frame);
    }
    if (number === undefined && places.size > MAX_EXCHANGES) break;
  }
  transcript.end();

  const exchanges = number === undefined ? whole(places) : leadingTo(number, places);
  const unknown = exchanges.find(
    (one) =>
      one.transport === "http" &&
      lacksBody(one.request.method, one.request.headers, one.request.body),
  );
  if (unknown) {
    throw new WitnessError(
      `The file does not hold the body of exchange ${unknown.number} as text, so it cannot be sent again.`,
      "Record the session with `mcp-witness record`, which keeps every body.",
    );
  }
  const [first] = exchanges;
  const command = first && commands.get(places.get(first)?.channel ?? -1);
  return { exchanges, target: command && { kind: "stdio", command } };
}

const PICK_ONE = "Pick one exchange with --exchange N. `mcp-witness view FILE` lists them.";

function whole(places: Map<Exchange, Place>): Exchange[] {
  if (places.size === 0)
    throw new WitnessError("The file holds no MCP exchange.", "Check that it is the right file.");
  if (places.size > MAX_EXCHANGES) {
    throw new WitnessError(
      `The file holds over ${MAX_EXCHANGES} exchanges, which is the limit for a script.`,
      PICK_ONE,
    );
  }
  const peers = [...places].map(([{ transport }, { channel }]) =>
    transport === "stdio" ? channel : transport,
  );
  if (new Set(peers).size > 1) {
    throw new WitnessError(
      "The file holds several server processes, and a script starts one.",
      PICK_ONE,
    );
  }
  return [...places.keys()];
}

function leadingTo(number: number, places: Map<Exchange, Place>): Exchange[] {
  const [last, place] = [...places].find(([exchange]) => exchange.number === number) ?? [];
  if (!last || !place) {
    throw new WitnessError(
      `The file has no exchange ${number}: it holds ${places.size}.`,
      PICK_ONE,
    );
  }
  const earlier = [...places].flatMap(([one, { session }]) =>
    session === place.session ? one : [],
  );
  const opening = place.session.opening.filter((one) => one !== last && places.has(one));
  return withSources([...opening, last], earlier);
}
