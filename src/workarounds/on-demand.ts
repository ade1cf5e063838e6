/** The ledger's functions for the library, which loads YAML and zod only when one is called. */
import type * as add from "./add.ts";
import type * as audit from "./audit.ts";

/** Audits a ledger. `captures` are captures or HAR files, or reports of `check` and `probe`. */
export const checkWorkarounds: typeof audit.checkWorkarounds = async (...given) =>
  (await import("./audit.ts")).checkWorkarounds(...given);

/** Adds the entry from the folder that `settle --out` wrote, or from its JSON report. */
export const addWorkaround: typeof add.addWorkaround = async (...given) =>
  (await import("./add.ts")).addWorkaround(...given);
