/** What a launch trial found, as results. */
import { redactorFor } from "../../capture/redact.ts";
import { launchChecks } from "../../checks/launch/as-its-host.ts";
import type { Check } from "../../engine/check.ts";
import { broken, held, inconclusive, resultOf, type Outcome } from "../../engine/outcome.ts";
import type { Result } from "../../results/result.ts";
import { commandLines, word } from "../../script/shell/words.ts";
import type { Revision } from "../../spec/revisions.ts";
import type { HostLaunch, LaunchDiagnosis } from "./diagnosis.ts";
import { entryText, mendedEntry } from "./mended-entry.ts";
import type { LaunchMend } from "./mends.ts";
import type { LaunchSetup } from "./start.ts";

const { commandFound, variables, workingFolder, startUpTime } = launchChecks;

const seconds = (ms: number) => `${Number((ms / 1000).toFixed(1))} s`;

export async function launchResults(
  launch: HostLaunch,
  diagnosis: LaunchDiagnosis,
  revision: Revision,
  secrets: readonly string[],
): Promise<Result[]> {
  const outcomes = await outcomesOf(launch, diagnosis);
  const added = (diagnosis.kind === "mended" ? diagnosis.mends : []).flatMap((mend) =>
    mend.kind === "variable" ? [[mend.name, mend.value] as [string, string]] : [],
  );
  const results = outcomes.map(([check, outcome]) => resultOf(check, revision, outcome));
  return redactorFor(launch.target, { secrets, variables: added }).value(results);
}

async function outcomesOf(launch: HostLaunch, found: LaunchDiagnosis): Promise<[Check, Outcome][]> {
  const { name, basis, limitField } = launch.habits;
  const asHost = `Started as ${name} would start it (${basis})`;
  const once = { made: 1, failed: 0 };
  const works = [commandFound, variables, workingFolder].map((check): [Check, Outcome] => [
    check,
    held(`${asHost}, the server answers.`, { attempts: once }),
  ]);
  switch (found.kind) {
    case "starts": {
      if (found.limitMs === undefined) return works;
      const message = `It answered within the ${seconds(found.limitMs)} that ${name} waits.`;
      return [...works, [startUpTime, held(message, { attempts: once })]];
    }
    case "slow": {
      const { ms, limitMs, againMs } = found;
      const next = againMs === undefined ? "was as slow" : `took ${seconds(againMs)}`;
      const message = `Its first start took ${seconds(ms)}, and ${name} gives up after ${seconds(limitMs)}. The next start ${next}.`;
      const enough = Math.ceil((2 * ms) / 1000) * 1000;
      const raised = limitField && { [limitField.name]: enough / limitField.unitMs };
      const entry = raised && (await entryText(launch, { ...launch.entry.fields, ...raised }));
      const attempts = { made: 2, failed: againMs === undefined ? 2 : 1 };
      return [...works, [startUpTime, broken(message, { attempts, evidence: { entry } })]];
    }
    case "unexplained": {
      const { cause, stderr } = found.failure;
      const message = `${asHost}, it failed (${cause}), but ${found.why}.`;
      return [[commandFound, inconclusive(message, { evidence: { stderr } })]];
    }
    case "mended": {
      const { failure, host, mends } = found;
      const entry = await mendedEntry(launch, host, mends);
      const evidence = { entry, stderr: failure.stderr, repro: repro(launch, host, mends) };
      return [...new Set(mends.map(checkFor))].map((check) => {
        const needs = mends.filter((mend) => checkFor(mend) === check).map(need);
        const message = `It starts from this terminal, but not in ${name}: ${needs.join("; ")}. ${asHost}, it fails: ${failure.cause}.`;
        return [check, broken(message, { attempts: { made: 2, failed: 2 }, evidence })];
      });
    }
  }
}

function checkFor({ kind }: LaunchMend): Check {
  if (kind === "program" || kind === "path") return commandFound;
  return kind === "absolute" || kind === "cwd" ? workingFolder : variables;
}

function need(mend: LaunchMend): string {
  switch (mend.kind) {
    case "expanded":
      return "the host takes the command as it is written, and neither fills in ${…} or ~ nor splits it into words";
    case "program":
      return `${mend.to} is not on the host's PATH`;
    case "path":
      return `it needs a program from ${mend.folder}, which is not on the host's PATH`;
    case "absolute":
      return `${mend.from} is a relative path, and the host starts it in another folder`;
    case "cwd":
      return `it has to run in ${mend.folder}, and the host starts it in another folder`;
    case "variable":
      return `it needs the variable ${mend.name}, which the host does not give it`;
  }
}

/** Takes from the user's terminal just what the host lacks, and starts the command. */
function repro({ target }: HostLaunch, host: LaunchSetup, mends: readonly LaunchMend[]): string {
  const missing = mends.flatMap((mend) =>
    mend.kind === "variable" && !(mend.name in host.env) ? [`-u ${word(mend.name)}`] : [],
  );
  const names = Object.keys(target.env ?? {});
  if (mends.some((mend) => checkFor(mend) === commandFound)) names.push("PATH");
  const given = [...new Set(names)].flatMap((name) =>
    name in host.env ? word(`${name}=${host.env[name]}`) : [],
  );
  const elsewhere = mends.some((mend) => checkFor(mend) === workingFolder);
  const folder = elsewhere ? '"$(mktemp -d)"' : word(target.cwd ?? process.cwd());
  const command = ["env", ...missing, ...given, ...host.command.map((one) => word(one))];
  return commandLines([`(cd ${folder} &&`, ...command, "</dev/null)"]).join("\n");
}
