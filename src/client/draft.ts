/** A step of a session before it becomes bytes. Variations and negative probes are edits of it. */
import { withHeader, withoutHeader, type Header } from "../wire/headers.ts";
import { objectAt, type JsonObject } from "../wire/json.ts";

export interface Draft {
  /** The HTTP method. */
  verb: string;
  /** The whole URL, where it is not the usual one. */
  url?: string;
  headers: Header[];
  /** How header names are written. */
  spell: (name: string) => string;
  /** Absent for a GET or a DELETE. */
  message?: JsonObject;
  /** Turns the message into JSON, where not as usual. */
  write?: (message: JsonObject) => string;
  /** Goes out in place of the message's usual JSON. */
  text?: string | Buffer;
  /** On stdio, cuts the line (with its newline) into writes. */
  writes?: (line: string) => (string | Buffer)[];
  /** On stdio, its last write is held back, and goes out in one with the first of the next line. */
  joinsNext?: boolean;
  /** A wait before it goes out. */
  pauseMs?: number;
  /** Leave out the user's own headers. */
  anonymous?: boolean;
}

/** Changes a draft in place. */
export type Edit = (draft: Draft) => void;

export function textOf({
  text,
  message,
  write = JSON.stringify,
}: Draft): string | Buffer | undefined {
  return text ?? (message && write(message));
}

export const edits =
  (...all: (Edit | undefined)[]): Edit =>
  (draft) =>
    all.forEach((edit) => edit?.(draft));

export const setHeader =
  (name: string, value: string): Edit =>
  (draft) => {
    draft.headers = withHeader(draft.headers, name, value);
  };

export const dropHeader =
  (name: string): Edit =>
  (draft) => {
    draft.headers = withoutHeader(draft.headers, name);
  };

export const sendText =
  (text: string | Buffer): Edit =>
  (draft) => {
    draft.text = text;
  };

/** The object at a path in the message, made if it is missing. */
export function memberOf(message: JsonObject, ...path: string[]): JsonObject {
  return path.reduce((parent, key) => (parent[key] = { ...objectAt(parent, key) }), message);
}
