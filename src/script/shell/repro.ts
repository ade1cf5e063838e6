/** Shell lines that send an exchange again, so that nobody has to trust us. */
import type { Exchange, HttpExchange } from "../../capture/exchange.ts";
import type { ReportTarget } from "../../results/run.ts";
import { recordedSteps, type RecordedRequest } from "../recorded.ts";
import { DISCOVER, INITIALIZE, INITIALIZED, methodOf } from "../step.ts";
import { ALL_EXACT, decidingHeaders } from "./curl-headers.ts";
import { curlLines } from "./curl.ts";
import { pipeLines } from "./pipe.ts";
import { isHarmless, untilStatus } from "./repeat.ts";
import { ShellVariables } from "./variables.ts";
import { word } from "./words.ts";

export interface ReproOptions {
  /** Lets the script's arguments replace the target: a URL as `$1`, or a command as `"$@"`. */
  arguments?: boolean;
  /**
   * A shell variable that names a folder. Nothing is then printed: the answer to HTTP step N, with
   * its head, goes to the file `N` there, and all that a stdio server wrote goes to `out`.
   */
  saveIn?: string;
  /** For a refusal that came only now and then: how often to try for it. */
  tries?: number;
  /** The last request was one of this many that were sent at once. */
  burst?: number;
  /** This many requests at the end were sent at once. */
  together?: number;
  /** The same exchange without the fault. A header in which it differs is sent as recorded. */
  control?: readonly Exchange[];
  /** Sends every header as recorded, also those that curl would manage by itself. */
  exact?: boolean;
  /** The deciding bytes. An answer of the handshake is printed only if it holds them. */
  marks?: readonly string[];
}

const isWeb = (url: string) => /^https?:\/\//i.test(url) && URL.canParse(url);
const required = (name: string) => `: "\${${name}:?set it to the value that is left out here}"`;

/** Repeats the whole session for a server error that came only now and then. */
function retried(
  lines: string[],
  exchanges: HttpExchange[],
  { tries = 1, saveIn, burst }: ReproOptions,
) {
  const status = exchanges.at(-1)?.response?.status ?? 0;
  const repeats = tries > 1 && !saveIn && !burst && status >= 500 && exchanges.every(isHarmless);
  return repeats ? untilStatus(lines, status, tries) : lines;
}

const HANDSHAKE = [INITIALIZE, INITIALIZED, DISCOVER];

function holdsEvidence(exchanges: HttpExchange[], marks: readonly string[] = []) {
  const holds = ({ response }: HttpExchange, mark: string) =>
    response?.body?.includes(mark) || response?.headers.some((line) => line.join(": ") === mark);
  const sources = marks.map((mark) => exchanges.findLast((exchange) => holds(exchange, mark)));
  return (step: RecordedRequest) =>
    !HANDSHAKE.includes(methodOf(step) ?? "") || sources.includes(step.exchange);
}

function httpLines(
  exchanges: HttpExchange[],
  target: ReportTarget | undefined,
  variables: ShellVariables,
  options: ReproOptions,
): string[] {
  const posted = exchanges.find(({ request }, at) => request.method === "POST" || at === 0);
  const url = target?.kind === "http" ? target.url : (posted?.request.url ?? "");
  const usable = (sent: string) => URL.canParse(sent, url) && isWeb(new URL(sent, url).href);
  if (!isWeb(url) || !exchanges.every(({ request }) => usable(request.url))) return [];
  const assigned = `URL=${word(variables.partsOf(url))}`;
  const steps = curlLines(recordedSteps(exchanges), {
    url: new URL(url),
    variables,
    exact: options.exact ? ALL_EXACT : decidingHeaders(exchanges, options.control),
    shows: holdsEvidence(exchanges, options.marks),
    saveIn: options.saveIn,
    burst: options.burst,
    together: options.together,
  });
  const uses = (name: string) => steps.some((line) => line.includes(`$${name}`));
  return [
    options.arguments ? `[ $# -gt 0 ] && URL=$1 || ${assigned}` : assigned,
    ...(uses("ORIGIN") || uses("AUTHORITY")
      ? ["AUTHORITY=${URL#*://}; AUTHORITY=${AUTHORITY%%[/?]*}"]
      : []),
    ...(uses("ORIGIN") ? ["ORIGIN=${URL%%://*}://$AUTHORITY"] : []),
    ...retried(steps, exchanges, options),
  ];
}

const SERVER_COMMAND = "${SERVER_COMMAND:?set it to the command of the server}";

function stdioLines(
  exchanges: readonly Exchange[],
  target: ReportTarget | undefined,
  variables: ShellVariables,
  options: ReproOptions,
): string[] {
  const known = target?.kind === "stdio" ? target : undefined;
  const command = known?.command.map((text) => {
    const parts = variables.partsOf(text);
    return word(parts.length > 1 ? parts : text);
  }) ?? [`sh -c "exec ${SERVER_COMMAND}"`];
  const started = options.arguments ? ['"$@"'] : command;
  const launch =
    known?.cwd === undefined ? started : [`(cd -- ${word(known.cwd)} && exec`, ...started, ")"];
  const names = (known?.env ?? []).filter((name) => /^[A-Za-z_]\w*$/.test(name));
  const steps = exchanges.filter((exchange) => exchange.transport === "stdio");
  return [
    ...names.map((name) => `export ${name}="\${${name}?set it as it was for the check}"`),
    // Were it missed only in the background job, the script would wait for that job for ever.
    ...(known || options.arguments ? [] : [`: "${SERVER_COMMAND}"`]),
    ...(options.arguments ? [`[ $# -gt 0 ] || set -- ${command.join(" ")}`] : []),
    ...pipeLines(steps, { launch, variables, saveIn: options.saveIn }),
  ];
}

/**
 * Lines for a POSIX shell: curl commands, or lines piped to the server's command. They print the
 * deciding answer. The text is empty when there is nothing that could be sent.
 */
export function reproOf(
  exchanges: readonly Exchange[],
  target?: ReportTarget,
  options: ReproOptions = {},
): string {
  if (exchanges.length === 0) return "";
  const variables = new ShellVariables();
  const http = exchanges.filter((exchange) => exchange.transport === "http");
  const lines =
    http.length > 0
      ? httpLines(http, target, variables, options)
      : stdioLines(exchanges, target, variables, options);
  return lines.length === 0 ? "" : [...variables.secrets.map(required), ...lines].join("\n");
}
