/** `repro.sh`: the control and the failing case, with a verdict that needs nothing of ours. */
import type { Exchange } from "../../capture/exchange.ts";
import type { Report } from "../../results/report.ts";
import { printable } from "../../printable.ts";
import { reproOf } from "../../script/shell/repro.ts";
import { word } from "../../script/shell/words.ts";
import { MEDIA } from "../../spec/names.ts";
import { messagesIn } from "../../wire/jsonrpc.ts";
import { spellingAt } from "../../wire/spelling.ts";
import type { ReproCase } from "../ruling/ruling.ts";

const BETWEEN_LINES_MS = 200;
const STATUS = `status() { sed -n 's/^HTTP[^ ]* \\([2-5][0-9][0-9]\\).*/\\1/p' "$1" | sed -n 1p; }`;
/** A response on one line, without white space, however the server lays it out. */
const RESPONSES = {
  http: `responses() { tr -d ' \\t\\r' <"$1" | awk '/^$/ { print ""; next } { sub(/^data:/, ""); printf "%s", $0 } END { print "" }'; }`,
  stdio: `responses() { tr -d ' \\t\\r' <"$1"; }`,
};

const comment = (text: string) =>
  (printable(text).match(/\S.{0,75}(?=\s|$)|\S+/g) ?? []).map((line) => `# ${line}`);

