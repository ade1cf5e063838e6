/** The shape of each message. One inspection serves a rule for each topic. */
import type { MessageEvent, Side } from "../../../capture/events.ts";
import { cachingClauses } from "../../../spec/clauses/features/caching.ts";
import { completionClauses } from "../../../spec/clauses/features/completion.ts";
import { elicitationClauses } from "../../../spec/clauses/features/elicitation.ts";
import { resourceClauses } from "../../../spec/clauses/features/resources.ts";
import { rootClauses } from "../../../spec/clauses/features/roots.ts";
import { schemaClauses } from "../../../spec/clauses/features/schema.ts";
import { LEGACY, type Revision } from "../../../spec/revisions.ts";
import { hasScheme } from "../../../spec/shapes/formats.ts";
import type { Flaw, Inspection } from "../../../spec/shapes/inspect.ts";
import { inspectError, inspectParams, inspectResult } from "../../../spec/shapes/messages.ts";
import type { Topic } from "../../../spec/shapes/shape.ts";
import { formatPath, isObject, type JsonPath } from "../../../wire/json.ts";
import type { Breach, Gate, Rule } from "../../../engine/rule.ts";
import { mismatch, nameOf, pointAt } from "./pointing.ts";

const PART = { request: "params", notification: "params", result: "result", error: "error" };

function inspectAs({ from, message, answers }: MessageEvent, revision: Revision) {
  if (message.kind === "error") {
    return isObject(message.error) ? inspectError(message.error, revision) : undefined;
  }
  if (message.kind === "result") {
    const { result } = message;
    return answers && isObject(result) ? inspectResult(from, answers, result, revision) : undefined;
  }
  // `params` that is no object is a flaw of the envelope.
  const unreadable = message.params === undefined && message.value.params !== undefined;
  return unreadable ? undefined : inspectParams(from, message, revision);
}

const isFlawless = (inspection?: Inspection) =>
  inspection && ![...inspection.values()].some(Boolean);

function inspectEvent(event: MessageEvent): Inspection | undefined {
  const likeliest = event.revision && inspectAs(event, event.revision);
  if (!likeliest || !event.assumed || isFlawless(likeliest)) return likeliest;
  return LEGACY.map((revision) => inspectAs(event, revision)).find(isFlawless) ?? likeliest;
}

/** Every rule hears an event before any hears the next, so one entry is all the cache needs. */
let latest: { event: MessageEvent; inspection: Inspection | undefined } | undefined;

export function inspectionOf(event: MessageEvent): Inspection | undefined {
  if (latest?.event !== event) latest = { event, inspection: inspectEvent(event) };
  return latest.inspection;
}

export function breachFor(event: MessageEvent, flaw: Flaw): Breach {
  const path: JsonPath = [PART[event.message.kind], ...flaw.path];
  const omit = flaw.optional && flaw.found === null ? " or left out" : "";
  return {
    ...pointAt(event, path),
    message: `In ${nameOf(event)}, ${formatPath(path)} ${mismatch(flaw)}${omit}.`,
  };
}

type Refine = (flaw: Flaw, event: MessageEvent) => Partial<Breach> | false;

/** Most messages have nothing to them but their shape. */
const hasTopics: Gate = (event) => {
  const inspection = inspectionOf(event);
  return inspection !== undefined && inspection.size > (inspection.has("structure") ? 1 : 0);
};

function watching(side: Side, topic: Exclude<Topic, "structure">, refine?: Refine): Rule["watch"] {
  return (tally) => ({
    when: hasTopics,
    message(event) {
      if (event.from !== side) return;
      const inspection = inspectionOf(event);
      if (!inspection?.has(topic)) return;
      const flaw = inspection.get(topic);
      tally.saw(event, flaw && { ...breachFor(event, flaw), ...refine?.(flaw, event) });
    },
  });
}

const arguable = { atMost: "warn" } as const;

/** The structure, and with it the topics that no other rule reports for this message. */
function watchingStructure(side: Side, refine?: Refine): Rule["watch"] {
  return (tally) => ({
    message(event) {
      const inspection =
        event.from === side && event.message.kind !== "error" && inspectionOf(event);
      if (!inspection) return;
      const listsTools = event.answers?.method === "tools/list";
      const flaw = inspection.get("structure") ?? (!listsTools && inspection.get("tool-schema"));
      if (flaw) return tally.saw(event, { ...breachFor(event, flaw), ...refine?.(flaw, event) });
      const fraction = inspection.get("whole-number");
      tally.saw(event, fraction && { ...breachFor(event, fraction), ...arguable });
    },
  });
}

