/** For each place that a server has, a harmless request that reaches it. */
import type { Answer } from "../../client/answer.ts";
import { requiredArguments } from "../../client/arguments.ts";
import { timedOut } from "../../client/failure.ts";
import { isLarge, LISTS, type ListName } from "../../client/lists.ts";
import type { Session, StepOptions } from "../../client/session.ts";
import { MIB } from "../../files.ts";
import { USUAL_LEVEL, MEDIA } from "../../spec/names.ts";
import { existsIn, type RequestPlace } from "../../spec/places.ts";
import { mediaType } from "../../wire/headers.ts";
import { at, stringAt, type JsonObject } from "../../wire/json.ts";
import { idKey } from "../../wire/jsonrpc.ts";
import type { ExperimentContext } from "../experiment.ts";
import { EndAttempt } from "../outcome.ts";
import { inSpareSession } from "./spare-session.ts";

export type Send = (step?: StepOptions) => Promise<Answer>;

export interface PlacedRequest {
  place: RequestPlace;
  send: Send;
  /** Its answer with nothing changed. One that opens or ends something is not sent so ahead of need. */
  control?: Answer;
}

/** Some servers hold a stream's headers back until its first event. */
export const STREAM_HEAD_MS = 300;
/** A slower or larger answer is not worth asking for again and again. */
const SLOWEST_MS = 3000;
const LARGEST_BYTES = MIB;
const CANDIDATES = 2;
const LISTEN_MS = 1500;
const NO_SUCH_ID = "mcp-witness-none";

const isList = (place: RequestPlace) => Object.values(LISTS).some(({ method }) => method === place);

/** Whether the server did what was asked. */
export function wasServed(answer: Answer): boolean {
  const { request, response, status, failure, messages, exchange, headers } = answer;
  // A page at the endpoint's address, such as a site's home page, is not the server's stream.
  const isGet = exchange.transport === "http" && exchange.request.method === "GET";
  if (isGet && mediaType(headers) !== MEDIA.sse) return false;
  if (!request?.method || !("id" in request)) return !failure && (status ?? 0) < 300;
  if (response || request.method !== "subscriptions/listen") return answer.ok;
  return messages.length > 0;
}

/** The request was served, and under its own id. */
export function servedAsAsked(answer: Answer): boolean {
  const { response, request } = answer;
  return wasServed(answer) && (!response || idKey(response.id) === idKey(request?.id));
}

/** Undefined if the server lacks the place, or does not serve our plain request there. */
export function requestAt(
  context: ExperimentContext,
  place: RequestPlace,
): Promise<PlacedRequest | undefined> {
  if (!existsIn(place, context.revision)) return Promise.resolve(undefined);
  // The next attempt has another context, and only its own can open a session.
  const send = withSideEffect(context, place);
  if (send) return Promise.resolve({ place, send });
  return context.once(`request at ${place}`, async () => {
    for (const { send, known } of (await candidates(context, place)).slice(0, CANDIDATES)) {
      const control = known ?? (await unlessBarred(send()));
      const cheap =
        control &&
        control.tookMs < SLOWEST_MS &&
        (isList(place) ? !isLarge(control) : control.body.length < LARGEST_BYTES);
      if (control && servedAsAsked(control) && (cheap || place === context.session.usual))
        return { place, send, control };
    }
    return undefined;
  });
}

/** Undefined if we may not send it: the tool has had its calls, or is no longer read-only. */
export function unlessBarred<T>(pending: Promise<T>): Promise<T | undefined> {
  return pending.catch((error: unknown) => {
    if (error instanceof EndAttempt && error.outcome.kind === "skipped") return undefined;
    throw error;
  });
}

