// Adds up the test runs. A step that broke without a failed test counts as one failure.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

const [brokenSteps, folder] = process.argv.slice(2);
const runs = readdirSync(folder).map((name) => JSON.parse(readFileSync(join(folder, name))));
const sum = (field) => runs.reduce((total, run) => total + run[field], 0);
const explained = runs.filter((run) => run.numFailedTests > 0).length;
const failed = sum("numFailedTests") + Math.max(0, Number(brokenSteps) - explained);

console.log(`${sum("numPassedTests")} passed, ${failed} failed`);
process.exitCode = failed === 0 ? 0 : 1;
