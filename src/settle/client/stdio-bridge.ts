/** Lets the client start "its" stdio server, while we run the real command and tape its traffic. */
import { Writable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import type { Tape } from "../../capture/tape.ts";
import type { StdioTarget } from "../../client/target.ts";
import { relayStdio, type RecordedProcess } from "../../record/wrapper.ts";
import { listenAsCommand } from "../../server/kit/transports/relay.ts";

const EXIT_GRACE_MS = 1000;

const sink = (take: (bytes: Buffer) => void) =>
  new Writable({ write: (bytes: Buffer, _encoding, done) => (take(bytes), done()) });

/** Each start of the returned command starts `target`. `close` throws if it could not be started. */
export async function bridgeTo(target: StdioTarget, tape: Tape) {
  const started: Promise<RecordedProcess>[] = [];
  const relay = await listenAsCommand((client) => {
    client.on("error", () => {});
    // What the server writes after the client has died still belongs in the recording.
    const stdout = sink((bytes) => client.writable && client.write(bytes));
    const starting = relayStdio(target, { stdin: client, stdout, stderr: sink(() => {}) }, tape);
    started.push(starting);
    starting
      .then(({ exited }) => exited)
      .then(
        () => client.end(),
        () => client.destroy(),
      );
  });
  return {
    command: relay.command,
    async close(): Promise<void> {
      try {
        for (const server of await Promise.all(started)) {
          for (const signal of ["SIGTERM", "SIGKILL"] as const) {
            const ended = await Promise.race([
              server.exited,
              sleep(EXIT_GRACE_MS, false, { ref: false }),
            ]);
            if (!ended) server.kill(signal);
          }
          await server.exited;
        }
      } finally {
        await relay.close();
      }
    },
  };
}
