/** What a client may do differently from the by-hand exchange, and so what a server has to accept. */
import type { Ceiling, Check } from "../engine/check.ts";
import { headerClauses } from "../spec/clauses/protocol/headers.ts";
import { jsonrpcClauses } from "../spec/clauses/protocol/jsonrpc.ts";
import { lifecycleClauses } from "../spec/clauses/protocol/lifecycle.ts";
import { metaClauses } from "../spec/clauses/protocol/meta.ts";
import { rfcClauses } from "../spec/clauses/protocol/rfc.ts";
import { stdioClauses } from "../spec/clauses/protocol/stdio.ts";
import { MEDIA, META } from "../spec/names.ts";
import { LEGACY, MODERN, revisionsWith } from "../spec/revisions.ts";
import { withoutHeader } from "../wire/headers.ts";
import { isObject, objectAt, type Json, type JsonObject } from "../wire/json.ts";
import { memberOf, setHeader, type Draft, type Edit } from "./draft.ts";

/** One way to vary a session. Its `edit` is for every step, and picks those that it concerns. */
export interface Form {
  /** A noun phrase: "header names in lower case". */
  name: string;
  edit: Edit;
  /** The bytes that show it in a request. */
  mark?: string;
  /** Open the GET stream after the handshake. */
  streamFirst?: boolean;
  /** It uses up an id, so it suits one request of a session. */
  once?: boolean;
  /** Where the server's duty is open to argument. */
  atMost?: Ceiling;
  /** The status that HTTP provides for turning it down, which is then no more than a warning. */
  refusedWith?: number;
}

/** The forms of one variation exclude each other. Those of different variations combine. */
export interface Variation extends Check {
  forms: readonly Form[];
  /** In the legacy era it needs a handshake of its own. */
  handshake?: boolean;
  timed?: boolean;
}

export const PAUSE_MS = 3000;
const VENDOR = "invalid.mcp-witness";
const OVER_HTTP = ["http", "sse"] as const;

export const SPELLINGS = {
  lower: (name: string) => name.toLowerCase(),
  upper: (name: string) => name.toUpperCase(),
  title: (name: string) => name.toLowerCase().replace(/\b[a-z]/g, (first) => first.toUpperCase()),
  mixed: (name: string) => name.toUpperCase().replace(/\b[A-Z]/g, (first) => first.toLowerCase()),
};

const onRequest =
  (change: (message: JsonObject, draft: Draft) => void): Edit =>
  (draft) => {
    if (draft.message?.method && "id" in draft.message) change(draft.message, draft);
  };

/** The requests that follow the handshake. */
const onLater = (change: (message: JsonObject, draft: Draft) => void): Edit =>
  onRequest((message, draft) => message.method !== "initialize" && change(message, draft));

const onPost =
  (edit: Edit): Edit =>
  (draft) =>
    draft.message && edit(draft);

const idForm = (name: string, id: (usual: number) => Json): Form => ({
  name,
  edit: onRequest((message) => (message.id = id(Number(message.id)))),
});

