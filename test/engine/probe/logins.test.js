// The probe asks a client to log in. Each check has a client that trips it, and one that does not.
import { join } from "node:path";
import { expect, test } from "vitest";
import { judge } from "../../../src/api/judge.ts";
import { probeProgram } from "../../../src/api/probe.ts";
import { loginChecks } from "../../../src/checks/client/login/index.ts";
import { exitCodeOf } from "../../../src/results/summary.ts";
import { scratch } from "../../support/command.js";
import { loginProgram } from "../../support/oauth-client.js";
import { complaintsIn, resultIn, seenIn } from "../../support/probe.js";

const probed = (quirks, scenario = "logins", options = {}) =>
  probeProgram(loginProgram(...quirks), { scenarios: [scenario], windowMs: 30_000, ...options });

test.for(["legacy", "modern"])("a %s client that logs in by the book passes", async (era) => {
  const out = join(scratch(), "report.json");
  const report = await probed([era], "logins", { out });
  expect(complaintsIn(report)).toEqual({});
  const unpassed = loginChecks
    .map(({ id }) => id.replace("client/", ""))
    .filter((name) => resultIn(report, name)?.verdict !== "pass");
  // It has no id on record, and it refreshes only where it goes by its metadata document.
  const untested = ["uses-given-credentials", "refresh-grant-listed"];
  if (era === "legacy") untested.push("application-type");
  expect(unpassed.sort()).toEqual(untested.sort());
  expect(report.notes.join()).not.toContain("OAuth was not tested");
  // The capture holds all the logins side by side.
  const judged = await judge(out.replace(".json", ".1.jsonl"));
  const failures = judged.results.filter(({ verdict }) => verdict === "fail");
  expect(failures).toEqual([]);
});

test("a client without OAuth has no fault, and the report says what was not tested", async () => {
  const report = await probeProgram(loginProgram("no-oauth"), {
    scenarios: ["json-answers", "logins"],
  });
  expect(complaintsIn(report)).toEqual({});
  expect(exitCodeOf(report)).toBe(0);
  expect(resultIn(report, "logs-in").verdict).toBe("skip");
  expect(seenIn(report, "logs-in").observed).toBe("no");
  expect(report.notes).toContainEqual(expect.stringMatching(/^OAuth was not tested.*no OAuth/));
  expect(resultIn(report, "checks-iss").message).toContain("did not log in");
});

test("a run without a login says so", async () => {
  const { notes } = await probed([], "json-answers");
  expect(notes).toContainEqual("OAuth was not tested. This takes the scenario login.");
});

test("a client that was given the id on record logs in with it", async () => {
  const report = await probed(["given-client"], "login-given-client");
  expect(resultIn(report, "uses-given-credentials").verdict).toBe("pass");
});

const REGISTERS = { "uses-client-document": "advisory" };

const FAULTS = [
  ["no-pkce", "login", { pkce: "fail" }],
  ["no-resource", "login", { "resource-parameter": "fail" }],
  ["resource-slash", "login", { "resource-parameter": "warn" }],
  ["no-client-document", "login", REGISTERS],
  ["no-client-document other-redirect", "login", { "redirect-registered": "fail", ...REGISTERS }],
  ["no-client-document plain-http-redirect", "login", { "logs-in": "warn" }],
  [
    "modern no-client-document no-application-type",
    "login",
    { "application-type": "fail", ...REGISTERS },
  ],
  ["no-client-id", "login", { authenticates: "fail" }],
  ["given-client two-methods", "login", { authenticates: "fail" }],
  ["no-verifier", "login", { "token-request": "fail" }],
  ["new-verifier", "login", { "token-request": "fail" }],
  ["redirect-changes", "login", { "token-request": "fail" }],
  ["code-twice", "login", { "token-request": "fail" }],
  ["json-token-request", "login", { "token-request": "fail" }],
  ["keeps-token", "login", { "token-used": "fail" }],
  ["sends-refresh-token", "login", { "token-used": "fail" }],
  ["ignores-scope", "login", { "login-scope": "warn" }],
  ["last-scope", "login-metadata-path", { "login-scope": "warn" }],
  ["ignores-pointer", "login-metadata-pointed", { "finds-resource-metadata": "fail" }],
  ["no-root-metadata", "login-metadata-root", { "finds-resource-metadata": "fail" }],
  ["no-openid", "login-openid", { "finds-server-metadata": "fail" }],
  ["openid-first", "login-openid-appended", { "finds-server-metadata": "fail" }],
  ["no-fallback", "login-2025-03-26", { "logs-in-at-old-server": "advisory" }],
  ["no-secret", "login-secret-basic", { "token-endpoint-methods": "fail" }],
  ["needs-refresh-token", "login-bare-answers", { "accepts-login-answers": "warn" }],
  ["strict-answers", "login-unknown-members", { "accepts-login-answers": "fail" }],
  ["given-client drops-secret", "login-given-client", { "uses-given-credentials": "warn" }],
  ["any-resource", "login-wrong-resource", { "checks-resource": "fail" }],
  ["any-issuer", "login-wrong-issuer", { "checks-issuer": "warn" }],
  ["modern any-issuer", "login-wrong-issuer", { "checks-issuer": "fail" }],
  ["assumes-pkce", "login-no-pkce", { pkce: "fail" }],
  ["any-iss", "login-iss-wrong", { "checks-iss": "warn" }],
  ["modern any-iss", "login-iss-missing", { "checks-iss": "fail" }],
  ["modern any-iss", "login-iss-unannounced", { "checks-iss": "fail" }],
  ["modern trims-iss", "login-iss-respelt", { "checks-iss": "fail" }],
  ["any-state", "login-wrong-state", { "checks-state": "warn" }],
  ["ignores-403", "login-step-up", { "steps-up": "warn" }],
  ["modern echoes-scope", "login-step-up", { "keeps-scopes": "warn" }],
  ["no-retry-limit", "login-scope-withheld", { "login-retry-limit": "warn" }],
  ["logs-in-once", "login-expiry", { "renews-token": "warn" }],
  ["keeps-refresh-token", "login-expiry", { "refresh-replaced": "fail" }],
  [
    "modern no-client-document no-refresh-grant",
    "login-expiry",
    { "refresh-grant-listed": "warn", ...REGISTERS },
  ],
  ["modern one-registration", "login-issuer-changed", { "credentials-per-issuer": "fail" }],
  ["one-registration", "login-issuer-changed", { "credentials-per-issuer": "warn" }],
];

test.concurrent.for(FAULTS)(
  "%s is caught in %s",
  async ([quirks, scenario, verdicts], { expect }) => {
    const report = await probed(quirks.split(" "), scenario);
    expect(complaintsIn(report)).toEqual(verdicts);
    if (quirks === "assumes-pkce")
      expect(seenIn(report, "checks-pkce-support").observed).toBe("no");
  },
);
