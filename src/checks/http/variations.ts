import { edits, setHeader } from "../../client/draft.ts";
import { SPELLINGS } from "../../client/spellings.ts";
import { variation } from "../../engine/try-variation.ts";
import type { VariationForm } from "../../engine/variation.ts";
import { MEDIA } from "../../spec/names.ts";
import { MESSAGES, OTHER_VERBS } from "../../spec/places.ts";
import { revisionsWith } from "../../spec/revisions.ts";
import { withoutHeader } from "../../wire/headers.ts";
import type { JsonObject } from "../../wire/json.ts";
import { idNotAscii, insideCharacter, onPost } from "../common/forms.ts";
import { headerClauses } from "../headers/clauses.ts";
import { jsonrpcClauses } from "../jsonrpc/clauses.ts";
import { rfcClauses } from "./rfc-clauses.ts";

const OVER_HTTP = ["http", "sse"] as const;

const headerForm = (name: string, field: string, value: string): VariationForm => ({
  name,
  edit: onPost(setHeader(field, value)),
  mark: `${field}: ${value}`,
});

export const headerNameCase = variation({
  id: "http/header-name-case",
  places: [...MESSAGES, ...OTHER_VERBS],
  title: "Header names must match in any case",
  headline: "A header name works in one spelling only",
  clause: [rfcClauses.headerNameCase],
  covers: [headerClauses.nameCase],
  transports: OVER_HTTP,
  fix: "Look headers up without regard to the case of their names.",
  spellsHeaders: true,
  order: 1,
  forms: Object.entries(SPELLINGS).map(([style, spell]) => ({
    name: `header names in ${style} case`,
    edit: (draft) => (draft.spell = spell),
  })),
});

export const getStreamFirst = variation({
  id: "http/get-stream-first",
  title: "Requests work while a GET stream is open",
  headline: "Requests fail while a GET stream is open",
  clause: jsonrpcClauses.requestsAnswered,
  transports: ["http"],
  revisions: revisionsWith("sessions"),
  fix: "Answer each POST on its own connection, whether or not a GET stream is open.",
  order: 10,
  forms: [{ name: "the GET stream opened first", edit: () => {}, streamFirst: true }],
});

export const acceptList = variation({
  id: "http/accept-list",
  places: MESSAGES,
  title: "Accept is read as a list",
  headline: "A valid Accept header is refused",
  clause: rfcClauses.acceptIsList,
  covers: [rfcClauses.headerLinesCombined],
  transports: ["http"],
  fix: "Split `Accept` at its commas and look for each type; do not compare it as one string.",
  order: 11,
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
});

export const contentTypeCharset = variation({
  id: "http/content-type-charset",
  places: MESSAGES,
  title: "A charset on Content-Type is accepted",
  headline: "A charset on Content-Type is refused",
  clause: rfcClauses.mediaTypeParameters,
  transports: OVER_HTTP,
  fix: "Compare only the part of `Content-Type` before the semicolon.",
  order: 12,
  forms: [
    headerForm("a charset on `Content-Type`", "Content-Type", `${MEDIA.json}; charset=utf-8`),
  ],
});

export const contentTypeCase = variation({
  id: "http/content-type-case",
  title: "A media type matches in any case",
  headline: "A media type works in one spelling only",
  clause: rfcClauses.mediaTypeCase,
  transports: OVER_HTTP,
  // No client that we know of writes it so.
  atMost: "warn",
  explainedBy: ["http/content-type-charset"],
  fix: "Put the media type in lower case before you compare it.",
  order: 13,
  forms: [headerForm("capitals in the media type", "Content-Type", "Application/JSON")],
});

/** A chunked body goes out in two halves, so this pads the JSON until they meet inside a character. */
function cutInTheMiddle(message: JsonObject): string {
  const text = JSON.stringify(message);
  const bytes = Buffer.from(text);
  const lacking = bytes.length - 2 * insideCharacter(bytes);
  return `{${" ".repeat(Math.max(lacking, 0))}${text.slice(1)}${" ".repeat(Math.max(-lacking, 0))}`;
}

export const chunkedBody = variation({
  id: "http/chunked-body",
  places: [...MESSAGES, "a split character"],
  title: "A chunked body is accepted",
  headline: "A chunked body is refused",
  clause: rfcClauses.chunkedContent,
  transports: OVER_HTTP,
  fix: "Read the body to its end, and do not rely on `Content-Length`.",
  order: 14,
  forms: [{ ...headerForm("a chunked body", "Transfer-Encoding", "chunked"), refusedWith: 411 }],
  edgeForms: [
    {
      name: "two chunks that meet inside a character of the id",
      base: edits(setHeader("Transfer-Encoding", "chunked"), idNotAscii),
      edit: edits(
        setHeader("Transfer-Encoding", "chunked"),
        idNotAscii,
        (draft) => (draft.write = cutInTheMiddle),
      ),
    },
  ],
});

export const headerOrder = variation({
  id: "http/header-order",
  places: [...MESSAGES, ...OTHER_VERBS],
  title: "The order of headers means nothing",
  headline: "The order of headers breaks the request",
  clause: rfcClauses.headerOrder,
  transports: OVER_HTTP,
  fix: "Look headers up by name, not by position.",
  order: 15,
  forms: [{ name: "the headers in reverse order", edit: (draft) => draft.headers.reverse() }],
});

export const unknownHeader = variation({
  id: "http/unknown-header",
  title: "An unknown header is overlooked",
  headline: "An unknown header breaks the request",
  clause: rfcClauses.unknownHeadersIgnored,
  transports: OVER_HTTP,
  fix: "Overlook headers that you do not know: clients and proxies add their own.",
  order: 16,
  forms: [headerForm("an unknown header", "X-Witness-Extra", "1")],
});
