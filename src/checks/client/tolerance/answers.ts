/** What a server may do in its answers, and a client must accept. */
import { editEvents } from "../../../server/demo/wrap.ts";
import type { HttpSettings } from "../../../server/kit/definition.ts";
import type { Layer } from "../../../server/kit/layer.ts";
import { revisionsWith } from "../../../spec/revisions.ts";
import {
  ownCapabilities,
  ownMembers,
  spellNames,
  vendorMeta,
  withComments,
} from "../../common/layers.ts";
import { headerClauses } from "../../headers/clauses.ts";
import { httpClauses } from "../../http/clauses.ts";
import { rfcClauses } from "../../http/rfc-clauses.ts";
import { jsonrpcClauses } from "../../jsonrpc/clauses.ts";
import { lifecycleClauses } from "../../lifecycle/clauses.ts";
import { metaClauses } from "../../meta/clauses.ts";
import { streamClauses } from "../../streams/clauses.ts";
import { PLAIN, STREAMED } from "../controls.ts";
import { tolerance } from "./experiment.ts";

export const settings = (http: Partial<HttpSettings>): Layer => ({
  setup: (definition) => void Object.assign(definition.http, http),
});
export const unprimed = settings({ answers: "sse" });

const inOddCase = (names: RegExp) =>
  spellNames((name) =>
    names.test(name) ? name.toUpperCase().replace(/\b\w/g, (first) => first.toLowerCase()) : name,
  );

export const readsJsonAnswers = tolerance({
  id: "client/reads-json-answers",
  title: "The client reads answers that come as JSON",
  headline: "The client cannot read answers that come as JSON",
  feature: "JSON answers",
  clause: httpClauses.bothAnswersRead,
  transports: ["http"],
  fix: "Choose how to read each answer by its Content-Type.",
  scenario: PLAIN,
  what: "answers that come as JSON",
  layers: [],
  control: STREAMED,
});

export const readsSseAnswers = tolerance({
  id: "client/reads-sse-answers",
  title: "The client reads answers that come as a stream",
  headline: "The client cannot read answers that come as a stream",
  feature: "SSE answers",
  clause: httpClauses.bothAnswersRead,
  transports: ["http"],
  fix: "Choose how to read each answer by its Content-Type.",
  scenario: STREAMED,
  what: "answers that come as a stream",
  layers: [unprimed],
  live: "answers",
});

export const skipsComments = tolerance({
  id: "client/skips-sse-comments",
  title: "The client passes over comments in a stream",
  headline: "A comment in a stream breaks the client",
  feature: "SSE comments",
  clause: httpClauses.bothAnswersRead,
  covers: [streamClauses.commentsIgnored],
  transports: ["http"],
  explainedBy: ["client/reads-sse-answers"],
  fix: "Ignore each line of a stream that starts with a colon.",
  scenario: "sse-comments",
  what: "comments in its streams",
  layers: [unprimed, editEvents(withComments)],
  control: STREAMED,
  live: "answers",
});

export const skipsPrimingEvents = tolerance({
  id: "client/skips-priming-events",
  title: "The client passes over an event without data",
  headline: "An event without data breaks the client",
  feature: "priming events",
  clause: httpClauses.bothAnswersRead,
  transports: ["http"],
  revisions: revisionsWith("primingEvents"),
  explainedBy: ["client/reads-sse-answers"],
  fix: "Note the id of an event whose data is empty, and do not parse it as JSON.",
  scenario: "priming-events",
  what: "an event without data at the start of each stream",
  layers: [settings({ answers: "sse", resumable: true })],
  parts: [
    {
      what: 'an "id:" line in each event',
      layers: [
        editEvents((event) => (event.endsWith("data: \n\n") ? "" : event)),
        settings({ answers: "sse", resumable: true }),
      ],
      fix: 'Read an event line by line, and take its data from the "data:" lines alone.',
    },
  ],
  control: STREAMED,
});

export const headerNameCase = tolerance({
  id: "client/header-name-case",
  title: "The client matches header names in any case",
  headline: "The client reads a header name in one spelling only",
  feature: "header casing",
  clause: [headerClauses.nameCase, rfcClauses.headerNameCase],
  transports: ["http"],
  fix: "Look up Content-Type and Mcp-Session-Id without regard to case.",
  scenario: "header-case",
  what: "header names in unusual case",
  layers: [inOddCase(/./)],
  parts: ["Content-Type", "Mcp-Session-Id"].map((name) => ({
    what: `the header name ${name} in unusual case`,
    layers: [inOddCase(new RegExp(`^${name}$`, "i"))],
    fix: `Look up ${name} without regard to case.`,
  })),
  live: "answers",
});

export const acceptsUnknownFields = tolerance({
  id: "client/accepts-unknown-fields",
  title: "The client accepts unknown _meta keys and capabilities",
  headline: "An unknown _meta key or capability breaks the client",
  feature: "unknown _meta and capabilities",
  clause: metaClauses.vendorKeysAccepted,
  covers: [lifecycleClauses.unknownServerCapabilitiesAccepted],
  fix: "Ignore the keys of _meta and of capabilities that you do not know.",
  scenario: "unknown-fields",
  what: "unknown _meta keys and capabilities",
  layers: [vendorMeta, ownCapabilities],
  parts: [
    {
      what: "unknown _meta keys",
      layers: [vendorMeta],
      fix: "Ignore the keys of _meta that you do not know.",
    },
    {
      what: "unknown capabilities",
      layers: [ownCapabilities],
      fix: "Ignore the capabilities that you do not know.",
    },
  ],
  live: "any message",
});

export const acceptsUnknownMembers = tolerance({
  id: "client/accepts-unknown-members",
  title: "The client accepts unknown members of a result",
  headline: "An unknown member of a result breaks the client",
  feature: "unknown result members",
  clause: jsonrpcClauses.resultOpen,
  fix: "Ignore the members of a result that you do not know.",
  scenario: "unknown-members",
  what: "unknown members in results",
  layers: [ownMembers],
  live: "answers",
});

export const TOLERANCES = [
  readsJsonAnswers,
  readsSseAnswers,
  skipsComments,
  skipsPrimingEvents,
  headerNameCase,
  acceptsUnknownFields,
  acceptsUnknownMembers,
];
