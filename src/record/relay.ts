/** The reverse proxy of a recording: one listener for the server, and one for each origin of its login. */
import { createServer, type Server } from "node:net";
import { setImmediate as afterReading, setTimeout as sleep } from "node:timers/promises";
import { RECORDER_STOPPED, type Tape } from "../capture/tape.ts";
import { HttpLink } from "../client/http.ts";
import { AddressGuard } from "../client/oauth/addresses.ts";
import type { HttpTarget } from "../client/target.ts";
import { WitnessError } from "../errors.ts";
import { bindLoopback, type Allowed, type Listener } from "../server/listen.ts";
import { isLoopback } from "../wire/hosts.ts";
import { Connection, type RelayedOrigin } from "./connection.ts";
import { LoginRelay } from "./login/relay.ts";
import { upstreamOf } from "./upstream.ts";

export interface RelayOptions extends Allowed {
  /** Any free port, unless given. */
  port?: number;
  /** The path and query to give the client, if not the server's own. */
  shownPath?: string;
}

/** Where the frames and the recorder's own remarks go. */
export interface RelayOutput {
  tape: Tape;
  notice: (text: string) => void;
}

/** A server's documents cannot make us open listeners without end. */
const MOST_LISTENERS = 16;
const LAST_READ_MS = 20;

/** What goes with requests that lack it. A refresh is not the client's, so it is not recorded. */
export const credentialsOf = (target: HttpTarget) => new HttpLink(target).credentials;

/** `begin` is called once the port is ours, so that a failure to listen leaves no file behind. */
export async function relayHttp(
  target: HttpTarget,
  options: RelayOptions,
  begin: () => RelayOutput,
): Promise<Listener> {
  const url = new URL(target.url);
  const upstream = upstreamOf(url, target.ca);
  const servers: Server[] = [];
  const connections = new Set<Connection>();
  const listen = async (port: number, relay: () => RelayedOrigin) => {
    const server = createServer({ allowHalfOpen: true, noDelay: true }, (socket) => {
      const connection = new Connection(socket, relay());
      connections.add(connection);
      socket.on("close", () => connections.delete(connection));
    });
    servers.push(server);
    return bindLoopback(server, port);
  };

  const origin = await listen(options.port ?? 0, () => main);
  let output: RelayOutput;
  try {
    if (isLoopback(url.hostname) && url.port === new URL(origin).port) {
      throw new WitnessError(
        "The recorder would forward to itself: --port is the server's own port.",
        "Give --port another, or leave it out.",
      );
    }
    output = begin();
  } catch (error) {
    servers[0]?.close();
    throw error;
  }

  const { tape, notice: warn } = output;
  const guard = new AddressGuard(url);
  const logins: LoginRelay = new LoginRelay(url, tape, warn, async (real) => {
    const clearance =
      servers.length < MOST_LISTENERS
        ? await guard.clear(real)
        : { barred: `the login has named ${MOST_LISTENERS} origins already` };
    if ("barred" in clearance)
      return void warn(`${real.origin} is left out of the recording, since ${clearance.barred}.`);
    const other = {
      url: new URL(real.origin),
      shownPath: "/",
      credentials: undefined,
      loginOnly: true,
    };
    const upstream = upstreamOf(other.url, target.ca, clearance.lookup);
    return listen(0, () => ({ ...main, ...other, upstream }));
  });
  const { shownPath = url.pathname + url.search } = options;
  const credentials = credentialsOf(target);
  if (credentials.login) {
    warn(
      "Requests without a token get that of your stored login. To record the client's own login, add --no-login.",
    );
  }
  const main: RelayedOrigin = {
    url,
    shownPath,
    upstream,
    credentials,
    allowed: options,
    tape,
    logins,
    warn,
  };
  return {
    url: origin + shownPath,
    async close() {
      for (const server of servers) server.close();
      // A client that has just hung up is recorded as having done so.
      await sleep(LAST_READ_MS).then(() => afterReading());
      for (const open of [...connections]) await open.close("unknown", RECORDER_STOPPED);
      await logins.close();
    },
  };
}
