/** Shell loops for a refusal that one request does not bring back. */
import type { HttpExchange } from "../../capture/exchange.ts";
import { idKey, messagesIn } from "../../wire/jsonrpc.ts";
import { commandLines, word } from "./words.ts";

export const MOST_TRIES = 100;
/** Curl runs no more transfers than this side by side. */
const MOST_AT_ONCE = 300;
const HARMLESS = /^(initialize|notifications\/initialized|ping|server\/discover|[a-z/]+\/list)$/;

const indented = (lines: string[]) => lines.map((line) => `  ${line}`);

/** Whether sending it again changes nothing on the server. */
export function isHarmless({ request }: HttpExchange): boolean {
  const [message, second] = messagesIn(request.body ?? "");
  return !!message && !second && "method" in message && HARMLESS.test(message.method);
}

/** Runs the lines until an answer has this status, and prints the last answer. */
export function untilStatus(lines: string[], status: number, tries: number, from = 0): string[] {
  return [
    "exchange() {",
    ...indented(lines),
    "}",
    `N=${from}; while [ $((N += 1)) -le ${from + Math.floor(Math.min(tries, MOST_TRIES))} ]; do`,
    `  ANSWER=$(exchange); case $ANSWER in *"HTTP/1."?" ${status}"*) break ;; esac`,
    "done",
    `printf '%s\\n' "$ANSWER"`,
  ];
}

/** Sends one request many times at once. Prints a count of the statuses, and one such answer. */
export function atOnce(curl: string[], status: number, times: number, from: number): string[] {
  const [command = "", ...options] = curl;
  const next = `set -- "$@" --next ${command.replace(/^curl /, "")}`;
  return [
    "ANSWERS=$(mktemp -d)",
    "(",
    ...indented([
      `set --; N=${from}; while [ $((N += 1)) -le ${from + Math.floor(times)} ]; do`,
      ...indented(commandLines([next, ...options, '-o "$ANSWERS/$N"'])),
      "done",
      `shift; curl --no-progress-meter --parallel --parallel-immediate --parallel-max ${Math.min(Math.floor(times), MOST_AT_ONCE)} "$@"`,
    ]),
    ")",
    `grep -l '^HTTP/1.. ${status}' "$ANSWERS"/* | while read -r FILE; do cat "$FILE"; break; done`,
    `echo; grep -h '^HTTP/1' "$ANSWERS"/* | sort | uniq -c; rm -r "$ANSWERS"`,
  ];
}

/** Sends several short requests at once. Prints each one's id, and then its answer. */
export function sideBySide(requests: [body: string, curl: string[]][]): string[] {
  const transfers = requests.flatMap(([, [command = "", ...options]], at) => [
    command.replace(/^curl/, at === 0 ? "curl --parallel --parallel-immediate" : "--next"),
    ...options,
    `--no-progress-meter -o "$ANSWERS/${at}"`,
  ]);
  const shown = requests.map(([body], at) => {
    const title = `The answer to the id ${idKey(messagesIn(body)[0]?.value.id)}:`;
    return `printf '\\n%s\\n' ${word(title)}; cat "$ANSWERS/${at}"`;
  });
  return ["ANSWERS=$(mktemp -d)", ...commandLines(transfers), ...shown, 'echo; rm -r "$ANSWERS"'];
}
