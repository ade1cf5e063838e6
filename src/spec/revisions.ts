/** The revisions that we judge by, oldest first. */
export const REVISIONS = [
  "2024-11-05",
  "2025-03-26",
  "2025-06-18",
  "2025-11-25",
  "2026-07-28",
] as const;
export type Revision = (typeof REVISIONS)[number];

/** Legacy revisions open with `initialize`; modern ones describe themselves in each request. */
export type Era = "legacy" | "modern";

/** `http` is Streamable HTTP, and `sse` is the HTTP+SSE transport of 2024-11-05. */
export type Transport = "http" | "sse" | "stdio";

export function isRevision(value: unknown): value is Revision {
  return REVISIONS.includes(value as Revision);
}

/** The revisions from one to another, both included. */
export function span(first: Revision, last?: Revision): Revision[] {
  return REVISIONS.filter((revision) => revision >= first && revision <= (last ?? revision));
}

export const LEGACY = span("2024-11-05", "2025-11-25");
export const MODERN = span("2026-07-28");

const newest = (era: Revision[]) => era.reduce((_, later) => later);
export const LATEST = { legacy: newest(LEGACY), modern: newest(MODERN) } as const;

export function eraOf(revision: Revision): Era {
  return MODERN.includes(revision) ? "modern" : "legacy";
}

/** What differs between revisions. Code asks `has`, and compares no dates. */
const TRAITS = {
  handshake: LEGACY,
  streamableHttp: span("2025-03-26"),
  sessions: span("2025-03-26", "2025-11-25"),
  batches: span("2025-03-26", "2025-03-26"),
  toolAnnotations: span("2025-03-26"),
  completionsCapability: span("2025-03-26"),
  versionHeader: span("2025-06-18"),
  structuredContent: span("2025-06-18"),
  elicitation: span("2025-06-18"),
  protectedResourceMetadata: span("2025-06-18"),
  originGets403: span("2025-11-25"),
  challengePointerFirst: span("2025-11-25"),
  openIdDiscovery: span("2025-11-25"),
  defaultDialect2020: span("2025-11-25"),
  primingEvents: span("2025-11-25", "2025-11-25"),
  tasks: span("2025-11-25", "2025-11-25"),
  mirroredHeaders: MODERN,
  roundTrips: MODERN,
  cacheHints: MODERN,
  /** The site has a page that presents the schema. */
  schemaPage: span("2025-06-18"),
} satisfies Record<string, Revision[]>;
export type Trait = keyof typeof TRAITS;

export function has(revision: Revision, trait: Trait): boolean {
  return TRAITS[trait].includes(revision);
}

export function revisionsWith(trait: Trait): readonly Revision[] {
  return TRAITS[trait];
}

/** No revision or draft has had this name, and none to come can: each holds a year from 2024 on. */
export function isImpossibleVersion(version: unknown): version is string {
  return typeof version === "string" && !/20(2[4-9]|[3-9]\d)|draft/i.test(version);
}
