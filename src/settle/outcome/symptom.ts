/** How an exchange failed, in terms that stay the same from one session to the next. */
import { MEDIA } from "../../spec/names.ts";
import { mediaType } from "../../wire/headers.ts";
import { brief, stringAt } from "../../wire/json.ts";
import { spellingAt } from "../../wire/spelling.ts";
import { isWaiting, unanswered, type Turn } from "../read/turns.ts";

export interface Symptom {
  kind:
    /** An HTTP status or a JSON-RPC error that says no. */
    | "refusal"
    | "wrong-id"
    /** The answer came to its end, and held no response. */
    | "no-response"
    | "silence"
    /** The connection closed before the answer was complete. */
    | "cut"
    | "crash"
    | "unreachable"
    /** A result with `isError`. */
    | "tool-error"
    /** An answer that looks fine. Only what the client did next shows a failure. */
    | "answer";
  status?: number;
  code?: number;
  /** It was the handshake that failed, ahead of the step in dispute. */
  inHandshake?: boolean;
  /** What the step got, to follow "gets". */
  text: string;
}

export const SILENCE: Symptom = { kind: "silence", text: "no answer" };

/** The symptom of a turn that the client did not go on from, though nothing is wrong with it. */
export function plainAnswer(turn: Turn): Symptom {
  return { kind: "answer", text: successOf(turn) };
}

export function sameSymptom(a: Symptom | undefined, b: Symptom | undefined): boolean {
  const mark = (one?: Symptom) => [one?.kind, one?.status, one?.code, !one?.inHandshake].join();
  return mark(a) === mark(b);
}

/** Undefined when the exchange worked. A tool's own error is an exchange that worked. */
export function symptomOf(turn: Turn): Symptom | undefined {
  if (turn.crash) return { kind: "crash", text: `no answer, and the server exits (${turn.crash})` };
  if (turn.ending === "unsent") return { kind: "unreachable", text: "no connection" };
  if (isDeclined(turn)) return undefined;
  if (turn.gaveUpAt !== undefined) return SILENCE;
  return refusalOf(turn) ?? wrongIdOf(turn) ?? lackOf(turn);
}

/** A server may offer no stream, and may keep sessions from being ended. */
function isDeclined({ step, head }: Turn): boolean {
  if (step.verb === "DELETE" && head?.status === 404) return true;
  return ["GET", "DELETE"].includes(step.verb) && head?.status === 405;
}

function refusalOf({ head, responses, text }: Turn): Symptom | undefined {
  const status = head && head.status >= 300 ? head.status : undefined;
  const error = responses.map(({ message }) => message).find((one) => one.kind === "error");
  if (!error && status === undefined) return undefined;
  const said = stringAt(error?.error, "message") ?? (/^\s*</.test(text) ? "" : text.trim());
  const parts = [status && `HTTP ${status}`, error && `error ${error.code ?? "without a code"}`];
  const words = parts.filter(Boolean).join(" and ") + (said ? ` (${brief(said, 100)})` : "");
  return { kind: "refusal", status, code: error?.code, text: words };
}

function wrongIdOf(turn: Turn): Symptom | undefined {
  const [first] = turn.responses;
  if (!first || isWaiting(turn)) return undefined;
  const [request] = unanswered(turn);
  const wrong = (got: string, sent: string): Symptom => ({
    kind: "wrong-id",
    text: `a response with the id ${got}, not ${sent}`,
  });
  if (request) return wrong(brief(first.message.id), brief(request.id));
  // Parsing rounds an integer past 2^53, so there the digits decide.
  if (typeof first.message.id !== "number" || Math.abs(first.message.id) < 2 ** 53)
    return undefined;
  const [sent, got] = [turn.step.body ?? "", first.text].map((text) => spellingAt(text, ["id"]));
  return sent && got && sent !== got ? wrong(got, sent) : undefined;
}

function lackOf(turn: Turn): Symptom | undefined {
  const { head, ending, step, url, sent } = turn;
  const type = head && mediaType(head.headers);
  if (step.verb === "GET" && head) {
    if (type === MEDIA.sse) return undefined;
    const text = `HTTP ${head.status} with ${type ?? "no content type"}, which is no stream`;
    return { kind: "no-response", status: head.status, text };
  }
  const listens = sent.some((one) => "method" in one && one.method === "subscriptions/listen");
  const owed = isWaiting(turn) && !(listens && (type === MEDIA.sse || turn.text !== ""));
  if (!owed && (url === undefined || head)) return undefined;
  if (head && turn.stream) {
    const ended = turn.stream.ending === "server-closed" || turn.stream.ending === "complete";
    return ended ? { kind: "cut", text: "no answer before its stream is closed" } : SILENCE;
  }
  if (head && ending === "unknown") return undefined;
  if (ending === "server-closed") return { kind: "cut", text: "a closed connection" };
  if (!head || ending !== "complete") return SILENCE;
  const held = turn.text.trim() ? `${type ?? "a body"} that holds no response` : "an empty body";
  return { kind: "no-response", status: head.status, text: `HTTP ${head.status} with ${held}` };
}

/** What a step that worked got. */
export function successOf({ head, responses }: Turn): string {
  const parts = [head && `HTTP ${head.status}`, responses.length > 0 && "a result"];
  return parts.filter(Boolean).join(" and ") || "no complaint";
}
