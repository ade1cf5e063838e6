import { buffer } from "node:stream/consumers";
import { Option } from "commander";
import { withoutOwnSecrets } from "../../capture/redact.ts";
import { Caller, type CallerOptions } from "../../client/call/caller.ts";
import { exitCodeOfCall } from "../../client/call/outcome.ts";
import { propertiesOf } from "../../client/call/safety.ts";
import { listOf } from "../../client/offers.ts";
import { WitnessError } from "../../errors.ts";
import { decodeText, readText } from "../../files.ts";
import { jsonText, printable } from "../../printable.ts";
import { arrayAt, at, isObject, parseJson, stringAt } from "../../wire/json.ts";
import { outcomeText, progressText, sentText, taskText } from "../call-view.ts";
import { interruption, type Definition } from "../command.ts";
import { formFiller, givenAnswer } from "../forms.ts";
import { addTargetOptions, requiredTarget, type TargetFlags } from "../target.ts";
import { revision, wholeNumber } from "../values.ts";

interface Flags extends TargetFlags, Pick<CallerOptions, "revision" | "retries"> {
  tool: string;
  args?: string;
  answer?: string;
  task?: string;
  format: "terminal" | "json";
  idempotencyKey?: string;
  verbose?: boolean;
  redact: boolean;
}

export const define: Definition = (command, invocation) => {
  command
    .description("Call a tool, and send it again only when that cannot repeat a side effect.")
    .usage("--tool <name> [options] <url> | -- <command…>")
    .argument("[url]", "the server")
    .requiredOption("--tool <name>", "the tool to call")
    .option("--args <json>", "its arguments: a JSON object, @FILE, or @- for the standard input")
    .option(
      "--answer <json>",
      'for any form that the server asks for: its fields as a JSON object or @FILE, "decline" or "cancel"',
    )
    .option("--task <id>", "follow the task of an earlier call, and do not call again")
    .option("--idempotency-key <field>", "the argument that holds a key, if its name is unusual")
    .option(
      "--retries <n>",
      "how often to try again where that is safe (default: 4)",
      wholeNumber(0, 100),
    )
    .option("--revision <date>", "speak this revision (default: the server's newest)", revision)
    .addOption(
      new Option("--format <name>", "how to write it")
        .choices(["terminal", "json"])
        .default("terminal"),
    )
    .option("--no-redact", "keep your own secrets in the result")
    .option("-v, --verbose", "show each header beside the body field that it mirrors");
  addTargetOptions(command).addHelpText(
    "after",
    "\nUnless --timeout is given, a tool gets 60 s for its answer or its next progress report.",
  );
  command.action(async (url: string | undefined, flags: Flags) => {
    const target = await requiredTarget(url, invocation.afterDashes, flags);
    const argsText = await textOf(flags.args);
    const parsed = parseJson(argsText);
    const args = parsed.ok && isObject(parsed.value) ? parsed.value : undefined;
    const say = (text: string) => console.error(printable(text));
    const answer = flags.answer === undefined ? undefined : givenAnswer(await textOf(flags.answer));
    const signal = interruption();
    const caller = new Caller(target, {
      revision: flags.revision,
      retries: args ? flags.retries : 0,
      timeoutMs: flags.timeout,
      startTimeoutMs: flags.startTimeout,
      signal,
      onElicit: formFiller(answer, signal),
    });
    try {
      if (!args)
        throw await badArguments(
          caller,
          flags.tool,
          parsed.ok ? "it is another kind of value" : parsed.detail,
        );
      const outcome = await caller.call(flags.tool, args, {
        argsText,
        idempotencyKey: flags.idempotencyKey,
        taskId: flags.task,
        onNotice: say,
        onTask: (task) => say(taskText(task)),
        onProgress: (progress) => say(progressText(progress)),
        onSent: flags.verbose ? (sent) => console.error(sentText(sent)) : undefined,
      });
      const shown = flags.redact ? withoutOwnSecrets(outcome, target) : outcome;
      process.stdout.write(flags.format === "json" ? jsonText(shown) : `${outcomeText(shown)}\n`);
      if (at(outcome.error, "data", "requiredCapabilities", "elicitation") && !answer)
        say("The tool needs a form filled in. Run it at a terminal, or give --answer.");
      invocation.exit(exitCodeOfCall(outcome));
    } finally {
      await caller.close();
    }
  });
};

async function textOf(given = "{}"): Promise<string> {
  if (given === "@-") return decodeText(await buffer(process.stdin));
  return given.startsWith("@") ? readText(given.slice(1)) : given;
}

async function badArguments(caller: Caller, name: string, detail: string): Promise<WitnessError> {
  const tools = await caller.tools().catch(() => []);
  const tool = tools.find((one) => one.name === name);
  const required = arrayAt(tool, "inputSchema", "required");
  const fields = Object.entries(propertiesOf(tool?.inputSchema)).map(([field, schema]) => {
    const traits = [stringAt(schema, "type"), required.includes(field) && "required"].filter(
      Boolean,
    );
    return traits.length > 0 ? `${field} (${traits.join(", ")})` : field;
  });
  const names = tools.flatMap((one) => stringAt(one, "name") ?? []);
  return new WitnessError(
    `--args is not a JSON object: ${detail}.`,
    [
      `Write it as --args '{"name": "value"}', or put it in a file and give --args @FILE.`,
      ...(tool ? [`${name} takes: ${listOf(fields) || "no arguments"}.`] : []),
      ...(names.length > 0 ? [`The server offers: ${listOf(names)}.`] : []),
    ].join("\n"),
  );
}
