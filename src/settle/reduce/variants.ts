/** The space of sessions between the by-hand exchange and the client's own. */
import { eraOf } from "../../spec/revisions.ts";
import { annotationsIn } from "../../wire/annotations.ts";
import {
  brief,
  isObject,
  objectAt,
  parseJson,
  stringAt,
  type JsonObject,
} from "../../wire/json.ts";
import { varyHeaders } from "./vary-headers.ts";
import { varyJson, isPlainId } from "./vary-json.ts";
import { varyFraming, varyTiming } from "./vary-timing.ts";
import { handHeaders, handMessage, handStep, type ByHandStyle } from "./by-hand.ts";
import { lineage, type Difference, type Take } from "./difference.ts";
import { addressed, type ReplayScript } from "../play/script.ts";
import {
  DISCOVER,
  INITIALIZE,
  INITIALIZED,
  messagesOf,
  methodOf,
  nameOf,
  requestsOf,
  subjectOf,
  type Step,
} from "../../script/step.ts";

/** A place in the session. What fills it depends on which differences are taken. */
interface Place {
  client?: Step;
  /** The by-hand form of its message. */
  hand?: JsonObject;
  /** Adds the client's step, or removes the one that only the by-hand exchange has. */
  difference?: Difference;
  /** What the by-hand exchange sends here when that difference is not taken. */
  otherwise?: JsonObject;
}

export class SessionVariants {
  /** With all of them the session is the client's, and with none it is the by-hand exchange. */
  readonly differences: Difference[];
  readonly #places: Place[];

  constructor(
    private readonly script: ReplayScript,
    readonly style: ByHandStyle,
  ) {
    this.#places = placesOf(script, style);
    const found = new Map<string, Difference>();
    // Where several steps share a difference, the last of them describes it.
    this.#build((difference) => Boolean(found.set(difference.key, difference)));
    this.differences = [...found.values()];
  }

  stepsWith(differences: readonly Difference[]): Step[] {
    const keys = new Set(differences.flatMap(lineage).map(({ key }) => key));
    return addressed(
      this.script,
      this.#build(({ key }) => keys.has(key)),
    );
  }

  #build(take: Take): Step[] {
    let carried = 0;
    return this.#places.flatMap(({ client, hand, difference, otherwise }, index) => {
      const taken = !difference || take(difference);
      if (!client) return hand && !(difference && taken) ? [this.#byHand(hand)] : [];
      const timing = varyTiming(client, index, take);
      // The time that passed before a step still passes when the step is left out.
      carried += timing.pauseMs;
      if (!taken && !otherwise) return [];
      const step =
        otherwise && !taken ? this.#byHand(otherwise) : this.#varied(client, hand, index, take);
      const timed = { ...step, early: timing.early, pauseMs: carried };
      carried = 0;
      return [timed];
    });
  }

  #byHand(message: JsonObject): Step {
    return handStep(message, this.script.http, this.style);
  }

  #varied(client: Step, hand: JsonObject | undefined, index: number, take: Take): Step {
    const body = varyBody(client, hand, take);
    if (client.line) return { ...client, body, line: varyFraming(client, body ?? "", index, take) };
    const headersFor = (text: string | undefined) =>
      handHeaders(client.verb, objectIn(text) ?? hand, this.style);
    const sides = {
      client: client.headers,
      expected: headersFor(client.body),
      hand: headersFor(body),
      shows: this.script.shows,
    };
    return { ...client, body, headers: varyHeaders(sides, take) };
  }
}

function objectIn(text: string | undefined): JsonObject | undefined {
  const parsed = parseJson(text ?? "");
  return parsed.ok && isObject(parsed.value) ? parsed.value : undefined;
}

function varyBody(client: Step, hand: JsonObject | undefined, take: Take): string | undefined {
  const { body = "" } = client;
  if (!hand) return client.body;
  if (objectIn(body)) return varyJson(hand, body, take);
  const count = messagesOf(client).length;
  const description =
    count > 0
      ? `${nameOf(client)} is sent in a batch of ${count}`
      : `what is sent is no JSON object: ${brief(body)}`;
  const whole: Difference = { key: `body ${body}`, kind: "body", description };
  return take(whole) ? client.body : JSON.stringify(hand);
}

