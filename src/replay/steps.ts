/** The requests of a file, with their variables resolved, as steps for the player. */
import { stepName } from "../script/carry.ts";
import { slot } from "../script/slots.ts";
import type { Framing, Step } from "../script/step.ts";
import { sameName } from "../wire/headers.ts";
import { parseJson } from "../wire/json.ts";
import type { FileRequest } from "./http-file.ts";
import type { Segment } from "./scope.ts";

export interface ResolvedRequest {
  step: FileRequest;
  method: string;
  /** Empty over stdio, like `headers`. */
  url: Segment[];
  headers: [name: string, value: Segment[]][];
  body: Segment[] | undefined;
}

export interface FixtureStep {
  step: Step;
  request: FileRequest;
  /** The variables that it takes from earlier answers, as the file writes them. */
  needs: string[];
}

/** Undefined when an answer must be waited for. */
export function textOf(segments: Segment[]): string | undefined {
  if (segments.some(({ kind }) => kind === "answer")) return undefined;
  return segments.map((segment) => ("text" in segment ? segment.text : "")).join("");
}

function slotted(segments: readonly Segment[]): string {
  const texts = segments.map((segment) => {
    if (segment.kind === "answer")
      return slot({ from: stepName(segment.step), take: segment.take });
    return segment.kind === "flush" ? "" : segment.text;
  });
  return texts.join("");
}

export function playable(planned: ResolvedRequest, index: number): FixtureStep {
  const { step: request, method, url, headers, body } = planned;
  const { pauseMs = 0, timeoutMs, open, closeAfter, anonymous, closeInput } = request;
  const step: Step = {
    name: stepName(index),
    verb: method,
    url: slotted(url),
    headers: headers.map(([name, value]) => [
      name,
      sameName(name, "authorization") ? withEncodedLogin(value) : slotted(value),
    ]),
    body: body && slotted(body),
    early: false,
    endsInput: closeInput,
    ...{ pauseMs, timeoutMs, open, closeAfter, anonymous },
  };
  const segments = [...url, ...headers.flatMap(([, value]) => value), ...(body ?? [])];
  const needs = segments.flatMap((one) => (one.kind === "answer" ? one.expression : []));
  return { step, request, needs };
}

/** Both editors take `Basic user password` and `Basic user:password`, and encode them. */
function withEncodedLogin(value: Segment[]): string {
  const [, user, password] = /^Basic +([^\s:]+)(?::| +)(.+)$/.exec(textOf(value) ?? "") ?? [];
  return user ? `Basic ${Buffer.from(`${user}:${password}`).toString("base64")}` : slotted(value);
}

/** The body of each POST is a line. Headers, and other methods, have no place on stdio. */
export function stdioSteps(planned: ResolvedRequest[]): FixtureStep[] {
  const steps: FixtureStep[] = [];
  let skippedMs = 0;
  planned.forEach((one, index) => {
    const { step: request, method, body = [] } = one;
    skippedMs += request.pauseMs ?? 0;
    if (method !== "POST") return;
    // A message that the file lays out over several lines must still travel as one.
    const sample = body.map((part) => (part.kind === "answer" ? "0" : textOf([part]))).join("");
    const isJson = parseJson(sample).ok;
    const segments = body.map((part) =>
      isJson && part.kind === "written"
        ? { ...part, text: part.text.replace(/[\r\n]+/g, "") }
        : part,
    );
    const line: Framing = {
      ending: request.noNewline || !one.body ? "" : "\n",
      cuts: segments.flatMap(({ kind }, at) =>
        kind === "flush" ? Buffer.byteLength(slotted(segments.slice(0, at))) : [],
      ),
      joined: false,
    };
    const { step, needs } = playable({ ...one, body: segments }, index);
    const early = Boolean(steps.at(-1)?.step.open);
    steps.push({ step: { ...step, line, early, pauseMs: skippedMs }, request, needs });
    skippedMs = 0;
  });
  return steps;
}
