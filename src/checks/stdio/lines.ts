/** What goes over stdio, line by line. */
import type { Side } from "../../capture/events.ts";
import type { Breach } from "../../engine/check.ts";
import type { Rule } from "../../engine/rule.ts";
import { brief, MAX_DEPTH } from "../../wire/json.ts";
import type { Line, LineKind } from "../../wire/lines.ts";
import { idFor } from "../common/events.ts";
import { stdioClauses as clauses } from "./clauses.ts";

const STREAM = { server: "stdout", client: "stdin" } as const;
const TO_STDERR =
  "Write logs to stderr: console.error in JavaScript, print(…, file=sys.stderr) in Python. Libraries and child processes print to stdout too.";

/** What each kind of line that is no message looks like, and how to be rid of it. */
const STRAYS: Partial<Record<LineKind, { what: string; fix: string }>> = {
  log: { what: "text that is no message", fix: TO_STDERR },
  mixed: {
    what: "a message that shares its line with other text",
    fix: `End each message with a newline, and write nothing else. ${TO_STDERR}`,
  },
  "no-jsonrpc": {
    what: "JSON without a jsonrpc member",
    fix: 'If it is a structured log, point the logger at stderr. If it is a message, add "jsonrpc": "2.0".',
  },
  "not-a-message": {
    what: "JSON that is no request, notification or response",
    fix: "Give each message a method, a result or an error. An undefined result is dropped when it is serialized: send {}.",
  },
  "lsp-header": {
    what: "a Content-Length header",
    fix: "Drop the header. MCP ends each message with a newline, unlike the Language Server Protocol.",
  },
};

const LIMITS: Partial<Record<LineKind, string>> = {
  "too-large": "A line is longer than our limit of 64 MiB.",
  "too-deep": `A line is nested deeper than our limit of ${MAX_DEPTH}.`,
};

const EVERY_LINE_IS_A_MESSAGE =
  'all(.answers[].body | split("\\n")[] | select(test("\\\\S")); try (fromjson | [.] | flatten(1) | all(.jsonrpc != null and (has("method") or has("result") or has("error")))) catch false)';

function strayBreach(side: Side, line: Line): Breach | undefined {
  const { text } = line;
  const kind = line.kind === "invalid-utf8" && line.messages.length === 0 ? "log" : line.kind;
  const stray = STRAYS[kind];
  if (!stray) return undefined;
  return {
    message: `The ${side} wrote ${stray.what} to ${STREAM[side]}: ${brief(text)}.`,
    marks: [text],
    fix: side === "client" && kind === "log" ? undefined : stray.fix,
    assertion: EVERY_LINE_IS_A_MESSAGE,
  };
}

const onlyMessagesOf = (side: Side) =>
  idFor(side, "stdio/stdout-only-messages", "client/stdin-only-messages");

export const onlyMessages = (side: Side): Rule => ({
  ...onlyMessagesOf(side),
  title: `Nothing but messages is written to ${STREAM[side]}`,
  headline: `Something other than a message is written to ${STREAM[side]}`,
  clause: side === "server" ? clauses.stdoutOnlyMessages : clauses.stdinOnlyMessages,
  transports: ["stdio"],
  fix:
    side === "server" ? TO_STDERR : "Write only JSON-RPC messages to the server, one on each line.",
  watch: (tally) => ({
    line(event) {
      if (event.from !== side || event.line.kind === "blank") return;
      const limit = LIMITS[event.line.kind];
      if (limit) tally.unsure(event, limit);
      else tally.saw(event, strayBreach(side, event.line));
    },
  }),
});

export const oneLine = (side: Side): Rule => ({
  ...idFor(side, "stdio/one-line", "client/one-line"),
  title: "Each message takes one line",
  headline: "A message does not take exactly one line",
  clause: clauses.oneLine,
  transports: ["stdio"],
  fix: "Serialize without indentation, and add one newline at the end.",
  watch: (tally) => ({
    line(event) {
      const { kind, text, messages } = event.line;
      if (event.from !== side || messages.length === 0) return;
      tally.saw(
        event,
        kind === "spread" && {
          message: `The ${side} spread a message over ${text.split("\n").length} lines.`,
          marks: [text],
          assertion: EVERY_LINE_IS_A_MESSAGE,
        },
      );
    },
  }),
});

export const noBlankLines: Rule = {
  id: "stdio/no-blank-lines",
  title: "No blank line is written to stdout",
  headline: "A blank line is written to stdout",
  party: "server",
  clause: clauses.stdoutOnlyMessages,
  transports: ["stdio"],
  atMost: "advisory",
  fix: "End each message with one newline. Some clients try to parse an empty line, and report an error.",
  explainedBy: [onlyMessagesOf("server").id],
  watch: (tally) => ({
    line(event) {
      if (event.from !== "server") return;
      tally.saw(
        event,
        event.line.kind === "blank" && {
          message: "The server wrote a blank line to stdout.",
          assertion: 'all(.answers[].body | split("\\n")[]; test("\\\\S"))',
        },
      );
    },
  }),
};
