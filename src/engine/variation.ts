/** What a client may do differently from the by-hand exchange, and so what a server has to accept. */
import type { Answer } from "../client/answer.ts";
import type { Edit } from "../client/draft.ts";
import type { Clause } from "../spec/clause.ts";
import type { Ceiling, Check } from "./check.ts";

/** One way to vary a session. Its `edit` is for every step, and picks those that it concerns. */
export interface VariationForm {
  /** A noun phrase: "header names in lower case". */
  name: string;
  edit: Edit;
  /** The bytes that show it in a request. */
  mark?: string;
  /** Open the GET stream after the handshake. */
  streamFirst?: boolean;
  /** It changes one later request and nothing else, so any new session will do. */
  plainHandshake?: boolean;
  /** It uses up an id, so it suits one request of a session. */
  once?: boolean;
  /** Where the server's duty is open to argument. */
  atMost?: Ceiling;
  /** The status that HTTP provides for turning it down, which is then no more than a warning. */
  refusedWith?: number;
  /** Whether a refusal is one that a limit of the server's own explains, and so only an advisory. */
  pastLimit?(answer: Answer): boolean;
  /** What the control has too, so that the two differ in one thing. */
  base?: Edit;
}

/** The forms of one variation exclude each other. Those of different variations combine. */
export interface Variation extends Check {
  forms: readonly VariationForm[];
  /** Each of these is sent once, on the usual request, and is combined with nothing. */
  edgeForms?: readonly VariationForm[];
  /** The first form of another variation would undo it, so the two do not share a request. */
  apart?: boolean;
  /** In the legacy era it needs a handshake of its own. */
  handshake?: boolean;
  timed?: boolean;
  idles?: boolean;
  /** Combined edits apply in this order, and a seed of `--explore` depends on it. Take a new number. */
  order: number;
  /** A failure is narrowed down to the one header whose spelling causes it. */
  spellsHeaders?: boolean;
  /** The clause that lets a server end the session in the meantime, so that a 404 is no failure. */
  mayEndSession?: Clause;
}
