/** The options of `check` that say what to do to each server. */
import { InvalidArgumentError, type Command } from "commander";
import { WitnessError } from "../errors.ts";
import type { CheckOptions } from "../engine/runner/options.ts";
import { readText } from "../files.ts";
import { isObject, parseJson, type JsonObject } from "../wire/json.ts";
import { browserOf } from "./browser.ts";
import { httpTarget, type TargetFlags } from "./target.ts";
import { collect, collectList, duration, rate, revision, wholeNumber } from "./values.ts";

type AsTheyAre = "revision" | "only" | "skip" | "quick" | "repeat" | "calls" | "burst";
type AlsoAsTheyAre = "explore" | "seed" | "rate" | "streams" | "direct" | "capture";

export interface CheckFlags extends TargetFlags, Pick<CheckOptions, AsTheyAre | AlsoAsTheyAre> {
  allowTool?: string[];
  toolArgs?: string[];
  allowedOrigin?: string[];
  loginProbes?: boolean;
  browser?: string | false;
  otherLogin?: string;
  /** In milliseconds. */
  idle?: number;
}

const revisionOrAll = (text: string) => {
  try {
    return text === "all" ? text : revision(text);
  } catch (error) {
    throw new InvalidArgumentError(`${(error as Error).message} Or give "all".`);
  }
};

export function addCheckOptions(command: Command): Command {
  command
    .optionsGroup("What to check:")
    .option("--revision <date>", 'this revision alone, or "all" that it accepts', revisionOrAll)
    .option("--only <checks>", "only these ids or areas, with commas between", collectList)
    .option("--skip <checks>", "all but these ids or areas", collectList)
    .option("--quick", "leave out the checks that have to wait")
    .option("--repeat <n>", "try each experiment this often", wholeNumber(1, 1000))
    .option("--rate <n/seconds>", "send no more than this, such as 60/60", rate)
    .option("--allowed-origin <origin>", "an origin that it should accept (repeatable)", collect)
    .option("--explore <n>", "walk this many sessions that combine variations", wholeNumber(0, 1e5))
    .option("--seed <n>", "the seed for --explore", wholeNumber(0))
    .option("--burst <n>", "send this many requests at once, to see a 429", wholeNumber(1, 5000))
    .option("--streams", "diagnose the path that streams take")
    .option("--idle <seconds>", "with --streams, watch a quiet stream this long", duration)
    .option("--direct <url>", "with --streams, compare with this path around the proxy")
    .optionsGroup("OAuth:")
    .option("--login-probes", "test the authorization server; this registers a client there")
    .option("--browser <command>", "with --login-probes, open login pages with this command")
    .option("--no-browser", "with --login-probes, only print the address of a login page")
    .option("--other-login <name>", "a second user's login, stored with login --as <name>");
  return addCallOptions(command);
}

export function addCallOptions(command: Command): Command {
  return command
    .optionsGroup("Tool calls (by default, only of tools marked read-only):")
    .option("--no-calls", "call no tool")
    .option("--allow-tool <name>", "call this tool too, though it may write (repeatable)", collect)
    .option("--tool-args <name=json>", "a tool's arguments, or name=@file (repeatable)", collect)
    .optionsGroup("Options:");
}

export function checkOptionsOf(flags: CheckFlags): CheckOptions {
  const { revision, only, skip, quick, repeat, calls, burst, explore, seed, direct } = flags;
  if (calls === false && (flags.allowTool ?? flags.toolArgs)) {
    throw new WitnessError(
      "--no-calls rules out --allow-tool and --tool-args.",
      "Leave out one or the other.",
    );
  }
  if (flags.browser !== undefined && !flags.loginProbes) {
    throw new WitnessError(
      "A browser is used only by the login probes.",
      'Add --login-probes, or log in first with "mcp-witness login".',
    );
  }
  if (direct !== undefined) httpTarget(direct, {});
  return {
    ...{ revision, only, skip, quick, repeat, calls, burst, explore, seed, direct },
    streams: flags.streams ?? ((flags.idle ?? direct) === undefined ? undefined : true),
    rate: flags.rate,
    idleMs: flags.idle,
    timeoutMs: flags.timeout,
    startTimeoutMs: flags.startTimeout,
    allowTools: flags.allowTool,
    toolArgs: flags.toolArgs && Object.fromEntries(flags.toolArgs.flatMap(parseToolArgs)),
    allowedOrigins: flags.allowedOrigin,
    capture: flags.capture,
    ...(flags.loginProbes && { loginProbes: true, browser: browserOf(flags.browser) }),
  };
}

/** `name={…}`, or one object that has a member for each tool. Either may come from `@file`. */
function parseToolArgs(given: string): [string, JsonObject][] {
  const [, name, json = ""] = /^(?:([^={@]+)=)?(.*)$/s.exec(given) ?? [];
  const parsed = parseJson(json.startsWith("@") ? readText(json.slice(1)) : json);
  const whole = parsed.ok && (name === undefined ? parsed.value : { [name]: parsed.value });
  const entries = isObject(whole) ? Object.entries(whole) : undefined;
  if (entries?.every((entry): entry is [string, JsonObject] => isObject(entry[1]))) return entries;
  throw new WitnessError(
    `--tool-args${name ? ` for ${name}` : ""} does not hold a JSON object of arguments.`,
    `Write it as 'search={"query": "x"}', or as search=@file.json.`,
  );
}
