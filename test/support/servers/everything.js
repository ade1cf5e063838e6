// The official server-everything over HTTP, made to bind loopback and print its URL first.
import { Server } from "node:net";

const { listen } = Server.prototype;
Server.prototype.listen = function () {
  const path = process.argv[2] === "sse" ? "sse" : "mcp";
  return listen.call(this, 0, "127.0.0.1", () => {
    process.stdout.write(`http://127.0.0.1:${this.address().port}/${path}\n`);
  });
};
console.log = () => {};

const transport = process.argv[2] === "sse" ? "sse" : "streamableHttp";
await import(`@modelcontextprotocol/server-everything/dist/transports/${transport}.js`);
