import { once } from "node:events";
import { connect, createServer } from "node:net";

/** A relay on loopback that holds every byte for half the round trip, in each direction. */
export async function delayed(url, roundTripMs) {
  const target = new URL(url);
  const later = (act) => setTimeout(act, roundTripMs / 2);
  const relay = createServer({ noDelay: true }, (client) => {
    const server = connect({ host: target.hostname, port: target.port, noDelay: true });
    for (const [from, to] of [
      [client, server],
      [server, client],
    ]) {
      from.on("data", (bytes) => later(() => to.write(bytes)));
      from.on("close", () => later(() => to.end()));
      from.on("error", () => {});
    }
  });
  await once(relay.listen(0, "127.0.0.1"), "listening");
  relay.unref();
  return `http://127.0.0.1:${relay.address().port}${target.pathname}`;
}