export const serverShape: Rule = {
  id: "shape/server-messages",
  title: "Messages have the shape of their revision",
  party: "server",
  clause: schemaClauses.followed,
  fix: "Send the member with the type that this revision's schema gives it; leave out an optional member instead of sending null.",
  // The pagination page of 2026-07-28 speaks of a cursor that is null.
  watch: watchingStructure(
    "server",
    ({ path, found }, { session }) =>
      session.era === "modern" && path[0] === "nextCursor" && found === null && arguable,
  ),
};

export const clientShape: Rule = {
  id: "client/message-shape",
  title: "Messages have the shape of their revision",
  party: "client",
  clause: schemaClauses.followed,
  fix: serverShape.fix,
  watch: watchingStructure("client"),
};

export const base64Content: Rule = {
  id: "content/base64",
  title: "Binary content is Base64",
  party: "server",
  clause: schemaClauses.binaryEncoded,
  fix: "Send the bytes in standard Base64 (with + and /), and without a data: prefix.",
  watch: watching("server", "base64"),
};

export const mediaTypes: Rule = {
  id: "content/media-type",
  title: "Content names a valid media type",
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
  party: "server",
  clause: schemaClauses.timestamp,
  fix: "Write it like 2026-01-31T09:30:00Z.",
  watch: watching("server", "timestamp"),
};

export const resourceUris: Rule = {
  id: "resources/uri-syntax",
  title: "A resource's URI is a URI",
  party: "server",
  clause: resourceClauses.uriSyntax,
  fix: "Start the URI with a scheme, and percent-encode spaces and other characters that RFC 3986 lacks.",
  // The clause names custom schemes and embedded resources, and most parsers take stray characters.
  watch: watching("server", "resource-uri", ({ found }, { answers, revision }) => {
    const page = revision && resourceClauses.uriSyntax.sources[revision]?.page;
    // The older revisions say it of prompts alone, and leave the rest to the schema.
    const elsewhere = page === "server/prompts" && answers?.method !== "prompts/get";
    return {
      ...(hasScheme(found as string) && arguable),
      ...(elsewhere && { clause: schemaClauses.followed }),
    };
  }),
};

export const uriTemplates: Rule = {
  id: "resources/template-syntax",
  title: "A resource template follows RFC 6570",
  party: "server",
  clause: resourceClauses.templateSyntax,
  fix: "Close each brace, and name variables with letters, digits, underscores and dots only.",
  watch: watching("server", "uri-template"),
};

export const cacheHints: Rule = {
  id: "caching/hints",
  title: "Lists and reads carry cache hints",
  party: "server",
  clause: cachingClauses.hints,
  fix: 'Add ttlMs and cacheScope to the result; 0 and "private" promise nothing.',
  watch: watching("server", "cache-hints"),
};

export const completionLimit: Rule = {
  id: "completion/at-most-100",
  title: "A completion holds at most 100 values",
  party: "server",
  clause: completionClauses.limit,
  fix: "Send the best 100, with hasMore set to true.",
  watch: watching("server", "completion-limit", ({ found }) => ({
    message: `The completion holds ${(found as unknown[]).length} values.`,
  })),
};

export const flatForms: Rule = {
  id: "elicitation/flat-form",
  title: "A form has only primitive fields",
  party: "server",
  clause: elicitationClauses.flatForm,
  fix: "Ask with a flat object schema whose properties are strings, numbers, booleans or choices.",
  watch: watching("server", "elicitation-form"),
};

export const elicitationUrls: Rule = {
  id: "elicitation/url-valid",
  title: "A URL elicitation holds a URL",
  party: "server",
  clause: elicitationClauses.urlValid,
  fix: "Send an absolute URL.",
  watch: watching("server", "elicitation-url"),
};

export const rootUris: Rule = {
  id: "client/root-uris",
  title: "Roots are file:// URIs",
  party: "client",
  clause: rootClauses.fileUri,
  fix: "Turn each path into a file:// URI, such as with pathToFileURL.",
  watch: watching("client", "root-uri"),
};

export const shapeRules = [
  serverShape,
  clientShape,
  base64Content,
  mediaTypes,
  timestamps,
  resourceUris,
  uriTemplates,
  cacheHints,
  completionLimit,
  flatForms,
  elicitationUrls,
  rootUris,
];
