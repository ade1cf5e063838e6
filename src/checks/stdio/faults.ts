import type { Fault } from "../../server/demo/switches.ts";
import { fault, IN_MODERN, ON_STDIO } from "../common/faults.ts";

const ONLY_MESSAGES = { ...ON_STDIO, trips: ["stdio/stdout-only-messages"] };

export const faults: Fault[] = [
  fault("stdio/split-message", "Takes each read for whole lines.", {
    transports: ["stdio"],
    stdin: (bytes, next) => next(Buffer.concat([bytes, Buffer.from("\n")])),
  }),
  fault("stdio/joined-messages", "Handles only the first request of each read.", {
    transports: ["stdio"],
    stdin(bytes, next) {
      const lines = bytes.toString("latin1").split(/(?<=\n)/);
      const second = lines.filter((line) => line.includes('"id"'))[1];
      next(Buffer.from(lines.filter((line) => line !== second).join(""), "latin1"));
    },
  }),
  fault("stdio/stdout-only-messages", "Prints a banner to stdout when it starts.", ON_STDIO, {
    start: (io) => io.write("Orders server listening on stdio\n"),
  }),
  fault(
    "stdio/structured-logs",
    "Writes a JSON log line to stdout for each line that it reads.",
    ONLY_MESSAGES,
    {
      line(text, next, io) {
        io.write(`${JSON.stringify({ level: "info", bytes: text.length })}\n`);
        next(text);
      },
    },
  ),
  fault(
    "stdio/content-length",
    "Puts a Content-Length header before each message.",
    ONLY_MESSAGES,
    {
      stdout: (line, next) =>
        next(`Content-Length: ${Buffer.byteLength(line)}\r\n\r\n${line.toString()}`),
    },
  ),
  fault("stdio/one-line", "Pretty-prints its messages.", ON_STDIO, {
    text: (text, { transport }) =>
      transport === "stdio" ? JSON.stringify(JSON.parse(text), null, 2) : text,
  }),
  fault("stdio/no-blank-lines", "Follows each message with a blank line.", ON_STDIO, {
    stdout: (line, next) => next(`${line.toString()}\n`),
  }),
  fault(
    "stdio/exits-on-eof",
    "Keeps running for a minute after its input is closed.",
    ON_STDIO,
    IN_MODERN,
    {
      needs: { quick: false },
      eof: (next) => void setTimeout(next, 60_000),
    },
  ),
];
