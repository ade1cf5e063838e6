import type { Rule } from "../../engine/rule.ts";
import { schemaClauses } from "../shape/clauses.ts";
import { arguable, watching } from "../shape/inspection.ts";

export const base64Content: Rule = {
  id: "content/base64",
  title: "Binary content is Base64",
  headline: "Binary content is not Base64",
  party: "server",
  clause: schemaClauses.binaryEncoded,
  fix: "Send the bytes in standard Base64 (with + and /), and without a data: prefix.",
  watch: watching("server", "base64"),
};

export const mediaTypes: Rule = {
  id: "content/media-type",
  title: "Content names a valid media type",
  headline: "Content names an invalid media type",
  party: "server",
  clause: schemaClauses.mediaTypeValid,
  fix: "Write mimeType as type/subtype, such as image/png or text/plain.",
  // Only the page on prompts demands it in so many words, and the schema lets it be left out.
  watch: watching(
    "server",
    "media-type",
    ({ found }, { answers }) =>
      (answers?.method !== "prompts/get" || found === undefined) && arguable,
  ),
};

export const timestamps: Rule = {
  id: "content/last-modified",
  title: "lastModified is an ISO 8601 timestamp",
  headline: "lastModified is not an ISO 8601 timestamp",
  party: "server",
  clause: schemaClauses.timestamp,
  fix: "Write it like 2026-01-31T09:30:00Z.",
  watch: watching("server", "timestamp"),
};
