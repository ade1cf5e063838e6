import { createServer } from "node:net";
import { redactorFor } from "../capture/redact.ts";
import { basicLogin } from "../client/route.ts";
import { headersOf, type HttpTarget } from "../client/target.ts";
import { WitnessError } from "../errors.ts";
import { bindLoopback, type Allowed, type Listener } from "../server/listen.ts";
import type { Header } from "../wire/headers.ts";
import { isLoopback } from "../wire/hosts.ts";
import { Connection } from "./connection.ts";
import { Recording, type RecordOptions } from "./recording.ts";
import { upstreamOf } from "./upstream.ts";

export interface RecordHttpOptions extends RecordOptions, Allowed {
  /** Any free port, unless given. */
  port?: number;
}

/** Starts a reverse proxy on loopback. Give the client its `url` in place of the server's. */
export async function recordHttp(
  target: HttpTarget,
  options: RecordHttpOptions,
): Promise<Listener> {
  const url = new URL(target.url);
  const login = basicLogin(url);
  const added: Header[] = [...headersOf(target)];
  if (login) added.push(["Authorization", login]);
  const notes = [`The recorder rewrote Host to ${url.host}.`];
  if (added.length > 0) {
    notes.push(`The recorder added, where missing: ${added.map(([name]) => name).join(", ")}.`);
  }

  const upstream = upstreamOf(url, target.ca);
  const server = createServer({ allowHalfOpen: true, noDelay: true });
  const origin = await bindLoopback(server, options.port ?? 0);
  const redactor = redactorFor({ ...target, headers: added });
  let recording: Recording;
  try {
    if (isLoopback(url.hostname) && url.port === new URL(origin).port) {
      throw new WitnessError(
        "The recorder would forward to itself: --port is the server's own port.",
        "Give --port another, or leave it out.",
      );
    }
    recording = new Recording(options, redactor, notes);
  } catch (error) {
    server.close();
    throw error;
  }

  const { tape, notice } = recording;
  const path = url.pathname + url.search;
  const shownPath = options.redact === false ? path : redactor.url(path);
  const relay = { url, shownPath, upstream, added, allowed: options, tape, warn: notice };
  const connections = new Set<Connection>();
  server.on("connection", (socket) => {
    const connection = new Connection(socket, relay);
    connections.add(connection);
    socket.on("close", () => connections.delete(connection));
  });
  return {
    url: origin + shownPath,
    async close() {
      server.close();
      for (const open of [...connections]) await open.close("unknown", "the recorder was stopped");
      recording.close();
    },
  };
}
