// A TCP relay on loopback that resets, cuts or delays a seeded share of the requests through it.
import { createHash } from "node:crypto";
import { once } from "node:events";
import net from "node:net";

const NOISES = ["reset", "reset after serving", "cut", "cut", "delay", "delay"];
const REQUEST_LINE = /^[A-Z]+ \S+ HTTP\/1\.1\r\n/;

/** Says what happens to the request with this number: a noise, or nothing. */
export function seededNoise(seed, { share = 0.05, longestMs }) {
  return (number) => {
    const bytes = createHash("sha256").update(`${seed} ${number}`).digest();
    const [hit, kind, length] = [0, 4, 8].map((at) => bytes.readUInt32BE(at) / 2 ** 32);
    if (hit >= share) return undefined;
    return { kind: NOISES[Math.floor(kind * NOISES.length)], ms: length * longestMs };
  };
}

/** How much of a chunk gets through a cut. Undefined for a head whose body is still to come. */
function keptOf(chunk) {
  const text = chunk.toString("latin1");
  const bodyAt = text.startsWith("HTTP/1.") ? text.indexOf("\r\n\r\n") + 4 : 0;
  if (bodyAt < chunk.length) return (bodyAt + chunk.length) >> 1;
  return /^HTTP\/1\.. 204|^content-length: 0\r/im.test(text) ? chunk.length >> 1 : undefined;
}

/** `noiseFor(number, text)` is asked for each request, which are counted from 0. */
export async function noisyNetwork(url, noiseFor) {
  const { port, pathname } = new URL(url);
  const network = { requests: 0, disturbed: 0 };
  const sockets = new Set();
  const relay = net.createServer({ noDelay: true }, (client) => {
    const server = net.connect({ port, host: "127.0.0.1", noDelay: true });
    let noise;
    let sending = Promise.resolve();
    const inOrder = (step) => (sending = sending.then(step));
    sockets.add(client);
    client.on("data", (chunk) => {
      const text = chunk.toString("latin1");
      if (REQUEST_LINE.test(text)) {
        noise = noiseFor(network.requests++, text);
        if (noise) network.disturbed++;
      }
      if (noise?.kind === "reset") client.resetAndDestroy();
      else server.write(chunk);
    });
    server.on("data", (chunk) => {
      const { kind, ms } = noise ?? {};
      const kept = kind === "cut" ? keptOf(chunk) : undefined;
      if (kind === "reset after serving") return void client.resetAndDestroy();
      if (kept !== undefined) {
        server.pause();
        return void inOrder(() => client.end(chunk.subarray(0, kept), () => client.destroy()));
      }
      if (kind === "delay") {
        noise = undefined;
        inOrder(() => new Promise((resolve) => setTimeout(resolve, ms).unref()));
      }
      inOrder(() => client.writable && client.write(chunk));
    });
    server.on("close", () => inOrder(() => client.end()));
    client.on("close", () => (sockets.delete(client), server.destroy()));
    for (const socket of [client, server]) socket.on("error", () => {});
  });
  await once(relay.listen(0, "127.0.0.1"), "listening");
  network.url = `http://127.0.0.1:${relay.address().port}${pathname}`;
  network.close = () => {
    for (const socket of sockets) socket.destroy();
    relay.close();
  };
  return network;
}
