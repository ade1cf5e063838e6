import { redactorFor } from "../capture/redact.ts";
import type { HttpTarget } from "../client/target.ts";
import type { Allowed, Listener } from "../server/listen.ts";
import { Recorder, type RecordOptions } from "./recording.ts";
import { credentialsOf, relayHttp } from "./relay.ts";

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
  const added = credentialsOf(target).headersFor(url);
  const notes = [`The recorder rewrote Host to ${url.host}.`];
  if (added.length > 0) {
    notes.push(`The recorder added, where missing: ${added.map(([name]) => name).join(", ")}.`);
  }
  const redactor = redactorFor({ ...target, headers: added });
  const path = url.pathname + url.search;
  const shownPath = options.redact === false ? path : redactor.url(path);

  let recording: Recorder | undefined;
  const begin = () => (recording = new Recorder(options, redactor, notes));
  const relay = await relayHttp(target, { ...options, shownPath }, begin);
  return {
    url: relay.url,
    async close() {
      await relay.close();
      recording?.close();
    },
  };
}
