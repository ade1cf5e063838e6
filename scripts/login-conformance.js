// Runs our login as the client under the official suite's auth/ scenarios, and prints a table.
// The suite needs Node 22. Usage: node scripts/login-conformance.js [SCENARIO…]
import { conformance } from "./official-suite.js";

const NOT_BUILT = /dpop|wif-|enterprise-managed/;

const named = process.argv.slice(2);
const listed = (await conformance("list", "--client")).stdout.match(/auth\/[\w-]+/g);
if (!listed) throw new Error("The suite listed no scenario. It needs Node 22 or later.");

console.log("| Scenario | Result |\n| --- | --- |");
for (const scenario of named.length > 0 ? named : listed) {
  if (named.length === 0 && NOT_BUILT.test(scenario)) {
    console.log(`| \`${scenario}\` | not supported |`);
    continue;
  }
  const run = ["--command", "node login-conformance-client.js", "--scenario", scenario];
  const { status, stdout, stderr } = await conformance("client", ...run, "--timeout", "120000");
  console.log(`| \`${scenario}\` | ${status === 0 ? "pass" : "fail"} |`);
  if (status === 0) continue;
  console.error(stdout + stderr);
  process.exitCode = 1;
}
