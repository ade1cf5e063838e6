import { join } from "node:path";
import { expect, test } from "vitest";
import { settle } from "../../src/index.ts";
import { root, run } from "../support/command.js";

const shared = join(root, "../shared");

test.for([
  ["worked-after-a-stray-get", "none", /got that far/],
  ["null-cursor", "server", /nextCursor is null/],
  ["body-too-large-for-nginx", "intermediary", /size limit of nginx/],
  ["tool-fails-now-and-then", "server", /6 tool calls.*beyond ASCII.*under way/],
  ["output-against-its-format", "undetermined", /No MUST is broken.*closes/],
  ["login-refused-at-token", "server", /token request.*invalid_target.*server itself publishes/],
  ["one-id-for-two-requests", "client", /id 2 twice/],
])("%s is ruled %s", async ([name, party, cause]) => {
  const { settlement } = await settle(join(shared, `captures/sessions/${name}.jsonl`));
  expect(settlement).toMatchObject({ party, ruling: expect.stringMatching(cause) });
});

test.for([
  "balancer-without-affinity",
  "client-drops-unnamed-events",
  "client-set-to-the-old-transport",
  "discover-refused-with-401",
  "oauth-metadata-names-a-parent-path",
  "oauth-token-request-without-credentials",
  "proxy-prefix-lost-in-endpoint",
  "slow-call-without-progress-token",
])("the case %s gets its right answer", async (name) => {
  const { code, stdout } = await run(process.execPath, [join(shared, `cases/${name}.mjs`)], {
    cwd: root,
  });
  expect(code, stdout).toBe(0);
});
