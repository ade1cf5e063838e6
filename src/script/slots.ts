/** Slots stand in a step's text for values that only a live session knows. */
import { HEADER } from "../spec/names.ts";

export interface Slot {
  /** The name of the step whose answer holds the value. Without one, the latest that has it. */
  from?: string;
  /** The part of that answer, as a `.http` file names it after `response.`, or a key of `SLOT`. */
  take: string;
  /** The value when it was recorded, which stands in if the new answer has none. */
  recorded?: string;
}

/** Unicode keeps U+FDD0 for internal use, and the random part keeps a peer from writing a slot. */
const MARK = `\uFDD0${Math.random().toString(36).slice(2)}\uFDD0`;

/** The text of a slot. It may stand in a URL, a header's value or a body. */
export function slot({ from = "", take, recorded = "" }: Slot): string {
  // Encoded, so that a slot inside a JSON string leaves that valid.
  return (
    MARK + [from, take, recorded].map((text) => Buffer.from(text).toString("hex")).join() + MARK
  );
}

export function hasSlot(text: string): boolean {
  return text.includes(MARK);
}

/** Splits a step's text into what is sent as it stands, and its slots. */
export function partsOf(text: string): (string | Slot)[] {
  return text.split(MARK).flatMap((part, index): (string | Slot)[] => {
    if (index % 2 === 0) return part === "" ? [] : [part];
    const [from, take = "", recorded] = part
      .split(",")
      .map((hex) => Buffer.from(hex, "hex").toString());
    return [{ from: from || undefined, take, recorded: recorded || undefined }];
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
