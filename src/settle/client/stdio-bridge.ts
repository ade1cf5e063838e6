/** A program for the client to start as its server. It only joins its streams to a socket of ours. */
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { basename, join } from "node:path";
import { Writable } from "node:stream";
import type { Tape } from "../../capture/tape.ts";
import type { StdioTarget } from "../../client/target.ts";
import { relayStdio, type RecordedProcess } from "../../record/wrapper.ts";
import { word } from "../../script/shell/words.ts";

const WINDOWS = process.platform === "win32";
const EXIT_GRACE_MS = 1000;

const bridgeSource = (socket: string) => `
import { connect } from "node:net";
const socket = connect({ path: ${JSON.stringify(socket)}, allowHalfOpen: true });
process.stdin.pipe(socket).pipe(process.stdout);
socket.on("end", () => process.stdout.write("", () => process.exit()));
socket.on("error", () => process.exit(1));
`;

/**
 * Each start of the returned command starts `target` here, where its traffic goes on the tape.
 * `close` throws if the target could not be started.
 */
export async function bridgeTo(target: StdioTarget, tape: Tape, folder: string) {
  const socket = WINDOWS ? `\\\\.\\pipe\\${basename(folder)}` : join(folder, "socket");
  const bridge = join(folder, "bridge.mjs");
  const command = join(folder, WINDOWS ? "server.cmd" : "server");
  writeFileSync(bridge, bridgeSource(socket));
  const launcher = WINDOWS
    ? `@"${process.execPath}" "${bridge}"\r\n`
    : `#!/bin/sh\nexec ${word(process.execPath)} ${word(bridge)}\n`;
  writeFileSync(command, launcher, { mode: 0o700 });

  const started: Promise<RecordedProcess>[] = [];
  const listener = createServer({ allowHalfOpen: true }, (client) => {
    client.on("error", () => {});
    const stderr = new Writable({ write: (_bytes, _encoding, done) => done() });
    const starting = relayStdio(target, { stdin: client, stdout: client, stderr }, tape);
    started.push(starting);
    starting
      .then(({ exited }) => exited)
      .then(
        () => client.end(),
        () => client.destroy(),
      );
  });
  await once(listener.listen(socket), "listening");
  return {
    command,
    async close(): Promise<void> {
      listener.close();
      for (const server of await Promise.all(started)) {
        server.kill("SIGTERM");
        const timer = setTimeout(() => server.kill("SIGKILL"), EXIT_GRACE_MS);
        await server.exited;
        clearTimeout(timer);
      }
    },
  };
}
