/** Slots stand in a step's text for values that only a live session knows. */
import { HEADER } from "../spec/names.ts";

export interface Slot {
  /** The name of the step whose answer holds the value. Without one, the latest that has it. */
  from?: string;
  /** The part of that answer, as a `.http` file names it after `response.`, or a key of `SLOT`. */
  take: string;
}

/** Unicode keeps U+FDD0 for internal use, and the random part keeps a peer from writing a slot. */
const MARK = `\uFDD0${Math.random().toString(36).slice(2)}\uFDD0`;
const BETWEEN = "\uFDD1";

/** The text of a slot. It may stand in a URL, a header's value or a body. */
export function slot({ from = "", take }: Slot): string {
  return MARK + from + BETWEEN + take + MARK;
}

export function hasSlot(text: string): boolean {
  return text.includes(MARK);
}

/** Splits a step's text into what is sent as it stands, and its slots. */
export function partsOf(text: string): (string | Slot)[] {
  return text.split(MARK).flatMap((part, index): (string | Slot)[] => {
    if (index % 2 === 0) return part === "" ? [] : [part];
    const [from, take = ""] = part.split(BETWEEN);
    return [{ from: from || undefined, take }];
  });
}

export const SESSION_ID = `headers.${HEADER.session}`;

/** The slots that need no named step. A header whose slot has no value is left out. */
export const SLOT = {
  session: slot({ take: SESSION_ID }),
  lowerSession: slot({ take: "lowerSession" }),
  upperSession: slot({ take: "upperSession" }),
  version: slot({ take: "body.$.result.protocolVersion" }),
  /** Where an HTTP+SSE stream says to post. */
  endpoint: slot({ take: "endpoint" }),
  /** The value that the user gave for that header, less a leading `Bearer`. */
  credential: slot({ take: "credential" }),
  host: slot({ take: "host" }),
  length: slot({ take: "length" }),
} as const;
