// Runs a client with each fault of the official suite's broken OAuth clients against that suite's own
// servers, and prints what judge finds in the traffic. The suite needs Node 22, and is installed by
// login-conformance.js. Usage: node scripts/login-faults.js
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { harLog } from "../test/support/har-log.js";
import { useWithLogin } from "../test/support/oauth-client.js";

/** The suite's name for the client, its scenario, and the quirks that give ours the same fault. */
const FAULTS = [
  ["attempts-dcr", "pre-registration", "modern"],
  ["bad-prm", "metadata-default", "modern,root-metadata-only"],
  ["echo-scope", "scope-step-up", "modern,echoes-scope"],
  ["ignore-403", "scope-step-up", "modern,ignores-403"],
  ["ignore-scope", "scope-from-www-authenticate", "modern,ignores-scope"],
  ["iss-normalize", "iss-normalized", "modern,trims-iss"],
  ["no-application-type", "metadata-default", "modern,no-application-type"],
  ["no-cimd", "basic-cimd", "modern,no-client-document"],
  ["no-pkce", "metadata-default", "modern,no-pkce"],
  ["no-retry-limit", "scope-retry-limit", "modern,no-retry-limit"],
  ["partial-scopes", "scope-from-scopes-supported", "modern,last-scope"],
  ["reuse-credentials", "authorization-server-migration", "modern,one-registration"],
];

const [file, quirks, url] = process.argv.slice(2);
if (url) {
  const log = harLog();
  await useWithLogin(url, [...quirks.split(","), "calls-tool"], { send: log.send }).catch(() => {});
  writeFileSync(file, log.text());
} else await compare();

async function compare() {
  const { judge } = await import("../dist/index.js");
  const self = fileURLToPath(import.meta.url);
  const peer = process.env.MCP_WITNESS_PEER ?? join(self, "../../bench/peer");
  const suite = join(peer, "node_modules/@modelcontextprotocol/conformance/dist/index.js");
  const folder = mkdtempSync(join(tmpdir(), "login-faults-"));

  async function found(scenario, faults) {
    const har = join(folder, `${scenario}-${faults}.har`);
    const command = [process.execPath, self, har, faults].join(" ");
    const run = ["--scenario", `auth/${scenario}`, "--spec-version", "2026-07-28"];
    spawnSync(process.execPath, [suite, "client", "--command", command, ...run], { cwd: folder });
    const { results, findings = [] } = await judge(har, { parties: ["client"] });
    const broken = results.filter(({ verdict }) => /fail|warn|advisory/.test(verdict));
    const stopped = findings
      .filter(({ id }) => id === "login-stopped")
      .map(({ id }) => `\`${id}\``);
    const named = broken.map(({ check, verdict }) => `${verdict} \`${check}\``);
    return (named.length > 0 ? named : stopped).join(", ") || "nothing";
  }

  console.log("| Fault | Scenario | `judge` finds |\n| --- | --- | --- |");
  for (const [name, scenario, faults] of [["none", "scope-step-up", "modern"], ...FAULTS]) {
    console.log(`| \`${name}\` | \`${scenario}\` | ${await found(scenario, faults)} |`);
  }
  rmSync(folder, { recursive: true });
}
