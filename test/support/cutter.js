// A TCP relay in front of a server, with which a test really cuts, stalls or refuses connections.
import { once } from "node:events";
import net from "node:net";
import { onTestFinished } from "vitest";

export async function cutterFor(url) {
  /** Each client's socket, with its socket to the server. */
  const sockets = new Map();
  const cutter = {
    /** Where it relays to. Set it again after a restart. */
    target: url,
    /** While true, new connections are reset. */
    down: false,
    /** Resets every connection. */
    cut() {
      for (const client of sockets.keys()) client.resetAndDestroy();
      sockets.clear();
    },
    /** Lets the open connections stay open, and bring no more answers. */
    stall() {
      for (const server of sockets.values()) server.unpipe();
    },
  };
  const relay = net.createServer({ noDelay: true }, (client) => {
    if (cutter.down) return client.resetAndDestroy();
    const server = net.connect({
      port: new URL(cutter.target).port,
      host: "127.0.0.1",
      noDelay: true,
    });
    sockets.set(client, server);
    client.on("end", () => sockets.delete(client)).on("finish", () => sockets.delete(client));
    for (const [from, to] of [
      [client, server],
      [server, client],
    ]) {
      from.pipe(to);
      from.on("error", () => to.destroy());
    }
    client.on("close", () => (sockets.delete(client), server.destroy()));
  });
  await once(relay.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => (cutter.cut(), void relay.close()));
  cutter.url = `http://127.0.0.1:${relay.address().port}${new URL(url).pathname}`;
  return cutter;
}