/** Gives the by-hand requests the client's own ids where those are plain, and others where not. */
function idChooser(steps: Step[]): (theirs?: unknown) => number {
  const reserved = new Set(steps.flatMap(requestsOf).map(({ id }) => Number(id)));
  const given = new Set<number>();
  return (theirs) => {
    let id = isPlainId(theirs) && !given.has(theirs) ? theirs : 0;
    if (id === 0) for (id = 1; reserved.has(id) || given.has(id);) id++;
    given.add(id);
    return id;
  };
}

function placesOf({ steps, sawStart }: ReplayScript, style: ByHandStyle): Place[] {
  const idFor = idChooser(steps);
  const last = steps.length - 1;
  const maker = taskMakerIn(steps);
  const anchors = [...anchorsOf(steps, style), maker];
  const places = steps.map((client, index): Place => {
    const method =
      methodOf(client) ?? (index === last && client.verb === "POST" ? "tools/list" : undefined);
    const subject = subjectOf(client);
    const notifies =
      method?.startsWith("notifications/") || (subject?.kind === "notification" && index !== last);
    const id = notifies || !method ? undefined : idFor(subject?.value.id);
    const mine =
      index === last ? style : { ...style, arguments: undefined, makesTask: index === maker };
    const hand =
      method === undefined
        ? undefined
        : handMessage(method, id, objectAt(subject?.value, "params"), mine);
    const about = { key: `step ${index}`, subject: method ?? client.verb };
    if (index === last && style.plain) {
      const description = `the request is ${nameOf(client)}, as the client sent it`;
      const otherwise = handMessage(style.plain, idFor(), undefined, style);
      return { client, hand, otherwise, difference: { ...about, kind: "request", description } };
    }
    if (index === last || anchors.includes(index)) return { client, hand };
    const description = `${nameOf(client)} comes first${method || client.verb !== "POST" ? "" : `: ${brief(client.body)}`}`;
    return { client, hand, difference: { ...about, kind: "step-added", description } };
  });

  const [opened = -1, confirmed = -1] = anchors;
  const final = steps[last];
  const missing = (method: string, within?: Difference): Difference => ({
    key: `missing ${method}`,
    kind: "step-missing",
    description: `${method} is not sent before ${final ? nameOf(final) : "it"}`,
    subject: method,
    within,
  });
  if (eraOf(style.revision) === "modern") {
    if (!style.greets || steps.some((step) => methodOf(step) === DISCOVER)) return places;
    const hand = handMessage(DISCOVER, idFor(), undefined, style);
    return [{ hand, difference: missing(DISCOVER) }, ...places];
  }
  const unconfirmed = confirmed === -1 && opened !== last ? missing(INITIALIZED) : undefined;
  if (unconfirmed) {
    const hand = handMessage(INITIALIZED, undefined, undefined, style);
    places.splice(opened + 1, 0, { hand, difference: sawStart ? unconfirmed : undefined });
  }
  if (opened === -1) {
    const hand = handMessage(INITIALIZE, idFor(), undefined, style);
    places.unshift({ hand, difference: sawStart ? missing(INITIALIZE, unconfirmed) : undefined });
  }
  return places;
}

/** The call that made the task which the last step is about, or -1. */
function taskMakerIn(steps: Step[]): number {
  const final = steps.at(-1);
  const taskId = final && stringAt(subjectOf(final)?.value, "params", "taskId");
  return steps.findIndex(
    (step) =>
      methodOf(step) === "tools/call" &&
      step.issued?.some(({ kind, value }) => kind === "taskId" && value === taskId),
  );
}

/** The client's steps that the by-hand exchange has too. */
function anchorsOf(steps: Step[], style: ByHandStyle): number[] {
  const methods = steps.map(methodOf);
  if (eraOf(style.revision) === "legacy") {
    const opened = methods.indexOf(INITIALIZE);
    return [opened, methods.indexOf(INITIALIZED, opened + 1)];
  }
  // Only a client that has listed a tool can know which of its arguments to mirror.
  const final = steps.at(-1);
  const tool = final && style.tools.get(stringAt(subjectOf(final)?.value, "params", "name") ?? "");
  const listed = annotationsIn(tool?.inputSchema).length > 0 ? methods.indexOf("tools/list") : -1;
  return [listed, style.greets ? methods.indexOf(DISCOVER) : -1];
}
