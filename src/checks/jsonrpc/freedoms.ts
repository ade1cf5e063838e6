import { setTimeout as sleep } from "node:timers/promises";
import type { Freedom } from "../../server/demo/switches.ts";
import { onMethod } from "../../server/demo/wrap.ts";
import { ERROR } from "../../spec/names.ts";
import { has } from "../../spec/revisions.ts";
import { isObject, objectAt, type Json, type JsonObject } from "../../wire/json.ts";
import { ownCapabilities, ownMembers, vendorMeta } from "../common/layers.ts";
import { httpClauses } from "../http/clauses.ts";
import { metaClauses } from "../meta/clauses.ts";
import { jsonrpcClauses } from "./clauses.ts";

const STRING = /"(?:[^"\\]|\\.)*"/g;

/** Respells what stands outside the strings of a JSON text. */
const respell = (marks: string, replace: (mark: string) => string) => (text: string) =>
  text.replace(new RegExp(`${STRING.source}|${marks}`, "g"), (token) =>
    token.startsWith('"') ? token : replace(token),
  );

function reversed(value: Json | undefined): Json | undefined {
  if (Array.isArray(value)) return value.map((item) => reversed(item) ?? null);
  if (!isObject(value)) return value;
  const members = Object.entries(value).map(([key, member]) => [key, reversed(member)]);
  return Object.fromEntries(members.reverse()) as JsonObject;
}

const escaped = (char: string) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`;

export const freedoms: Freedom[] = [
  {
    name: "json/whitespace",
    summary: "Puts spaces and tabs around every token.",
    text: respell("[{}[\\]:,]", (mark) => ` ${mark}\t`),
  },
  {
    name: "json/pretty",
    summary: "Spreads each message over many lines, where the transport allows it.",
    transports: ["http", "sse"],
    text: (text, { transport }) =>
      transport === "stdio" ? text : respell("[{,]", (mark) => `${mark}\n  `)(text),
  },
  {
    name: "json/member-order",
    summary: "Writes the members of every object in reverse.",
    outgoing: (message) => [reversed(message) as JsonObject],
  },
  {
    name: "json/escapes",
    summary: "Escapes slashes, every letter m, and all that is not ASCII.",
    text: (text) =>
      text.replace(STRING, (string) =>
        string.replace(/\\u....|\\.|[m/\u0080-\uffff]/g, (part) => {
          if (part.length > 1) return part;
          return part === "/" ? "\\/" : escaped(part);
        }),
      ),
  },
  {
    name: "json/number-spelling",
    summary: "Writes progress and totals as 1.0 and 5e0.",
    text: (text) =>
      text.replace(/("progress":\d+)(,"total":\d+)(?=,)/, (_all, a, b) => `${a}.0${b}e0`),
  },
  {
    name: "jsonrpc/own-members",
    summary: "Adds members of its own to results.",
    permittedBy: [jsonrpcClauses.resultOpen],
    ...ownMembers,
  },
  {
    name: "jsonrpc/vendor-meta",
    summary: "Adds its own keys, with dots, hyphens and underscores, to every _meta.",
    permittedBy: [metaClauses.keyPunctuation],
    ...vendorMeta,
  },
  {
    name: "jsonrpc/own-capabilities",
    summary: "Declares capabilities and an extension that no revision knows.",
    ...ownCapabilities,
  },
  {
    name: "jsonrpc/error-data",
    summary: "Gives every error data, which is not an object.",
    permittedBy: [jsonrpcClauses.errorData],
    outgoing({ error }) {
      if (isObject(error)) error.data ??= ["see", "the", "log"];
    },
  },
  {
    name: "jsonrpc/no-null-id",
    summary: "Leaves the id out of an error for input that it could not read.",
    permittedBy: [httpClauses.errorWithoutId],
    outgoing(message, { transport }) {
      const unread = objectAt(message, "error")?.code === ERROR.parse;
      if (message.id === null && (transport === "http" || unread)) delete message.id;
    },
  },
  {
    name: "jsonrpc/out-of-order",
    summary: "Takes 60 ms over each list, so that later requests are answered first.",
    ...onMethod(/\/list$/, (_call, proceed) => sleep(60).then(() => proceed())),
  },
  {
    name: "jsonrpc/batches",
    summary: "Sends each of its notifications as a batch.",
    permittedBy: [jsonrpcClauses.batchesSent],
    revisions: ["2025-03-26"],
    text: (text, { revision }) =>
      revision && has(revision, "batches") && text.includes('"2.0","method"') ? `[${text}]` : text,
  },
];