async function candidates(
  context: ExperimentContext,
  place: RequestPlace,
): Promise<{ send: Send; known?: Answer }[]> {
  const { capabilities, calls } = context;
  const asking = (params: JsonObject = {}, known?: Answer) => ({
    send: (step?: StepOptions) => context.session.request(place, params, step),
    known,
  });
  const entries = async (name: ListName, key: string) =>
    (await context.list(name)).items.filter((entry) => stringAt(entry, key) !== undefined);

  if (place === context.session.usual) return [asking({}, context.byHand)];
  const list = Object.values(LISTS).find(({ method }) => method === place);
  if (list) return (await context.list(list.member)).pages.slice(0, 1).map((p) => asking({}, p));
  switch (place) {
    case "ping":
      return [asking()];
    case "server/discover":
      return [asking({}, context.session.greeting)];
    case "logging/setLevel":
      return capabilities.logging ? [asking({ level: USUAL_LEVEL })] : [];
    case "prompts/get":
      return (await entries("prompts", "name")).map((prompt) =>
        asking({ name: prompt.name, arguments: requiredArguments(prompt) }),
      );
    case "resources/read":
      return (await entries("resources", "uri"))
        .filter(({ size }) => !(Number(size) > LARGEST_BYTES))
        .map(({ uri }) => asking({ uri }));
    case "completion/complete":
      return (capabilities.completions ? await entries("prompts", "name") : []).flatMap(
        (prompt) => {
          const name = stringAt(prompt, "arguments", 0, "name");
          const ref = { type: "ref/prompt", name: prompt.name };
          return name ? asking({ ref, argument: { name, value: "" } }) : [];
        },
      );
    case "tools/call":
      // The last tools are the plainest.
      return calls
        .callable((await context.list("tools")).items)
        .filter(({ tool }) => at(tool, "execution", "taskSupport") !== "required")
        .reverse()
        .sort((a, b) => Number(b.readOnly) - Number(a.readOnly))
        .map((tool) => ({
          send: (step) => calls.call(context.session, tool, { ...step, purpose: "places" }),
        }));
    default:
      return [];
  }
}

function withSideEffect(context: ExperimentContext, place: RequestPlace): Send | false {
  const overHttp = context.transport !== "stdio";
  const streamable = context.transport === "http" && context.parallelSessions;
  const hasSpare = streamable && context.session.id !== undefined;
  switch (place) {
    case "initialize":
      return streamable && ((step) => greet(context, step));
    case "a notification": {
      const params = { requestId: NO_SUCH_ID };
      return (
        overHttp && ((step) => context.session.notify("notifications/cancelled", params, step))
      );
    }
    case "a response":
      return overHttp && ((step) => respond(context.session, step));
    case "GET":
      return streamable && ((step) => openStream(context, context.session, step));
    case "DELETE":
      return hasSpare && ((step) => inSpareSession(context, (spare) => endSession(spare, step)));
    case "a second session":
      return (
        hasSpare &&
        ((step) => inSpareSession(context, (spare) => spare.request(spare.usual, {}, step)))
      );
    case "subscriptions/listen":
      return (step) => listen(context.session, step);
    default:
      return false;
  }
}

/** It opens a session only if the server serves it. */
async function greet(context: ExperimentContext, step: StepOptions = {}): Promise<Answer> {
  const session = await context.dial({
    edit: (draft) => draft.message?.method === "initialize" && step.edit?.(draft),
  });
  const answer = await session.greet();
  await session.close();
  return answer;
}

function respond(session: Session, step?: StepOptions): Promise<Answer> {
  const response = { jsonrpc: "2.0", id: NO_SUCH_ID, result: {} };
  return session.send(() => session.draft("POST", response, step), { resend: true });
}

/** Sends a GET, and hangs up once it has its headers. */
export async function openStream(
  { byHand }: ExperimentContext,
  session: Session,
  step?: StepOptions,
): Promise<Answer> {
  const timeoutMs = STREAM_HEAD_MS + 5 * byHand.tookMs;
  const answer = await session.http("GET", { ...step, timeoutMs });
  answer.close();
  return answer;
}

export async function endSession(session: Session, step?: StepOptions): Promise<Answer> {
  const answer = await session.http("DELETE", step);
  if (wasServed(answer)) {
    session.id = undefined;
    await session.close();
  }
  return answer;
}

/** Subscribes to nothing, and leaves after the first message. */
async function listen(session: Session, step: StepOptions = {}): Promise<Answer> {
  const answer = session.start("subscriptions/listen", { notifications: {} }, step);
  await answer.queued;
  const heard = () => answer.settled || answer.messages.length > 0;
  if (!(await answer.until(heard, LISTEN_MS))) answer.failure = timedOut(LISTEN_MS);
  if (session.transport === "stdio" && !answer.response) {
    await session.notify("notifications/cancelled", { requestId: answer.request?.id });
  }
  answer.close();
  return answer;
}
