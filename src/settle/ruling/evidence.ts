/** Turns as the evidence of a result, and what a mended server would answer. */
import type { Exchange } from "../../capture/exchange.ts";
import type { Evidence } from "../../results/result.ts";
import { HEADER, MEDIA } from "../../spec/names.ts";
import { header, mediaType } from "../../wire/headers.ts";
import { brief } from "../../wire/json.ts";
import type { ReducedFailure } from "../reduce/reduction.ts";
import type { Difference } from "../reduce/difference.ts";
import type { ReplayRun } from "../play/play.ts";
import { writesOf } from "../../script/step.ts";
import { requestsOf, type Step } from "../../script/step.ts";
import { successOf } from "../outcome/symptom.ts";
import type { Turn } from "../read/turns.ts";

const KEPT_OF_BODY = 65_536;

/** What the last step has to get. */
export type ExpectedAnswer =
  "result" | "no-tool-error" | "endpoint" | "response" | "accepted" | "stream" | "not-found";

export function expectedOf(step: Step | undefined, differences: Difference[] = []): ExpectedAnswer {
  if (differences.some(({ kind, subject }) => kind === "step-added" && subject === "DELETE"))
    return "not-found";
  if (step?.verb === "GET")
    return header(step.headers, HEADER.session) === undefined ? "endpoint" : "stream";
  if (!step || (requestsOf(step).length === 0 && !step.line)) return "accepted";
  // A mended server may still refuse what the request asks for.
  const asks = differences.some(
    ({ kind, path }) => kind === "request" || path?.[1] === "arguments",
  );
  return asks ? "response" : "result";
}

export function assertionFor(
  expected: ExpectedAnswer,
  step: Step | undefined,
  refused?: number,
): string {
  const ids = (step ? requestsOf(step) : []).map(({ id }) => JSON.stringify(id));
  const not = refused === undefined ? "" : ` and .error.code != ${refused}`;
  const answered = (test: string) =>
    (ids.length > 0
      ? ids.map((id) => `any(.messages[]; .id == ${id} and ${test})`)
      : [`any(.messages[]; ${test})`]
    ).join(" and ");
  return {
    result: answered('has("result")'),
    "no-tool-error": answered('has("result") and .result.isError != true'),
    endpoint: '.body | test("event: ?endpoint")',
    response: answered(`(has("result") or has("error"))${not}`),
    accepted: ".status >= 200 and .status < 300",
    stream: `.status == 405 or (.headers["content-type"] // "" | startswith("${MEDIA.sse}"))`,
    "not-found": ".status == 404",
  }[expected];
}

export function exchangesOf(turns: Turn[]): Exchange[] {
  return turns
    .map((turn, index): Exchange => {
      const { step, url, head, at, ending } = turn;
      const text = turn.text.slice(0, KEPT_OF_BODY);
      const common = {
        at,
        pauseMs: step.pauseMs || undefined,
        omitted: turn.text.length - text.length || undefined,
      };
      if (url === undefined) {
        const lines = text === "" ? [] : text.replace(/\n$/, "").split("\n");
        return { ...common, transport: "stdio", writes: textWrites(step), lines, exit: turn.crash };
      }
      const next = turns[index + 1];
      const streams =
        step.verb === "GET"
          ? !head || mediaType(head.headers) === MEDIA.sse
          : (turn.answeredAt ?? Infinity) > (next?.at ?? Infinity);
      return {
        ...common,
        transport: "http",
        request: { method: step.verb, url, headers: step.headers, body: step.body },
        response: head && { ...head, body: text },
        keptOpen: (next && streams && (turn.endedAt ?? Infinity) > next.at) || undefined,
        ending,
      };
    })
    .reduce<Exchange[]>((all, exchange, index) => {
      const before = all.at(-1);
      if (
        !turns[index]?.step.line?.joined ||
        before?.transport !== "stdio" ||
        exchange.transport !== "stdio"
      )
        return [...all, exchange];
      const [first = "", ...rest] = exchange.writes;
      const writes = [...before.writes.slice(0, -1), (before.writes.at(-1) ?? "") + first, ...rest];
      return [
        ...all.slice(0, -1),
        { ...before, writes, lines: [...before.lines, ...exchange.lines], exit: exchange.exit },
      ];
    }, []);
}

/** A character that a write cuts in two goes with the next one, since evidence is text. */
function textWrites(step: Step): string[] {
  const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
  return writesOf(step).map((bytes) => decoder.decode(bytes, { stream: true }));
}

/** After a crash, the steps that could no longer be sent are still part of the exchange. */
export function trialOf({ turns, steps, symptom }: ReplayRun): Exchange[] {
  const last = turns.at(-1);
  const unsent = symptom?.kind === "crash" && last ? steps.slice(turns.length) : [];
  return exchangesOf([
    ...turns,
    ...unsent.map((step) => ({ ...(last as Turn), step, text: "", crash: undefined })),
  ]);
}

export function decidingStep({ turns, steps, symptom }: ReplayRun): Step | undefined {
  return symptom?.kind === "crash" ? steps.at(-1) : turns.at(-1)?.step;
}

function headerLines(run: ReplayRun | undefined, { subject }: Difference): string[] {
  const headers = run?.turns.at(-1)?.step.headers ?? [];
  return headers.filter(([name]) => name.toLowerCase() === subject).map((line) => line.join(": "));
}

function marksOf(run: ReplayRun, difference: Difference): string[] {
  const { kind, path } = difference;
  if (kind === "chunked") return headerLines(run, { ...difference, subject: "transfer-encoding" });
  if (kind.startsWith("header-")) return headerLines(run, difference);
  const key = path?.at(-1);
  return key === undefined || kind === "member-missing" ? [] : [JSON.stringify(key)];
}

export function evidenceOf({ trial, control, differences, symptom }: ReducedFailure): Evidence {
  const step = decidingStep(trial);
  const [only] = differences.length === 1 ? differences : [];
  const side = (run: ReplayRun, otherwise: string) =>
    (only?.kind.startsWith("header-") && headerLines(run, only).join(", ")) || otherwise;
  const worked = control?.turns.at(-1);
  const got = symptom.status ?? symptom.code ?? brief(symptom.text, 42).slice(1, -1);
  return {
    trial: trialOf(trial),
    control: control && exchangesOf(control.turns),
    contrast: worked &&
      control && {
        works: `${side(control, "by hand")} → ${worked.head?.status ?? successOf(worked)}`,
        fails: `${side(trial, differences.map(({ description }) => description).join(", and "))} → ${got}`,
      },
    marks: differences.flatMap((difference) => marksOf(trial, difference)),
    assertion: assertionFor(expectedOf(step, differences), step, symptom.code),
    stderr: (symptom.kind === "crash" && trial.stderr) || undefined,
  };
}
