import type * as loaded from "./replay.ts";

/** Runs `.http` files, and those in folders. All are read before anything is sent. */
export const replay: typeof loaded.replay = async (...given) =>
  (await import("./replay.ts")).replay(...given);
