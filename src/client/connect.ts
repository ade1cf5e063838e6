/** Opens a working session in whichever era and transport a server speaks. */
import { EXIT, WitnessError } from "../errors.ts";
import { eraOf, LATEST, MODERN, type Revision } from "../spec/revisions.ts";
import type { Dialer } from "./dialer.ts";
import { problemOf } from "./problem.ts";
import type { Session, SessionOptions } from "./session.ts";
import { TwoEndpointWire } from "./wires/two-endpoints.ts";

export interface ConnectOptions extends SessionOptions {
  revision?: Revision;
}

/** The statuses with which an HTTP+SSE server answers a POST to its stream's URL. */
export function mayBeSse({ greeting, transport }: Session): boolean {
  return transport === "http" && [400, 404, 405].includes(greeting?.status ?? 0);
}

/** Whether a session got as far as a stream that names an endpoint. */
export function foundSse({ wire }: Session): boolean {
  return wire instanceof TwoEndpointWire && wire.endpoint !== undefined;
}

/** Whether the GET that opens an HTTP+SSE session got no answer at all. */
export function gotNoStream({ wire }: Session): boolean {
  return wire instanceof TwoEndpointWire && wire.stream.exchange.response === undefined;
}

/** Throws a `WitnessError` with the cause and the next step if there is no way in. */
export async function connect(dialer: Dialer, options: ConnectOptions = {}): Promise<Session> {
  // A modern request may kill a legacy process, and an HTTP+SSE server is legacy.
  const modern = MODERN.toReversed();
  const eras = {
    http: [...modern, LATEST.legacy],
    stdio: [LATEST.legacy, ...modern],
    sse: [LATEST.legacy],
  }[dialer.transport];
  const failed: Session[] = [];
  const tried = async (revision: Revision): Promise<Session | undefined> => {
    const session = await dialer.open(revision, options);
    const described = eraOf(revision) === "legacy" || session.greeting?.result?.capabilities;
    if (session.ready && described) return session;
    failed.push(session);
    await session.close();
    return undefined;
  };
  for (const revision of options.revision ? [options.revision] : eras) {
    const session = await tried(revision);
    if (session) return session;
    const failure = failed.at(-1)?.greeting?.failure;
    if (failure && (failure.unsent || dialer.transport === "stdio")) break;
  }
  let telling = failed.find(({ era }) => era === "legacy") ?? failed[0];
  if (telling?.era === "legacy" && mayBeSse(telling)) {
    dialer.transport = "sse";
    const session = await tried(options.revision ?? LATEST.legacy);
    if (session) return session;
    telling = failed.find(foundSse) ?? telling;
    dialer.transport = "http";
  }
  if (!telling) throw new Error("No session was tried");
  const { cause, next, stderr } = problemOf(telling);
  const told = stderr ? `${cause}\nIts standard error ends:\n${stderr}` : cause;
  throw new WitnessError(told, next, EXIT.noVerdict);
}
