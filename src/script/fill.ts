/** Gives a step's slots their values, from the answers of the session so far. */
import type { Answer } from "../client/answer.ts";
import { HEADER } from "../spec/names.ts";
import { header, sameName, type Header } from "../wire/headers.ts";
import type { Json } from "../wire/json.ts";
import { receivedOf, selectorOf } from "./received.ts";
import { hasSlot, partsOf, SESSION_ID, type Slot } from "./slots.ts";
import type { Step } from "./step.ts";

/** A step that was sent, with what has come back for it. */
export interface Played {
  step: Step;
  answer: Answer;
}

export type Obstacle =
  | { kind: "unknown-body" }
  | { kind: "missing-value"; slot: Slot }
  /** `origin` is undefined if the step's URL is none. */
  | { kind: "other-origin"; origin?: string };

/** A step cannot be sent as it was meant, so it is not sent at all. */
export class Unplayable extends Error {
  constructor(
    /** The step's place, from 0. */
    readonly index: number,
    readonly obstacle: Obstacle,
  ) {
    super(`Step ${index + 1} ${clauseFor(obstacle)}.`);
  }
}

function clauseFor(obstacle: Obstacle): string {
  switch (obstacle.kind) {
    case "unknown-body":
      return "cannot be sent again, because the recording does not hold its body as text";
    case "missing-value":
      return `needs a value that no earlier answer holds (${obstacle.slot.take})`;
    case "other-origin":
      return `goes to ${obstacle.origin ?? "no URL"}, which is not the server that was named`;
  }
}

/** The scheme of a credential, and the secret that follows it. */
export function splitCredential(value: string): [scheme: string, secret: string] {
  const scheme = /^bearer +/i.exec(value)?.[0] ?? "";
  return [scheme, value.slice(scheme.length)];
}

export class SlotValues {
  constructor(
    private readonly played: readonly Played[],
    /** The place of the step whose slots these are. */
    private readonly index: number,
    /** How long to wait for a value on an answer that is still arriving. */
    private readonly waitMs: number,
  ) {}

  /** `own` gives the values that come from no answer. */
  async text(template: string, own: Record<string, string | undefined> = {}): Promise<string> {
    if (!hasSlot(template)) return template;
    let text = "";
    for (const part of partsOf(template)) {
      if (typeof part === "string") {
        text += part;
        continue;
      }
      const value = Object.hasOwn(own, part.take) ? own[part.take] : await this.#value(part);
      if (value === undefined)
        throw new Unplayable(this.index, { kind: "missing-value", slot: part });
      text += spliced(value, text);
    }
    return text;
  }

  /** A server need not issue a session, and a user need not give a credential. Then none is sent. */
  async headers(lines: readonly Header[], url: URL, credentials: Header[]): Promise<Header[]> {
    const filled: Header[] = [];
    for (const [name, template] of lines) {
      const given = header(credentials, name);
      const own = { host: url.host, length: "0", credential: given && splitCredential(given)[1] };
      try {
        filled.push([name, await this.text(template, own)]);
      } catch (error) {
        if (!(error instanceof Unplayable) || error.obstacle.kind !== "missing-value") throw error;
        const { from, take } = error.obstacle.slot;
        if (from !== undefined && !sameName(take, SESSION_ID)) throw error;
      }
    }
    return filled;
  }

  async #value({ from, take, recorded }: Slot): Promise<Json | undefined> {
    if (take === "lowerSession" || take === "upperSession") {
      const id = await this.#value({ take: SESSION_ID });
      if (typeof id !== "string") return undefined;
      return take === "lowerSession" ? id.toLowerCase() : id.toUpperCase();
    }
    const select = selectorOf(take);
    // Of a session header that came twice, one value is the id. The two joined are none.
    const valueIn = ({ answer }: Played) =>
      sameName(take, SESSION_ID)
        ? header(answer.headers, HEADER.session)
        : select?.(receivedOf(answer));
    const source = this.played.findLast(({ step }) =>
      from === undefined ? take === "endpoint" && step.verb === "GET" : step.name === from,
    );
    if (source) {
      const { answer } = source;
      const hopeless = () => take.startsWith("headers.") && answer.status !== undefined;
      await answer.until(() => valueIn(source) !== undefined || hopeless(), this.waitMs);
    }
    // Only a handshake starts a session and settles a version.
    const greeting = ({ answer }: Played) => answer.request?.method === "initialize";
    const sources = source ? [source] : from === undefined ? this.played.filter(greeting) : [];
    const value = sources.map(valueIn).findLast((one) => one !== undefined);
    return value !== undefined || sameName(take, SESSION_ID) ? value : recorded;
  }
}

/** An answer's value where `before` ends. Inside a JSON string it is escaped, to stay one value. */
function spliced(value: Json, before: string): string {
  const text = typeof value === "string" ? value : JSON.stringify(value);
  const quotes = before.replace(/\\./gs, "").split('"').length - 1;
  return /^\s*[[{]/.test(before) && quotes % 2 === 1 ? JSON.stringify(text).slice(1, -1) : text;
}
