/** The recorded session without its session id and credentials. */
import type { CaptureHeader } from "../../capture/frames.ts";
import { PLACEHOLDER } from "../../placeholders.ts";
import { HEADER } from "../../spec/names.ts";
import { eraOf, isRevision, LATEST, type Revision } from "../../spec/revisions.ts";
import { header, isFieldValue, isToken, sameName, type Header } from "../../wire/headers.ts";
import { objectAt, stringAt } from "../../wire/json.ts";
import { issuedIn } from "../../script/carry.ts";
import { splitCredential } from "../../script/fill.ts";
import type { Dispute } from "../outcome/dispute.ts";
import { eraOfTurn, issuedBy } from "../outcome/session.ts";
import { SLOT } from "../../script/slots.ts";
import {
  INITIALIZE,
  methodOf,
  ONE_WRITE,
  subjectOf,
  versionInBody,
  type Step,
} from "../../script/step.ts";
import { symptomOf } from "../outcome/symptom.ts";
import { answerOf, isWaiting, type Turn } from "../read/turns.ts";

export interface ReplayScript {
  /** The last is the one that failed. */
  steps: Step[];
  http: boolean;
  /** On HTTP+SSE: the GET that comes before the steps, and names the endpoint for them. */
  stream?: Step;
  /** Where the steps go, if a redirect sent the client to another path than the user's. */
  path?: string;
  revision: Revision;
  /** The file shows how the session began, so a step that it lacks was not sent. */
  sawStart: boolean;
  /** Whether a header that a step lacks was really not sent. */
  shows: (name: string) => boolean;
}

export const DEFAULT_MAX_PAUSE_MS = 30_000;
/** A shorter gap is the time that any client takes, not a pause. */
const SHORTEST_PAUSE_MS = 150;
const PAUSES_KEPT = 3;
const CREDENTIAL = /^((proxy-)?authorization|cookie)$/;

export function scriptOf(
  dispute: Dispute,
  { blind }: CaptureHeader,
  own: Header[],
  maxPauseMs = DEFAULT_MAX_PAUSE_MS,
): ReplayScript {
  const { turn, symptom } = dispute;
  const session = dispute.session.filter((other) => other !== turn.stream);
  const opener = session.findLast(({ step }) => methodOf(step) === INITIALIZE);
  const id = opener ? issuedBy(opener) : header(turn.step.headers, HEADER.session);
  const agreed = opener
    ? stringAt(opener.responses[0]?.message.value, "result", "protocolVersion")
    : [header(turn.step.headers, HEADER.version)].find((named) => id && isRevision(named));
  const known = { own, agreed, id };
  const steps = session.map((each, index): Step => {
    const headers = each.step.headers.flatMap((line) => withoutOwnValues(line, known));
    const failed = symptomOf(each) !== undefined;
    const issued = issuedIn(answerOf(each));
    return { ...each.step, headers, failed, issued, ...timingOf(each, session.slice(0, index)) };
  });
  const http = turn.url !== undefined;
  // A server that keeps no session looks the same at every point of one, and only a refusal tells.
  const sawStart = Boolean(opener) || !http || known.id === undefined;
  const shows = (name: string) => {
    if (["host", "content-length", "connection"].includes(name) || blind.includes("headers"))
      return false;
    // A client that was given no session id has left none out.
    if (sameName(name, HEADER.session)) return id !== undefined;
    if (header(own, name) === undefined) return true;
    return name === "authorization" && symptom.status === 401 && !blind.includes("credentials");
  };
  const revision = revisionOf(dispute, opener, agreed);
  const stream = turn.stream && {
    ...turn.stream.step,
    headers: turn.stream.step.headers.flatMap((line) => withoutOwnValues(line, known)),
  };
  return {
    steps: ended(longestPauses(steps, maxPauseMs)),
    stream,
    http,
    revision,
    sawStart,
    shows,
  };
}

/** The steps on the script's transport, and at its path. */
export function addressed({ stream, path }: ReplayScript, steps: Step[]): Step[] {
  if (stream) return [stream, ...steps.map((step) => ({ ...step, url: SLOT.endpoint }))];
  return path === undefined ? steps : steps.map((step) => ({ ...step, url: path }));
}

