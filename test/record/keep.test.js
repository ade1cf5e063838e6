import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Worker } from "node:worker_threads";
import { once } from "node:events";
import { buildSync } from "esbuild";
import { expect, test } from "vitest";
import { root, scratch } from "../support/command.js";

test("recorders that start together with one path each keep a file", async () => {
  const [WORKERS, ROUNDS] = [4, 25];
  const folder = scratch();
  const contents = `
    import { writeFileSync } from "node:fs";
    import { workerData as data, parentPort } from "node:worker_threads";
    import { replacing } from "./src/record/keep.ts";
    parentPort.postMessage("ready");
    Atomics.wait(data.gate, 0, 0);
    for (let round = 0; round < ${ROUNDS}; round++)
      replacing(data.path, () => writeFileSync(data.path, data.number + " " + round));`;
  const built = buildSync({
    stdin: { contents, resolveDir: root },
    bundle: true,
    platform: "node",
    write: false,
  });
  const gate = new Int32Array(new SharedArrayBuffer(4));
  const workers = Array.from(
    { length: WORKERS },
    (_, number) =>
      new Worker(built.outputFiles[0].text, {
        eval: true,
        workerData: { gate, number, path: join(folder, "out.jsonl") },
      }),
  );
  await Promise.all(workers.map((worker) => once(worker, "message")));
  Atomics.store(gate, 0, 1);
  Atomics.notify(gate, 0);
  await Promise.all(workers.map((worker) => once(worker, "exit")));
  const kept = readdirSync(folder).map((name) => readFileSync(join(folder, name), "utf8"));
  expect(new Set(kept).size).toBe(WORKERS * ROUNDS);
});
