import { createHash } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readCapture } from "../../src/capture/open.ts";
import { joined } from "../support/captures.js";
import { bin, scratch, start, witness } from "../support/command.js";

function wrap(script, options) {
  const out = join(scratch(), "capture.jsonl");
  const words = [bin, "record", "--out", out, "--", process.execPath, "-e", script];
  return { out, ...start(process.execPath, words, options) };
}

test("bytes that are not text pass both ways, with stderr and the exit code", async () => {
  const input = Buffer.from(Array.from({ length: 300_000 }, (_, at) => (at * 7) % 256));
  const { out, done } = wrap(
    `const hash = require("crypto").createHash("sha1");
     process.stdin.on("data", (bytes) => hash.update(bytes)).on("end", () => {
       console.error("from the server");
       process.stdout.write(hash.digest("hex").repeat(20000));
       process.exitCode = 7;
     });`,
    { input },
  );
  const { code, stdout, stderr } = await done;
  expect(code).toBe(7);
  expect(stdout === createHash("sha1").update(input).digest("hex").repeat(20000)).toBe(true);
  expect(stderr).toContain("from the server\n");
  const { frames } = await readCapture(out);
  expect(joined(frames, "stdin").equals(input)).toBe(true);
  expect(frames.filter(({ kind }) => !kind.startsWith("std"))).toMatchObject([
    { kind: "spawn" },
    { kind: "eof" },
    { kind: "exit", code: 7 },
  ]);
});

test.skipIf(process.platform === "win32").each([
  ["handles", 'process.on("SIGTERM", () => process.exit(5));', { code: 5, signal: null }],
  ["dies of", "", { code: null, signal: "SIGTERM" }],
])("a signal that the server %s passes both ways", async (_, handler, ending) => {
  const { out, child, done } = wrap(`${handler} process.stdin.resume(); console.log("up")`);
  await once(child.stdout, "data");
  child.kill("SIGTERM");
  expect(await done).toMatchObject(ending);
  expect((await readCapture(out)).frames.at(-1)).toMatchObject({ kind: "exit", ...ending });
});

test("it leaves when the server does, though the client's end is still open", async () => {
  expect(await wrap("process.exit(3)").done).toMatchObject({ code: 3, stdout: "" });
});

test("a secret from the environment reaches the client, and not the capture", async () => {
  const env = { SERVICE_TOKEN: "t0k3n-t0k3n" };
  const { out, done } = wrap("console.log(process.env.SERVICE_TOKEN)", { env });
  expect((await done).stdout).toBe("t0k3n-t0k3n\n");
  expect(readFileSync(out, "utf8")).not.toContain("t0k3n");
});

test("a command that does not exist gets no verdict", async () => {
  const { code, stderr } = await witness([
    "record",
    "--out",
    join(scratch(), "c"),
    "--",
    "no-such-server",
  ]);
  expect([code, stderr]).toEqual([3, expect.stringContaining("there is no such program")]);
});