function revisionOf({ session, turn }: Dispute, opener?: Turn, agreed?: string): Revision {
  const modern = session.some((other) => eraOfTurn(other) === "modern");
  const era =
    opener && (turn.url !== undefined || versionInBody(turn.step) === undefined)
      ? "legacy"
      : (eraOfTurn(turn) ?? (modern ? "modern" : "legacy"));
  const asked = opener && stringAt(subjectOf(opener.step)?.value, "params", "protocolVersion");
  const named = [
    agreed,
    asked,
    versionInBody(turn.step),
    header(turn.step.headers, HEADER.version),
  ];
  return named.filter(isRevision).find((revision) => eraOf(revision) === era) ?? LATEST[era];
}

function withoutOwnValues(
  [name, value]: Header,
  known: { own: Header[]; id?: string; agreed?: string },
): Header[] {
  const lower = name.toLowerCase();
  const mine = header(known.own, name);
  if (!isToken(name) || !isFieldValue(value)) return [];
  if (lower === "host") return [[name, SLOT.host]];
  if (lower === "content-length") return [[name, SLOT.length]];
  if (mine !== undefined) {
    const [theirs, ours] = [splitCredential(value)[0], splitCredential(mine)[0]];
    return [[name, ((ours && theirs) || ours) + SLOT.credential]];
  }
  if (lower === HEADER.version.toLowerCase() && value === known.agreed)
    return [[name, SLOT.version]];
  if (lower === HEADER.session.toLowerCase()) return [[name, sessionTemplate(value, known.id)]];
  // Some clients send the id under another name.
  if (known.id && known.id.length >= 8 && value === known.id) return [[name, SLOT.session]];
  const secret = CREDENTIAL.test(lower) || (PLACEHOLDER.test(value) && !lower.startsWith("mcp-"));
  return secret ? [] : [[name, value]];
}

function sessionTemplate(sent: string, id: string | undefined): string {
  if (id && sent.includes(id)) return sent.replaceAll(id, SLOT.session);
  if (id && sent === id.toLowerCase()) return SLOT.lowerSession;
  if (id && sent === id.toUpperCase()) return SLOT.upperSession;
  if (/^(|undefined|null|None)$/.test(sent)) return sent;
  // An id from elsewhere may be someone's live session, so one of the same shape stands in.
  return sent.replace(/[0-9A-Za-z]/g, "0");
}

function timingOf(turn: Turn, earlier: Turn[]): Pick<Step, "pauseMs" | "early" | "open"> {
  const open = turn.url === undefined ? isWaiting(turn) : !turn.head;
  const before = earlier.at(-1);
  if (!before) return { pauseMs: 0, early: false, open };
  const moments = earlier.flatMap(({ at, answeredAt = at }) => [at, answeredAt]);
  const gap = turn.at - Math.max(...moments.filter((moment) => moment <= turn.at));
  const awaited = before.url !== undefined || before.sent.some(({ kind }) => kind === "request");
  // Some formats round times to the millisecond.
  const early = awaited && (before.answeredAt ?? 0) > turn.at + (turn.url === undefined ? 0 : 1);
  return {
    pauseMs: gap >= SHORTEST_PAUSE_MS && gap < Infinity ? Math.ceil(gap) : 0,
    early,
    open,
  };
}

/** A person's session is full of pauses, and a timeout shows in the longest as in any. */
function longestPauses(steps: Step[], maxPauseMs: number): Step[] {
  const longest = steps.toSorted((a, b) => b.pauseMs - a.pauseMs).slice(0, PAUSES_KEPT);
  return steps.map((step) => ({
    ...step,
    pauseMs: longest.includes(step) ? Math.min(step.pauseMs, maxPauseMs) : 0,
  }));
}

/** On stdio only a request shows whether the server has lived through what came before it. */
function ended(steps: Step[]): Step[] {
  const last = steps.at(-1);
  const subject = last && subjectOf(last);
  if (!last?.line || subject?.kind !== "notification") return steps;
  if (!subject.method.startsWith("notifications/") && subject.method.includes("/")) return steps;
  const modern = steps.findLast(versionInBody);
  const params = { _meta: modern && objectAt(subjectOf(modern)?.value, "params", "_meta") };
  const body = JSON.stringify({ jsonrpc: "2.0", id: 100, method: "tools/list", params });
  return [...steps, { verb: "POST", headers: [], body, pauseMs: 0, early: false, line: ONE_WRITE }];
}
