// Runs the official suite's tasks scenarios against the demo, and prints a table. The demo gets the
// tools that the scenarios call by name. Needs Node 22. Usage: node scripts/task-conformance.js [SCENARIO…]
import { setTimeout as sleep } from "node:timers/promises";
import { conformance } from "./official-suite.js";
import { importSource } from "./source.js";

const { ask, startDemo, startTask, takesTasks, textResult, toolError } = await importSource(
  "api/demo.ts",
  "server/kit/definition.ts",
  "server/kit/input.ts",
  "server/kit/task-extension.ts",
);

const form = (message) => ({ message, requestedSchema: { type: "object", properties: {} } });
const question = (message) => ({ method: "elicitation/create", params: form(message) });

const TOOLS = {
  greet: ({ name }) => textResult(`Hello, ${name}!`),
  slow_compute({ seconds = 0 }, call) {
    const work = ({ signal }) => sleep(seconds * 1000, textResult("Done."), { signal, ref: false });
    return takesTasks(call) ? startTask(call, work) : work(call);
  },
  failing_job: (_, call) => startTask(call, () => sleep(1000, toolError("The job failed."))),
  protocol_error_job: (_, call) => startTask(call, () => Promise.reject(new Error("It broke."))),
  confirm_delete: (_, call) =>
    startTask(call, async (_, task) =>
      textResult(JSON.stringify(await task.ask("confirm", question("Delete it?")))),
    ),
  multi_input: (_, call) =>
    startTask(call, async (_, task) => {
      await Promise.all(["first", "second"].map((key) => task.ask(key, question(`The ${key}?`))));
      return textResult("Both came.");
    }),
  async test_tool_with_task(_, call) {
    const { content } = await ask(call, "user_name", "elicitation/create", form("Your name?"));
    return startTask(call, async () => textResult(`Hello, ${JSON.stringify(content)}!`));
  },
};

const fixtures = {
  name: "fixtures",
  summary: "Offers the tools that the scenarios call.",
  setup(definition) {
    definition.tools = Object.entries(TOOLS).map(([name, run]) => ({
      listing: { name, description: "A fixture.", inputSchema: { type: "object" } },
      run,
    }));
  },
};

const named = process.argv.slice(2);
const listed = (await conformance("list", "--server")).stdout.match(/\btasks-[\w-]+/g);
if (!listed) throw new Error("The suite listed no scenario. It needs Node 22 or later.");

const demo = await startDemo({ modules: ["tasks", fixtures] });
console.log("| Scenario | Result |\n| --- | --- |");
for (const scenario of named.length > 0 ? named : listed) {
  const run = ["--url", demo.url, "--scenario", scenario];
  const { status, stdout, stderr } = await conformance("server", ...run);
  const counts = /Passed: .*/.exec(stdout)?.[0] ?? "no count";
  console.log(`| \`${scenario}\` | ${status === 0 ? "pass" : "fail"} (${counts}) |`);
  if (status === 0) continue;
  console.error(stdout + stderr);
  process.exitCode = 1;
}
await demo.close();
