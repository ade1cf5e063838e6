import { setTimeout as sleep } from "node:timers/promises";
import type { Freedom } from "../../server/demo/switches.ts";
import { stdioClauses } from "./clauses.ts";

export const freedoms: Freedom[] = [
  {
    name: "stdio/stderr",
    summary: "Logs every line that it reads to the standard error, as an error.",
    permittedBy: [stdioClauses.stderrLogs],
    transports: ["stdio"],
    start: (io) => io.stderr("ERROR: nothing is wrong\n"),
    line(text, next, io) {
      io.stderr(`ERROR: read ${text.slice(0, 200)}\n`);
      next(text);
    },
  },
  {
    name: "stdio/split-writes",
    summary: "Writes each message in two pieces.",
    transports: ["stdio"],
    fresh() {
      let written = Promise.resolve();
      return {
        stdout(line, next) {
          const bytes = Buffer.from(line);
          written = written.then(async () => {
            next(bytes.subarray(0, bytes.length >> 1));
            // Without a pause, the pipe would hand both pieces to the reader at once.
            await sleep(2);
            next(bytes.subarray(bytes.length >> 1));
          });
        },
      };
    },
  },
  {
    name: "stdio/crlf",
    summary: "Ends each message with CR LF, as programs on Windows do.",
    transports: ["stdio"],
    stdout: (line, next) => next(line.toString().replace(/\n$/, "\r\n")),
  },
  {
    name: "stdio/leaves-when-idle",
    summary: "Exits by itself after 5 seconds without input.",
    permittedBy: [stdioClauses.serverMayExit],
    transports: ["stdio"],
    fresh() {
      let timer: NodeJS.Timeout | undefined;
      return {
        stdin(bytes, next, io) {
          clearTimeout(timer);
          timer = setTimeout(() => void io.server.close().then(() => io.exit(0)), 5000).unref();
          next(bytes);
        },
      };
    },
  },
];
