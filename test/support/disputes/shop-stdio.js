// The shop on stdio. The argument names a quirk.
import { closeSync, openSync, rmSync } from "node:fs";
import { failure, respond } from "./shop.js";

const quirk = process.argv[2];
const say = (message) => process.stdout.write(`${JSON.stringify(message)}\n`);
let held = "";
let ready = false;

// With a lock file named, a second instance does not start.
const lock = process.argv[3];
if (lock) {
  closeSync(openSync(lock, "wx"));
  process.on("exit", () => rmSync(lock));
  process.on("SIGTERM", () => process.exit());
}

function take(line) {
  if (quirk === "no-crlf" && line.endsWith("\r")) return say(failure(null, -32700, "Parse error"));
  if (quirk === "dies-of-text" && !line.startsWith("{")) process.exit(1);
  let message;
  try {
    message = JSON.parse(line);
  } catch {
    return say(failure(null, -32700, "Parse error"));
  }
  const { id, method, params } = message;
  ready ||= method === "notifications/initialized";
  if (quirk === "dies-of-notification" && method === "notifications/cancelled") process.exit(1);
  if (id === undefined || (quirk === "drops-id-0" && !id)) return;
  if (quirk === "dies-of-string-id") id.toFixed();
  if (quirk === "numbers-ids") return say({ ...respond(message), id: Number(id) });
  if (quirk === "strict-handshake" && !ready && method !== "initialize") {
    return say(failure(id, -32600, "Not initialized"));
  }
  if (
    quirk === "closed-meta" &&
    Object.keys(params?._meta ?? {}).some((key) => !key.startsWith("io."))
  ) {
    return say(failure(id, -32602, "Unknown key"));
  }
  if (quirk === "legacy-only" && method === "server/discover") return;
  say(respond(message));
}

process.stdin.setEncoding("utf8").on("data", (chunk) => {
  if (quirk === "one-read-one-message") return take(chunk);
  const lines = (held + chunk).split("\n");
  held = lines.pop();
  lines.forEach(take);
});
