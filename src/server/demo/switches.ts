/** What can be switched on in the demo. Each is a layer around the clean server. */
import type { Clause } from "../../spec/clause.ts";
import type { Revision, Transport } from "../../spec/revisions.ts";
import type { Layer } from "../kit/layer.ts";

export interface Switch extends Layer {
  name: string;
  /** What the server then does, in a sentence. */
  summary: string;
  /** Where it shows. Everywhere, unless given. */
  transports?: readonly Transport[];
  revisions?: readonly Revision[];
  /** Modules that it switches on. */
  modules?: readonly Module[];
  /** The options of `check()` under which it shows; `target` adds to the target. */
  needs?: Record<string, unknown>;
  /** Further hooks, made anew for each server, so that they can keep state. */
  fresh?(): Layer;
}

/** An optional part of a conforming server, such as tasks or OAuth. */
export type Module = Switch;

export interface Fault extends Switch {
  /** The checks that report it. */
  trips: readonly string[];
}

/** Something that a server may do, and that must draw no failure. */
export interface Freedom extends Switch {
  /** The clauses that permit it. Those of HTTP, SSE and JSON as such name none. */
  permittedBy?: readonly Clause[];
  /** Checks that may give an advisory for it, since it is known to break real clients. */
  advisories?: readonly string[];
}
