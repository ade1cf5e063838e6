/** The options of `check` for a config file's servers, and the run that they ask for. */
import { createHash } from "node:crypto";
import { accessSync, constants, mkdirSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { InvalidArgumentError, type Command } from "commander";
import { WitnessError, type ExitCode } from "../errors.ts";
import type { CheckOptions } from "../engine/runner/options.ts";
import type { Shard } from "../fleet/roster.ts";
import { FORMATS } from "../report/formats.ts";
import { cacheHome } from "../spec/copy.ts";
import { NAME } from "../version.ts";
import type { CheckFlags } from "./check-options.ts";
import { keepHeapSmall } from "./command.ts";
import { assertApart, destinationsOf } from "./destinations.ts";
import { deliver, type ReportFlags } from "./output.ts";
import { progressLine, timeLeft } from "./progress.ts";
import { loginsOf, readCertificates } from "./target.ts";
import { collect, collectPair, duration, wholeNumber } from "./values.ts";

export interface FleetFlags {
  config?: string;
  server?: string[];
  input?: Record<string, string>;
  jobs?: number;
  shard?: Shard;
  /** In milliseconds. */
  serverTimeout?: number;
  journal?: string;
  resume?: boolean;
}

type Flags = FleetFlags & CheckFlags & ReportFlags & { fixtures?: string };

const FOR_A_FLEET = [
  "server",
  "input",
  "jobs",
  "shard",
  "serverTimeout",
  "journal",
  "resume",
] as const;
const FOR_ONE_SERVER = [
  "otherLogin",
  "header",
  "bearerEnv",
  "env",
  "cwd",
  "capture",
  "direct",
] as const;

function shard(text: string): Shard {
  const [, index = 0, of = 0] = (/^(\d{1,6})\/(\d{1,6})$/.exec(text) ?? []).map(Number);
  if (index >= 1 && index <= of) return { index, of };
  throw new InvalidArgumentError("Write it as 2/5, for the second of five. Shards count from 1.");
}

export function addFleetOptions(command: Command): Command {
  return command
    .optionsGroup("Many servers:")
    .option("--config <file>", "check the servers in this client's config, starting its commands")
    .option("--server <name>", "only this one of them (repeatable)", collect)
    .option("--input <id=value>", "the value of an ${input:id} (repeatable)", collectPair)
    .option("--jobs <n>", "how many to check at once (default: 8)", wholeNumber(1, 1000))
    .option("--server-timeout <seconds>", "the most for each of them (default: 600)", duration)
    .option("--shard <i/n>", "only the i-th of n parts, for merge to join", shard)
    .option("--resume", "carry on with a run that was cut short")
    .option("--journal <file>", "where results are saved for that (default: your cache)")
    .optionsGroup("Options:");
}

/** Whether the run is a fleet's. Options that belong to the other kind of run are refused. */
export function isFleet(flags: Flags, namesTarget: boolean): flags is Flags & { config: string } {
  const fleet = flags.config !== undefined;
  if (fleet && namesTarget) {
    throw new WitnessError(
      "There is both a --config and a server.",
      "Give one or the other. To pick a server of the config, use --server NAME.",
    );
  }
  const stray = (fleet ? FOR_ONE_SERVER : FOR_A_FLEET).find((name) => flags[name] !== undefined);
  if (stray === undefined) return fleet;
  const flag = `--${stray.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`)}`;
  throw fleet
    ? new WitnessError(
        `${flag} is for one server, not for --config.`,
        `Leave ${flag} out. Headers and variables go in the config.`,
      )
    : new WitnessError(`${flag} is for the servers of a config.`, "Name one with --config FILE.");
}

export async function runFleet(
  flags: Flags & { config: string },
  options: CheckOptions,
): Promise<ExitCode> {
  const { config, fixtures } = flags;
  const outputs = destinationsOf(flags, FORMATS).flatMap(({ path }) => path ?? []);
  assertApart(outputs, [config, flags.journal]);
  const [{ checkFleet }, { writeFixtures }] = await Promise.all([
    import("../fleet/fleet.ts"),
    import("../report/fixture.ts"),
    keepHeapSmall(),
  ]);
  const progress = progressLine();
  const journal = flags.journal ?? cachedJournal(flags);
  const report = await checkFleet(config, {
    ...options,
    ca: flags.ca === undefined ? undefined : readCertificates(flags.ca),
    logins: loginsOf(flags),
    servers: flags.server,
    inputs: flags.input,
    jobs: flags.jobs,
    shard: flags.shard,
    serverTimeoutMs: flags.serverTimeout,
    journal,
    resume: flags.resume,
    onProgress: ({ done, total, server, leftMs }) =>
      progress.show(`${done} of ${total} servers${timeLeft(leftMs)}: ${server}`),
    onReport: (server, report) => {
      const results = report.results.map((result) => ({ ...result, server }));
      if (fixtures !== undefined) writeFixtures(fixtures, { ...report, results });
    },
  }).finally(() => progress.end());
  const code = await deliver(report, flags);
  // Left in place, it would give a later --resume these results as if they were new.
  if (journal !== undefined && !report.problem) rmSync(journal, { force: true });
  return code;
}

/** A container may have no home to write to, and that is no reason not to check. */
function cachedJournal({ config, server, shard }: Flags & { config: string }): string | undefined {
  const folder = join(cacheHome(), NAME, "fleets");
  const run = JSON.stringify([resolve(config), server, shard]);
  try {
    mkdirSync(folder, { recursive: true });
    accessSync(folder, constants.W_OK);
  } catch {
    return undefined;
  }
  return join(folder, `${createHash("sha256").update(run).digest("hex").slice(0, 16)}.jsonl`);
}
