/** What is known about a host. A limit without a fact is unknown, which is not the same as none. */
import type { Transport } from "../spec/revisions.ts";

export interface HostLimitValues {
  transports: Transport[];
  /** The transports on which it can use a server that speaks only the modern era. */
  modernOver: Transport[];
  /** OAuth grants that it cannot use. */
  missingGrants: string[];
  startSeconds: number;
  callSeconds: number;
  readsLaterPages: boolean;
  /**
   * Characters outside the class `keeps` become `_`, and a name over `cutAt` loses its middle.
   * Null if the host keeps different names apart.
   */
  renaming: { keeps: string; cutAt?: number } | null;
  /** A pattern that each name must match, with the host's prefix. */
  namePattern: { pattern: string; inWords: string };
  /** Names of its own tools, for which it hides a server's tool when no person is there to ask. */
  reservedNames: string[];
  toolCount: number;
  arrayWithoutItems: SchemaTreatment;
  tupleItems: SchemaTreatment;
  booleanProperty: SchemaTreatment;
  typeList: SchemaTreatment;
  invalidInDraft07: SchemaTreatment;
  rootCombinator: SchemaTreatment;
  /** Whether it sets `additionalProperties: false` at the root. */
  closesRoot: boolean;
  /** In strict mode every property is required, and a schema has at most this many levels. */
  strictLevels: number;
  strippedKeywords: string[];
  /** Whether a schema that has a description and no type keeps the description. */
  keepsUntypedDescription: boolean;
  /** A larger schema loses its descriptions. Here and below, null means that none was found. */
  schemaBytes: number | null;
  descriptionBytes: number | null;
  resultSize: { characters: number; lines?: number; wholeLines?: boolean } | null;
  /** What the model gets of a result that has both. */
  prefers: "text" | "structured" | "both";
  keepsStructuredAlone: boolean;
}

export type SchemaTreatment =
  | "kept"
  | "tool refused"
  | "list refused"
  | "becomes strings"
  | "deleted"
  | "flattened or skipped"
  | "made unsatisfiable";

export interface Provenance {
  /** `documented` is by the host's maker, and `reported` by someone else. */
  basis: "measured" | "documented" | "reported";
  /** Of the host. Null where the source names none. */
  version: string | null;
  /** When it was measured or, for a source without a date, when that was read. */
  date: string;
  source: string;
}

export type HostFacts = {
  [Key in keyof HostLimitValues]?: Provenance & { value: HostLimitValues[Key] };
};

export interface HostProfile {
  id: string;
  name: string;
  /** What it puts before the name of each tool, where that is known. */
  prefix?: string;
  facts: HostFacts;
}

export function prefixOf({ prefix = "" }: HostProfile, server: string): string {
  return prefix.replace("{server}", () => server);
}
