/** Steps over stdio as lines piped to the server's command. */
import type { StdioExchange } from "../../capture/exchange.ts";
import { messagesSent } from "../../capture/pairing.ts";
import { META } from "../../spec/names.ts";
import { isRevision } from "../../spec/revisions.ts";
import { objectAt } from "../../wire/json.ts";
import { messagesIn } from "../../wire/jsonrpc.ts";
import { messagesReceived } from "../received.ts";
import { recordedSteps, type RecordedLine } from "../recorded.ts";
import { filterFor, takeFrom } from "./filters.ts";
import type { ShellVariables } from "./variables.ts";
import { commandLines, fitsOneWord, printf, sleep, word } from "./words.ts";

export interface PipeContext {
  /** The shell words that start the server. */
  launch: string[];
  variables: ShellVariables;
  /** A shell variable that names a folder for the server's output. */
  saveIn?: string;
}

/** The colon tells a response from a log message of the level "error". */
const ANSWER = /"(result|error)" *:/;
const START_TENTHS = 450;
const ANSWER_TENTHS = 100;
const START_MS = 3000;
const SILENCE_MS = 2000;
const BETWEEN_WRITES_MS = 100;
/** A process that dies of a bad line may hang in its next read, until another line comes. */
const GOING_DOWN_MS = 500;

const STILL_RUNNING = `kill -9 "$SERVER" 2>/dev/null && echo 'The server was still running.' >&2`;

/** A server that has stopped answering may ignore SIGTERM too. */
const STOP = '{ kill "$SERVER" && sleep 0.3 && kill -9 "$SERVER"; } 2>/dev/null';

// Fixed sleeps would lose a pause or a split write in the pipe's buffer while the server starts.
const awaitAnswers = (out: string) => [
  "answers() {",
  `  n=0; until [ "$(grep -cE '${ANSWER.source}' ${out})" -ge "$1" ]; do`,
  `    kill -0 "$SERVER" 2>/dev/null && [ $((n += 1)) -lt "$2" ] || break`,
  "    sleep 0.1",
  "  done",
  "}",
];

function writeLines(text: string, variables: ShellVariables): string[] {
  const line = variables.partsOf(text.slice(0, -1));
  if (text.endsWith("\n") && fitsOneWord(line)) return [`printf '%s\\n' ${word(line)}`];
  // Some shells flush after each line, and dd joins the lines into one write again.
  const joined = text.trimEnd().includes("\n") ? ["| dd obs=1048576 2>/dev/null"] : [];
  return commandLines([...printf(variables.partsOf(text)), ...joined]);
}

/**
 * A split write, a pause or a silence shows nothing until the server reads its input. The modern
 * era has no handshake that would prove it does, so we ask for `server/discover` first.
 */
function warmedUp(exchanges: readonly StdioExchange[]): readonly StdioExchange[] {
  const [first, ...rest] = exchanges;
  if (!first) return exchanges;
  const asks = messagesReceived(first).some(({ kind }) => kind === "request");
  const answered = !asks && first.lines.some((line) => ANSWER.test(line));
  if (answered && first.writes.length <= 1 && !first.pauseMs) return exchanges;
  const metas = exchanges
    .flatMap(({ writes }) => writes.join("").split("\n").flatMap(messagesIn))
    .map(({ value }) => objectAt(value, "params", "_meta"));
  const version = metas.map((meta) => meta?.[META.version]).find(isRevision);
  const opens = /"(initialize|server\/discover)"/.test(first.writes.join(""));
  if (opens || !version) return [{ ...first, pauseMs: (first.pauseMs ?? 0) + START_MS }, ...rest];
  const _meta = { [META.version]: version, [META.clientCapabilities]: {} };
  const request = { jsonrpc: "2.0", id: "ready", method: "server/discover", params: { _meta } };
  const writes = [`${JSON.stringify(request)}\n`];
  return [{ transport: "stdio", at: 0, writes, lines: ['"result":'] }, ...exchanges];
}

const isGarbled = (step: RecordedLine | undefined): boolean =>
  step !== undefined && messagesSent(step.writes.join("")).length === 0;

function stepLines(
  steps: readonly RecordedLine[],
  variables: ShellVariables,
  out: string,
): string[] {
  let [due, awaited, asked] = [0, 0, 0];
  return steps.flatMap((step, index) => {
    const { exchange, writes, gives } = step;
    const lines = [
      ...sleep(step.pauseMs),
      ...sleep(exchange.exit !== undefined && isGarbled(steps[index - 1]) ? GOING_DOWN_MS : 0),
      ...writes.flatMap((text, at) => [
        ...sleep(at > 0 ? BETWEEN_WRITES_MS : 0),
        ...writeLines(text, variables),
      ]),
    ];
    const got = step.stalls ? 0 : exchange.lines.filter((line) => ANSWER.test(line)).length;
    due += got;
    if (due > awaited && !step.open) {
      lines.push(`answers ${due} ${awaited === 0 ? START_TENTHS : ANSWER_TENTHS}`);
      awaited = due;
    }
    // What is no answer has no moment at which it is due, so all we can do is listen for a while.
    if (index === steps.length - 1 && (got === 0 || got < exchange.lines.length))
      lines.push(...sleep(SILENCE_MS));
    for (const issued of gives) {
      const variable = variables.declare(step, issued);
      lines.push(...takeFrom(out, variable, filterFor(issued, asked), step.open));
    }
    asked += messagesReceived(exchange).filter(({ kind }) => kind === "request").length;
    if (exchange.exit !== undefined) {
      lines.push(`kill -0 "$SERVER" 2>/dev/null || echo 'The server has exited.' >&2`);
    }
    return lines;
  });
}

/** All that the server wrote is printed at the end. */
export function pipeLines(exchanges: readonly StdioExchange[], context: PipeContext): string[] {
  const { launch, variables, saveIn } = context;
  const [input, out] = [`"$${saveIn ?? "DIR"}/in"`, `"$${saveIn ?? "DIR"}/out"`];
  return [
    `${saveIn ? "" : "DIR=$(mktemp -d); "}mkfifo ${input}; : >${out}`,
    ...awaitAnswers(out),
    ...commandLines([...launch, `<${input} >${out} &`]),
    "SERVER=$!",
    "(",
    // A write to a server that has exited would end the script before it can say so.
    ...(exchanges.some(({ exit }) => exit !== undefined) ? ["  trap '' PIPE"] : []),
    ...stepLines(recordedSteps(warmedUp(exchanges)), variables, out).map((line) => `  ${line}`),
    `) >${input}`,
    ...(exchanges.at(-1)?.endsInput ? [...sleep(SILENCE_MS), STILL_RUNNING] : []),
    STOP,
    saveIn ? `rm ${input}` : `cat ${out}; rm -r "$DIR"`,
  ];
}
