import { memberOf, type Edit } from "../../client/draft.ts";
import { variation } from "../../engine/try-variation.ts";
import type { VariationForm } from "../../engine/variation.ts";
import { ERROR } from "../../spec/names.ts";
import { MESSAGES, METHODS, REQUESTS, UNUSUAL_IDS, VALUE_KINDS } from "../../spec/places.ts";
import { LEGACY } from "../../spec/revisions.ts";
import { isObject, type Json, type JsonObject } from "../../wire/json.ts";
import { idNotAscii, onLater, onPost, onRequest } from "../common/forms.ts";
import { jsonrpcClauses } from "./clauses.ts";

const idForm = (name: string, id: (usual: number) => Json): VariationForm => ({
  name,
  edit: onRequest((message) => (message.id = id(Number(message.id)))),
});

function reversed(value: Json | undefined): Json | undefined {
  if (!isObject(value)) return value;
  return Object.fromEntries(
    Object.entries(value)
      .reverse()
      .map(([key, member]) => [key, reversed(member)]),
  );
}

/** Writes the message in its own way, after every other edit has had its turn. */
const written = (write: (message: JsonObject) => string): Edit =>
  onPost((draft) => (draft.write = write));

export const idTypes = variation({
  id: "jsonrpc/id-types",
  places: [...REQUESTS, ...VALUE_KINDS, ...UNUSUAL_IDS],
  title: "Any string or integer works as an id",
  headline: "Some valid request ids do not work",
  clause: jsonrpcClauses.anyIdAccepted,
  explainedBy: ["jsonrpc/id-echoed"],
  fix: "Keep the id as the JSON value that it came as. Test for its presence, not its truth.",
  order: 2,
  forms: [
    idForm("a string id", (n) => `req:3f2b8c1e-7a4d-4e9b-b6c5-${String(n).padStart(12, "0")}`),
    idForm("an id that is a string of digits", String),
    { name: "the id 0", edit: onLater((message) => (message.id = 0)), once: true },
    idForm("an id near 2^53", (n) => Number.MAX_SAFE_INTEGER + 1 - n),
  ],
  edgeForms: [
    idForm("a negative id", (n) => -n),
    { name: "an id that is not ASCII", edit: idNotAscii },
    { name: "the empty string as id", edit: onLater((message) => (message.id = "")), once: true },
  ],
});

export const unknownParam = variation({
  id: "jsonrpc/unknown-param",
  title: "An unknown member of params is accepted",
  headline: "An unknown member of params breaks the request",
  clause: jsonrpcClauses.unknownParamsAccepted,
  fix: "Overlook members of `params` that you do not know: later revisions add some.",
  order: 6,
  forms: [
    {
      name: "an unknown member of `params`",
      edit: onRequest((message) => (memberOf(message, "params").mcpWitnessExtra = true)),
      mark: '"mcpWitnessExtra"',
    },
  ],
});

export const paramsOptional = variation({
  id: "jsonrpc/params-optional",
  places: METHODS,
  title: "A request may leave params out",
  headline: "A request without params fails",
  clause: jsonrpcClauses.paramsOptional,
  revisions: LEGACY,
  fix: "Treat a missing `params` as an empty object.",
  order: 7,
  apart: true,
  forms: [
    {
      name: "no `params`",
      edit: onLater((message) => {
        if (Object.keys(message.params ?? {}).length === 0) delete message.params;
      }),
    },
  ],
});

/** More than one read of a pipe or a socket, and less than the usual limits on a body. */
const LONG_KB = 70;

export const anySpelling = variation({
  id: "jsonrpc/any-spelling",
  places: [...MESSAGES, "long input"],
  title: "Key order, spacing and escapes mean nothing",
  headline: "Key order, spacing or escapes break the request",
  clause: jsonrpcClauses.validAccepted,
  fix: "Parse the whole message as JSON before you look at any part of it.",
  order: 8,
  forms: [
    { name: "the keys in reverse order", edit: written((m) => JSON.stringify(reversed(m))) },
    {
      name: "spaces between the tokens of the JSON",
      edit: written((m) => JSON.stringify(m, null, 1).replace(/\n */g, " ")),
    },
    {
      name: "slashes escaped in the JSON",
      edit: written((m) => JSON.stringify(m).replaceAll("/", "\\/")),
      mark: "\\/",
    },
  ],
  edgeForms: [
    {
      name: `${LONG_KB} kB of spaces in the JSON`,
      edit: written((m) => `{${" ".repeat(LONG_KB * 1000)}${JSON.stringify(m).slice(1)}`),
      // A long line arrives in pieces, so the control does too.
      base: (draft) => (draft.writes = (line) => [line.slice(0, 20), line.slice(20)]),
      // A server may have a limit, but it then has to say so.
      pastLimit: ({ status = 0, response, code }) =>
        status === 413 || (code !== ERROR.parse && (status >= 400 || response?.kind === "error")),
    },
  ],
});
