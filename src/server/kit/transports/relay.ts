/** Serves stdio to a client that starts its server itself, while the server stays in our process. */
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer, type Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Tape } from "../../../capture/tape.ts";
import { NAME } from "../../../version.ts";
import type { Server } from "../server.ts";
import { serveStdio } from "./stdio.ts";

export interface Relay {
  /** For the client to start. It passes its standard streams on to us, byte for byte. */
  command: string[];
  close(): Promise<void>;
}

const RELAY = `const s = require("net").connect(process.argv[1]);
process.stdin.pipe(s).on("close", () => process.stdin.destroy()).pipe(process.stdout);`;

export async function serveRelayed(server: Server, tape?: Pick<Tape, "open">): Promise<Relay> {
  const folder = mkdtempSync(join(tmpdir(), `${NAME}-`));
  const remove = () => rmSync(folder, { recursive: true, force: true });
  process.on("exit", remove);
  const address = join(process.platform === "win32" ? "\\\\.\\pipe" : "", folder, "stdio");
  const sockets = new Set<Socket>();
  const listener = createServer({ allowHalfOpen: true }, (socket) => {
    sockets.add(socket);
    const channel = tape?.open();
    channel?.({ kind: "spawn", command: [server.definition.info.name] });
    void serveStdio(server, { input: socket, output: socket, channel, shared: true }).then(() => {
      if (sockets.delete(socket)) channel?.({ kind: "exit", code: 0, signal: null });
    });
  });
  await once(listener.listen(address), "listening");
  return {
    command: [process.execPath, "-e", RELAY.replace("\n", " "), address],
    async close() {
      await server.close();
      for (const socket of sockets) socket.destroy();
      sockets.clear();
      await once(listener.close(), "close");
      process.off("exit", remove);
      remove();
    },
  };
}
