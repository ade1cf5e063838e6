/** Exchanges over stdio as lines piped to the server's command. */
import type { StdioExchange } from "../../capture/exchange.ts";
import { commandLines, printf, sleep } from "../shell.ts";
import type { Variables } from "./variables.ts";

export interface PipeContext {
  /** The shell words that start the server. */
  launch: string[];
  variables: Variables;
  /** A shell variable that names a folder for the server's output. */
  saveIn?: string;
}

const ANSWER = /"(result|error)"/;
const START_TENTHS = 450;
const ANSWER_TENTHS = 100;
const SILENCE_MS = 2000;
const BETWEEN_WRITES_MS = 100;

// Fixed sleeps would lose a pause or a split write in the pipe's buffer while the server starts.
const awaitAnswers = (out: string) => [
  "answers() {",
  `  n=0; until [ "$(grep -cE '"(result|error)"' ${out})" -ge "$1" ]; do`,
  `    kill -0 "$SERVER" 2>/dev/null && [ $((n += 1)) -lt "$2" ] || break`,
  "    sleep 0.1",
  "  done",
  "}",
];

function writeLines(text: string, variables: Variables): string[] {
  // Some shells flush after each line, and dd joins the lines into one write again.
  const joined = text.trimEnd().includes("\n") ? ["| dd obs=1048576 2>/dev/null"] : [];
  return commandLines([...printf(variables.inJson(text)), ...joined]);
}

function stepLines(exchanges: readonly StdioExchange[], variables: Variables, out: string) {
  let answers = 0;
  return exchanges.flatMap((exchange, index) => {
    const lines = [
      ...sleep(exchange.pauseMs),
      ...exchange.writes.flatMap((text, at) => [
        ...sleep(at > 0 ? BETWEEN_WRITES_MS : 0),
        ...writeLines(text, variables),
      ]),
    ];
    const patience = answers === 0 ? START_TENTHS : ANSWER_TENTHS;
    const got = exchange.lines.filter((line) => ANSWER.test(line)).length;
    answers += got;
    if (got > 0) lines.push(`answers ${answers} ${patience}`);
    else if (index === exchanges.length - 1) lines.push(...sleep(SILENCE_MS));
    for (const { variable, filter } of variables.carry(exchange, exchanges.slice(index + 1))) {
      lines.push(...commandLines([`${variable}=$(cat ${out} |`, `${filter})`]));
    }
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
    ...stepLines(exchanges, variables, out).map((line) => `  ${line}`),
    `) >${input}`,
    `kill "$SERVER" 2>/dev/null; ${saveIn ? `rm ${input}` : `cat ${out}; rm -r "$DIR"`}`,
  ];
}
