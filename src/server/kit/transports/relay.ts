/** Serves stdio to a client that starts its server itself, while the server stays in our process. */
import { once } from "node:events";
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer, type Socket } from "node:net";
import { join } from "node:path";
import type { Channel, Tape } from "../../../capture/tape.ts";
import { TemporaryFolder } from "../../../temporary-folder.ts";
import type { Server } from "../server.ts";
import { serveStdio } from "./stdio.ts";

export interface Relay {
  /** A program that takes no arguments. It passes its standard streams on to us, byte for byte. */
  command: string;
  close(): Promise<void>;
}

const WINDOWS = process.platform === "win32";

/** A socket ends in the same way however the relay was stopped, so the relay notes how in a file. */
const script = (address: string, note: string) => `
const socket = require("net").connect(${JSON.stringify(address)});
let noted = false;
const note = (how) => noted || (require("fs").writeFileSync(${JSON.stringify(note)}, how), (noted = true));
process.stdin.on("end", () => note("eof"));
process.on("SIGTERM", () => (note("SIGTERM"), process.exit(143)));
process.stdin.pipe(socket).on("close", () => process.stdin.destroy()).pipe(process.stdout);
`;

function writeProgram(folder: string, source: string): string {
  writeFileSync(join(folder, "relay.cjs"), source);
  const program = join(folder, WINDOWS ? "server.cmd" : "server");
  const launcher = WINDOWS
    ? `@"${process.execPath}" "%~dp0relay.cjs"\r\n`
    : `#!/bin/sh\nexec '${process.execPath.replaceAll("'", "'\\''")}' "\${0%/*}/relay.cjs"\n`;
  writeFileSync(program, launcher, { mode: 0o700 });
  return program;
}

/**
 * `serve` gets the streams of each start of the command. Once they end, `ending` says how the relay
 * was stopped: "eof", or the name of a signal.
 */
export async function listenAsCommand(
  serve: (socket: Socket, ending: () => string) => void,
): Promise<Relay> {
  const folder = new TemporaryFolder("relay");
  const address = join(WINDOWS ? "\\\\.\\pipe" : "", folder.path, "socket");
  const note = join(folder.path, "ending");
  const sockets = new Set<Socket>();
  const ending = () => {
    const how = existsSync(note) ? readFileSync(note, "utf8") : "SIGKILL";
    rmSync(note, { force: true });
    return how;
  };
  const listener = createServer({ allowHalfOpen: true }, (socket) => {
    sockets.add(socket.on("close", () => sockets.delete(socket)));
    serve(socket, ending);
  });
  await once(listener.listen(address), "listening");
  return {
    command: writeProgram(folder.path, script(address, note)),
    async close() {
      for (const socket of sockets) socket.destroy();
      await once(listener.close(), "close");
      folder.remove();
    },
  };
}

export async function serveRelayed(server: Server, tape?: Pick<Tape, "open">): Promise<Relay> {
  let closed = false;

  async function serve(socket: Socket, endingOf: () => string): Promise<void> {
    const record = tape?.open();
    record?.({ kind: "spawn", command: [server.definition.info.name] });
    let ending = "";
    const channel: Channel = (frame) => {
      if (frame.kind !== "eof") return record?.(frame);
      ending = endingOf();
      record?.(ending === "eof" ? frame : { kind: "exit", code: null, signal: ending });
    };
    await serveStdio(server, { input: socket, output: socket, channel, shared: true });
    if (!closed && ending === "eof") record?.({ kind: "exit", code: 0, signal: null });
  }

  const relay = await listenAsCommand((socket, ending) => void serve(socket, ending));
  return {
    command: relay.command,
    async close() {
      await server.close();
      closed = true;
      await relay.close();
    },
  };
}