const headerForm = (name: string, field: string, value: string): Form => ({
  name,
  edit: onPost(setHeader(field, value)),
  mark: `${field}: ${value}`,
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

/** Puts a twin of the request, with another id, into the same write. */
const joined = (join: (line: string, twin: string) => string): Edit =>
  onLater((message, draft) => {
    const usual = Number(message.id);
    const id = Math.abs(usual) < 1e6 ? usual + 1e6 : `twin:${JSON.stringify(message.id)}`;
    const split = draft.writes ?? ((line) => [line]);
    draft.writes = (line) => split(join(line, `${JSON.stringify({ ...message, id })}\n`));
  });

const variation = (fields: Omit<Variation, "party">): Variation => ({ party: "server", ...fields });

export const VARIATIONS: readonly Variation[] = [
  variation({
    id: "http/header-name-case",
    title: "Header names must match in any case",
    clause: [rfcClauses.headerNameCase],
    covers: [headerClauses.nameCase],
    transports: OVER_HTTP,
    fix: "Look headers up without regard to the case of their names.",
    forms: Object.entries(SPELLINGS).map(([style, spell]) => ({
      name: `header names in ${style} case`,
      edit: (draft) => (draft.spell = spell),
    })),
  }),
  variation({
    id: "jsonrpc/id-types",
    title: "Any string or integer works as an id",
    clause: jsonrpcClauses.anyIdAccepted,
    explainedBy: ["jsonrpc/id-echoed"],
    fix: "Keep the id as the JSON value that it came as. Test for its presence, not its truth.",
    forms: [
      idForm("a string id", (n) => `req:3f2b8c1e-7a4d-4e9b-b6c5-${String(n).padStart(12, "0")}`),
      idForm("an id that is a string of digits", String),
      { name: "the id 0", edit: onLater((message) => (message.id = 0)), once: true },
      idForm("an id near 2^53", (n) => Number.MAX_SAFE_INTEGER + 1 - n),
    ],
  }),
  variation({
    id: "meta/vendor-key",
    title: "A vendor's key in _meta is accepted",
    clause: metaClauses.vendorKeysAccepted,
    fix: "Let `_meta` hold keys that you do not know, and overlook them.",
    forms: [
      {
        name: "a vendor's key in `_meta`",
        edit: onRequest((message) => (memberOf(message, "params", "_meta")[`${VENDOR}/x`] = "1")),
        mark: `"${VENDOR}/x"`,
      },
    ],
  }),
  variation({
    id: "meta/client-info-optional",
    title: "A request need not name its client",
    clause: metaClauses.clientInfoOptional,
    revisions: MODERN,
    fix: "Require only the protocol version and the client's capabilities in `_meta`.",
    forms: [
      {
        name: "no `clientInfo`",
        edit: onRequest((message) => delete memberOf(message, "params", "_meta")[META.clientInfo]),
      },
    ],
  }),
  variation({
    id: "lifecycle/unknown-capability",
    title: "An unknown capability is accepted",
    clause: lifecycleClauses.unknownCapabilitiesAccepted,
    handshake: true,
    fix: "Read the capabilities that you know, and overlook the others.",
    forms: [
      {
        name: "a capability that the server does not know",
        edit: onRequest((message) => {
          const modern = objectAt(message, "params", "_meta", META.clientCapabilities);
          if (!modern && message.method !== "initialize") return;
          const path = modern ? ["_meta", META.clientCapabilities] : ["capabilities"];
          const capabilities = memberOf(message, "params", ...path);
          capabilities.mcpWitness = {};
          capabilities.experimental = { [`${VENDOR}/feature`]: {} };
        }),
        mark: '"mcpWitness"',
      },
    ],
  }),
  variation({
    id: "jsonrpc/unknown-param",
    title: "An unknown member of params is accepted",
    clause: jsonrpcClauses.unknownParamsAccepted,
    fix: "Overlook members of `params` that you do not know: later revisions add some.",
    forms: [
      {
        name: "an unknown member of `params`",
        edit: onRequest((message) => (memberOf(message, "params").mcpWitnessExtra = true)),
        mark: '"mcpWitnessExtra"',
      },
    ],
  }),
  variation({
    id: "jsonrpc/params-optional",
    title: "A request may leave params out",
    clause: jsonrpcClauses.paramsOptional,
    revisions: LEGACY,
    fix: "Treat a missing `params` as an empty object.",
    forms: [
      {
        name: "no `params`",
        edit: onLater((message) => {
          if (Object.keys(message.params ?? {}).length === 0) delete message.params;
        }),
      },
    ],
  }),
  variation({
    id: "jsonrpc/any-spelling",
    title: "Key order, spacing and escapes mean nothing",
    clause: jsonrpcClauses.validAccepted,
    fix: "Parse the whole message as JSON before you look at any part of it.",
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
  }),
  variation({
    id: "lifecycle/pause",
    title: "A session outlasts a short pause",
    clause: jsonrpcClauses.requestsAnswered,
    revisions: LEGACY,
    handshake: true,
    timed: true,
    fix: "Keep an idle session for minutes at least. Once it has ended, answer 404.",
    forms: [
      {
        name: `a pause of ${PAUSE_MS / 1000} s after the handshake`,
        edit: onLater((_, draft) => (draft.pauseMs = PAUSE_MS)),
      },
    ],
  }),
  variation({
    id: "http/get-stream-first",
    title: "Requests work while a GET stream is open",
    clause: jsonrpcClauses.requestsAnswered,
    transports: ["http"],
    revisions: revisionsWith("sessions"),
    fix: "Answer each POST on its own connection, whether or not a GET stream is open.",
    forms: [{ name: "the GET stream opened first", edit: () => {}, streamFirst: true }],
  }),
  variation({
    id: "http/accept-list",
    title: "Accept is read as a list",
    clause: rfcClauses.acceptIsList,
    covers: [rfcClauses.headerLinesCombined],
    transports: ["http"],
    fix: "Split `Accept` at its commas and look for each type; do not compare it as one string.",
    forms: [
      headerForm("`Accept` in the other order", "Accept", `${MEDIA.sse}, ${MEDIA.json}`),
      headerForm("`Accept` without a space", "Accept", `${MEDIA.json},${MEDIA.sse}`),
      {
        name: "`Accept` on two lines",
        // RFC 9110 lets a recipient join the lines, and does not say that it must.
        atMost: "warn",
        edit: onPost((draft) => {
          draft.headers = withoutHeader(draft.headers, "Accept");
          draft.headers.push(["Accept", MEDIA.json], ["Accept", MEDIA.sse]);
        }),
      },
    ],
  }),
  variation({
    id: "http/content-type-charset",
    title: "A charset on Content-Type is accepted",
    clause: rfcClauses.mediaTypeParameters,
    transports: OVER_HTTP,
    fix: "Compare only the part of `Content-Type` before the semicolon.",
    forms: [
      headerForm("a charset on `Content-Type`", "Content-Type", `${MEDIA.json}; charset=utf-8`),
    ],
  }),
  variation({
    id: "http/content-type-case",
    title: "A media type matches in any case",
    clause: rfcClauses.mediaTypeCase,
    transports: OVER_HTTP,
    // No client that we know of writes it so.
    atMost: "warn",
    explainedBy: ["http/content-type-charset"],
    fix: "Put the media type in lower case before you compare it.",
    forms: [headerForm("capitals in the media type", "Content-Type", "Application/JSON")],
  }),
  variation({
    id: "http/chunked-body",
    title: "A chunked body is accepted",
    clause: rfcClauses.chunkedContent,
    transports: OVER_HTTP,
    fix: "Read the body to its end, and do not rely on `Content-Length`.",
    forms: [{ ...headerForm("a chunked body", "Transfer-Encoding", "chunked"), refusedWith: 411 }],
  }),
  variation({
    id: "http/header-order",
    title: "The order of headers means nothing",
    clause: rfcClauses.headerOrder,
    transports: OVER_HTTP,
    fix: "Look headers up by name, not by position.",
    forms: [{ name: "the headers in reverse order", edit: (draft) => draft.headers.reverse() }],
  }),
  variation({
    id: "http/unknown-header",
    title: "An unknown header is overlooked",
    clause: rfcClauses.unknownHeadersIgnored,
    transports: OVER_HTTP,
    fix: "Overlook headers that you do not know: clients and proxies add their own.",
    forms: [headerForm("an unknown header", "X-Witness-Extra", "1")],
  }),
  variation({
    id: "stdio/split-message",
    title: "A message may arrive in several writes",
    clause: stdioClauses.newlineFraming,
    transports: ["stdio"],
    fix: "Keep what you read until a newline arrives, and parse only then.",
    forms: [
      {
        name: "a message split over two writes",
        edit: onLater((_, draft) => (draft.writes = (line) => [line.slice(0, 20), line.slice(20)])),
      },
    ],
  }),
  variation({
    id: "stdio/joined-messages",
    title: "One write may hold two messages",
    clause: stdioClauses.newlineFraming,
    transports: ["stdio"],
    explainedBy: ["stdio/split-message"],
    fix: "Split what you read at each newline, and handle every line.",
    forms: [
      { name: "two messages in one write", edit: joined((line, twin) => twin + line) },
      { name: "another message after it in its write", edit: joined((line, twin) => line + twin) },
    ],
  }),
];