/** The ids of the requests in the last step, as a server may write them. */
function idsIn(last: Exchange): string[][] {
  const bodies =
    last.transport === "http" ? [last.request.body ?? ""] : last.writes.join("").split(/\n(?=\{)/);
  return bodies.flatMap((body) => {
    const requests = messagesIn(body).filter((message) => message.kind === "request");
    return requests.map(({ id }) => {
      const plain = JSON.stringify(id);
      const ascii = plain.replace(
        /[^ -~]/g,
        (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`,
      );
      const sent = requests.length === 1 ? spellingAt(body, ["id"]) : undefined;
      const exact = typeof id === "number" && Math.abs(id) >= 2 ** 53;
      return [...new Set(exact && sent ? [sent] : [plain, ascii, sent ?? plain])].map((text) =>
        text.replace(/\s/g, ""),
      );
    });
  });
}

/** A shell condition on the answer in the file. */
function condition(
  steps: Exchange[],
  { expected, refused }: Pick<ReproCase, "expected" | "refused">,
  file: string,
): string {
  const last = steps.at(-1);
  const ids = last ? idsIn(last) : [];
  if (expected === "endpoint") return `grep -q '^event: *endpoint' ${file}`;
  if (typeof expected === "object" && "member" in expected)
    return `responses ${file} | grep -qF ${word(`"${expected.member}":`)}`;
  if (typeof expected === "object")
    return `cut -d: -f1 ${file} | grep -qixF ${word(expected.header)}`;
  if (expected === "not-found") return `[ "$(status ${file})" = 404 ]`;
  if (expected === "stream")
    return `[ "$(status ${file})" = 405 ] || grep -qi '^content-type: *${MEDIA.sse}' ${file}`;
  if ((ids.length === 0 || expected === "accepted") && last?.transport === "http")
    return `status ${file} | grep -q '^2'`;
  const sound = expected === "no-tool-error" ? ` | grep -v '"isError":true'` : "";
  const not = refused === undefined ? "" : ` | grep -v '"code":${refused}[,}]'`;
  const holds =
    expected === "response"
      ? `${not} | grep -qE '"(result|error)":'`
      : `${sound} | grep -q '"result":'`;
  if (ids.length === 0) return `[ "$(responses ${file} | grep -c '"error":')" = 0 ]`;
  const patterns = (spellings: string[]) =>
    spellings.flatMap((id) => [",", "}"].map((end) => `-e ${word(`"id":${id}${end}`)}`)).join(" ");
  return ids
    .map((spellings) => `responses ${file} | grep -F ${patterns(spellings)}${holds}`)
    .join(" &&\n    ");
}

/** Only a rule can tell here, so the test is that the bytes which it marked are gone. */
function withoutMarks({ result }: ReproCase, file: string): string {
  const marks = (result?.evidence.marks ?? []).filter(
    (mark) => mark !== "" && !mark.includes("\n"),
  );
  return marks.length === 0
    ? "false"
    : `! { ${marks.map((mark) => `grep -qF -e ${word(mark)} ${file}`).join(" && ")}; }`;
}

/** A line that follows one without an answer must not reach the server in the same read. */
function spaced(steps: Exchange[]): Exchange[] {
  return steps.map((step, at) => {
    const before = steps[at - 1];
    const unanswered = before?.transport === "stdio" && before.lines.length === 0;
    return unanswered ? { ...step, pauseMs: step.pauseMs ?? BETWEEN_LINES_MS } : step;
  });
}

function shellFunction(
  name: string,
  steps: Exchange[],
  test: (file: string) => string,
  report: Report,
  control: Exchange[] | undefined,
): string[] {
  const http = steps[0]?.transport === "http";
  const file = http ? `"$OUT/${steps.length}"` : '"$OUT/out"';
  const lines = reproOf(spaced(steps), report.target, {
    arguments: true,
    saveIn: "OUT",
    control,
  }).split("\n");
  return [
    `${name}() {`,
    ...['OUT=$(mktemp -d "$WORK/XXXXXX")', `LAST=${file}`, ...lines, test(file)].map(
      (line) => `  ${line}`,
    ),
    "}",
  ];
}

export function reproScript(cases: ReproCase[], report: Report): string {
  const http = cases[0]?.trial[0]?.transport === "http";
  const named = report.target?.kind !== "file";
  const control = cases.find((repro) => repro.control)?.control;
  const end = control?.at(-1);
  const streams = end?.transport === "http" && end.request.method === "GET";
  const ofControl = { expected: streams ? "stream" : "result" } as const;
  const test = (repro: ReproCase) => (file: string) =>
    repro.expected === "unmarked" ? withoutMarks(repro, file) : condition(repro.trial, repro, file);
  const usage = `sh repro.sh ${http ? "URL" : "COMMAND [ARGUMENT...]"}`;
  return [
    "#!/bin/sh",
    ...comment(report.settlement?.ruling ?? ""),
    "#",
    `# Usage: ${usage}`,
    "# Exits 1 while the failure is there, 0 once it is gone, and 3 if it cannot tell.",
    ...(named ? [] : [`[ $# -gt 0 ] || { echo 'Usage: ${usage}' >&2; exit 2; }`]),
    ...(http
      ? ["command -v curl >/dev/null || { echo 'This script needs curl.' >&2; exit 3; }", STATUS]
      : []),
    RESPONSES[http ? "http" : "stdio"],
    `show() { LC_ALL=C tr -d '\\000-\\010\\013-\\037' <"$LAST" | head -n 40 | cut -c 1-400 | sed 's/^/    /'; echo; }`,
    `WORK=$(mktemp -d) || exit 3`,
    `trap 'rm -rf "$WORK"' EXIT`,
    "",
    ...(control
      ? [
          ...shellFunction(
            "control",
            control,
            (file) => condition(control, ofControl, file),
            report,
            cases.find((repro) => repro.control)?.trial,
          ),
          "",
        ]
      : []),
    ...cases.flatMap((repro, at) => [
      ...comment(repro.result?.message ?? "The exchange that fails."),
      ...shellFunction(`case_${at + 1}`, repro.trial, test(repro), report, repro.control),
      "",
    ]),
    ...(control
      ? [
          `if control "$@"; then echo 'The control works.'; else`,
          "  echo 'The control fails, so this shows nothing:'; show; exit 3",
          "fi",
        ]
      : []),
    "FAILED=0",
    ...cases.flatMap(({ tries }, at) => [
      `TRIES=0; while [ $TRIES -lt ${tries} ] && case_${at + 1} "$@"; do TRIES=$((TRIES + 1)); done`,
      ...(http && !control
        ? [`[ -s "$OUT/1" ] || { echo 'The server does not answer.'; exit 3; }`]
        : []),
      `if [ $TRIES = ${tries} ]; then echo 'Case ${at + 1} works.'; else`,
      `  echo 'Case ${at + 1} fails:'; show; FAILED=1`,
      "fi",
    ]),
    "exit $FAILED",
    "",
  ].join("\n");
}
