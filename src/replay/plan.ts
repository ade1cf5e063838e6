/** A file's steps, aimed at a server. Every mistake that needs no traffic to find is found here. */
import { isHttp, type Target } from "../client/target.ts";
import { header, sameName } from "../wire/headers.ts";
import {
  LineError,
  sourceOf,
  type HttpFile,
  type FileRequest,
  type Template,
} from "./http-file.ts";
import { resolve, type Values } from "./scope.ts";
import { playable, stdioSteps, textOf, type FixtureStep, type ResolvedRequest } from "./steps.ts";

export interface Plan {
  target: Target;
  steps: FixtureStep[];
  /** The only origins that may be contacted: the target's, or else those written in the file. */
  origins: Set<string>;
}

export function planOf(file: HttpFile, against: Target | undefined, values: Values): Plan {
  if (against && !isHttp(against)) {
    const steps = file.steps.map((step) => ({
      ...basics(step, file, values),
      url: [],
      headers: [],
    }));
    return { target: against, steps: stdioSteps(steps), origins: new Set() };
  }
  const endpoint = endpointOf(file);
  const aim = against && aimOf(endpoint, file, against.url, values);
  const steps = file.steps.map((step) => httpStep(step, file, aim?.values ?? values, aim));
  const urls = steps.flatMap(({ url }) => textOf(url) ?? []);
  const url = against?.url ?? urls[file.steps.indexOf(endpoint)] ?? urls[0] ?? "";
  const origins = new Set((against ? [url] : urls).map((known) => new URL(known).origin));
  return { target: against ?? { url }, steps: steps.map(playable), origins };
}

function basics(step: FileRequest, file: HttpFile, values: Values) {
  return {
    step,
    method: fixed(step.method, step, file, values),
    body: step.body && resolve(step.body, step, file, values),
  };
}

function fixed(parts: Template, step: FileRequest, file: HttpFile, values: Values): string {
  const text = textOf(resolve(parts, step, file, values));
  if (text !== undefined) return text;
  throw new LineError(
    step.line,
    "A method or a header's name cannot come from an answer.",
    "Write it out.",
  );
}

/** The request whose URL is the MCP endpoint. */
function endpointOf({ steps }: HttpFile): FileRequest {
  const posts = (step: FileRequest) =>
    sourceOf(step.method) === "POST" && /jsonrpc/.test(sourceOf(step.body ?? []));
  const fromAnswer = (step: FileRequest) => sourceOf(step.url).includes(".response.");
  return (steps.find((step) => sourceOf(step.url) === "{{url}}") ??
    steps.find((step) => posts(step) && !fromAnswer(step)) ??
    steps[0]) as FileRequest;
}

interface Aim {
  /** The endpoint as the file writes it, and where that is if the file says. */
  source: string;
  from: URL | undefined;
  to: URL;
  values: Values;
}

function aimOf(endpoint: FileRequest, file: HttpFile, url: string, values: Values): Aim {
  const source = sourceOf(endpoint.url);
  const to = new URL(url);
  const ours = { url, origin: to.origin, host: to.host };
  // In a file of someone's own, `host` or `url` may mean any part of an address.
  const generated = file.about.format !== undefined;
  const overrides = generated ? Object.entries(ours) : source === "{{url}}" ? [["url", url]] : [];
  const given = new Map([...(overrides as [string, string][]), ...values.given]);
  let from: URL | undefined;
  try {
    from = absolute(textOf(resolve(endpoint.url, endpoint, file, values)) ?? "", endpoint.line);
  } catch (error) {
    // The file need not say where its server is, now that the user has.
    if (!(error instanceof LineError)) throw error;
  }
  return { source, from, to, values: { ...values, given } };
}

function httpStep(
  step: FileRequest,
  file: HttpFile,
  values: Values,
  aim: Aim | undefined,
): ResolvedRequest {
  const headers = step.headers.map(([name, value]): ResolvedRequest["headers"][number] => {
    const spelled = fixed(name, step, file, values);
    const segments = resolve(value, step, file, values);
    const moved = aim && sameName(spelled, "host") && textOf(segments) === aim.from?.host;
    return [spelled, moved ? [{ kind: "value", text: aim.to.host }] : segments];
  });
  const planned = { ...basics(step, file, values), headers };
  const at = (url: URL): ResolvedRequest => ({
    ...planned,
    url: [{ kind: "value", text: url.href }],
  });
  if (aim && sourceOf(step.url) === aim.source) {
    return at(aim.to);
  }
  const segments = resolve(step.url, step, file, values);
  const text = textOf(segments);
  if (text === undefined) {
    if (step !== file.steps[0]) return { ...planned, url: segments };
    throw new LineError(step.line, "The first request has no URL.", "Write it out.");
  }
  const host = header(
    headers.map(([name, value]) => [name, textOf(value) ?? ""]),
    "host",
  );
  const base = aim?.to.origin ?? host;
  const url = absolute(text.startsWith("/") && base ? base + text : text, step.line);
  if (!aim || url.origin !== aim.from?.origin) return at(url);
  return at(
    url.href === aim.from.href ? aim.to : new URL(aim.to.origin + url.pathname + url.search),
  );
}

function absolute(text: string, line: number): URL {
  const scheme = /^[^/]*:443(\/|$)/.test(text) ? "https" : "http";
  const whole = /^[a-z][a-z\d+.-]*:\/\//i.test(text) ? text : `${scheme}://${text}`;
  if (/^https?:\/\/[^/]/i.test(whole) && URL.canParse(whole)) return new URL(whole);
  throw new LineError(
    line,
    "This request has no http or https URL.",
    "Write it in full, as in http://localhost:3000/mcp, or name the server with --against.",
  );
}
