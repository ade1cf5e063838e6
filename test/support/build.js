import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

export default async function setUp() {
  // Tests run the real command, so it is built from the current source first.
  await import("../../scripts/build.js");
  // Node reads these certificates at every start, which takes 0.1 s. Only npm needs them.
  process.env.CERTIFICATES_FOR_NPM = process.env.NODE_EXTRA_CA_CERTS ?? "";
  delete process.env.NODE_EXTRA_CA_CERTS;
  // No test may read or write the logins of the person who runs it.
  const state = (process.env.XDG_STATE_HOME = mkdtempSync(join(tmpdir(), "mcp-witness-state-")));
  return () => rmSync(state, { recursive: true, force: true });
}
