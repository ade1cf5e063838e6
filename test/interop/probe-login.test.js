// Published clients log in to the probe, and are accused only of what they do.
import { join } from "node:path";
import { expect, test } from "vitest";
import { probeClient } from "../../src/api/probe.ts";
import { root, scratch } from "../support/command.js";
import { python } from "../support/outside.js";
import { complaintsIn, resultIn } from "../support/probe.js";

const file = (name) => join(root, "test/support/clients", name);

/** None stops at metadata without PKCE methods, and none is given a metadata document here. */
const OF_ALL = { pkce: "fail", "uses-client-document": "advisory" };
const NO_ISSUER_CHECKS = { "checks-issuer": "warn", "checks-iss": "warn" };

const CLIENTS = [
  [
    "TypeScript 1.x",
    () => [process.execPath, file("logs-in.js"), "1"],
    // After a 403 it refreshes its token, which cannot add a scope.
    { ...NO_ISSUER_CHECKS, "steps-up": "warn" },
  ],
  ["TypeScript 2.x", () => [process.execPath, file("logs-in.js"), "2-auto"], {}],
  [
    "Python",
    () => [python, file("logs_in.py")],
    { ...NO_ISSUER_CHECKS, "credentials-per-issuer": "warn", "resource-parameter": "warn" },
  ],
  [
    "mcp-remote",
    () => [
      ...["env", `MCP_REMOTE_CONFIG_DIR=${scratch()}`, "BROWSER=true"],
      join(root, "node_modules/.bin/mcp-remote"),
    ],
    { "resource-parameter": "warn", "login-scope": "advisory" },
  ],
];

test.for(CLIENTS)("%s logs in to the probe", { timeout: 300_000 }, async ([, command, own]) => {
  const options = { scenarios: ["logins"], windowMs: 15_000 };
  const report = await probeClient([...command(), "{url}"], options);
  expect(complaintsIn(report)).toEqual({ ...OF_ALL, ...own });
  for (const name of ["logs-in", "token-used", "finds-server-metadata", "renews-token"]) {
    expect(resultIn(report, name).verdict, name).toBe("pass");
  }
});
