import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

export default async function setUp() {
  // Tests run the real command, so it is built from the current source first.
  await import("../../scripts/build.js");
  // No test may read or write the logins of the person who runs it.
  const state = (process.env.XDG_STATE_HOME = mkdtempSync(join(tmpdir(), "mcp-witness-state-")));
  return () => rmSync(state, { recursive: true, force: true });
}
