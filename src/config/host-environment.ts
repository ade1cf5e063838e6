/** The variables that a host would give a command, before the entry adds its own. */
import { homedir } from "node:os";
import { launch } from "../client/processes.ts";
import { isObject, parseJson } from "../wire/json.ts";
import { isBasicVariable, type LaunchHabits } from "./launch-habits.ts";

export type Environment = Record<string, string>;

/** What a program gets that is started from the desktop. On Windows it is the terminal's. */
const DESKTOP_PATH: Partial<Record<NodeJS.Platform, string>> = {
  darwin: "/usr/local/bin:/opt/homebrew/bin:/usr/bin:/bin:/usr/sbin:/sbin",
  linux: "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin",
};

const SHELL_LIMIT_MS = 10_000;

function keeping(variables: object, keep: (name: string) => boolean): Environment {
  return Object.fromEntries(
    Object.entries(variables).filter(
      (pair): pair is [string, string] => typeof pair[1] === "string" && keep(pair[0]),
    ),
  );
}

export const terminalEnvironment = () => keeping(process.env, () => true);

function desktopEnvironment(): Environment {
  const PATH = DESKTOP_PATH[process.platform];
  return { ...keeping(process.env, isBasicVariable), ...(PATH && { PATH }) };
}

/** Editors run the user's shell once to learn its variables, and so do we. */
function loginShellEnvironment(): Promise<Environment> {
  const desktop = desktopEnvironment();
  const print = `process.stdout.write("\\n" + JSON.stringify(process.env) + "\\n")`;
  const line = '"$MCP_WITNESS_NODE" -e "$MCP_WITNESS_PRINT"';
  const family = launch({
    command: [process.env.SHELL ?? "/bin/sh", "-i", "-l", "-c", line],
    env: { ...desktop, MCP_WITNESS_NODE: process.execPath, MCP_WITNESS_PRINT: print },
    onlyEnv: true,
    cwd: homedir(),
  });
  return new Promise((resolve) => {
    let output = "";
    const finish = () => {
      clearTimeout(timer);
      family.kill("SIGKILL");
      // A profile may print a greeting of its own.
      const parsed = parseJson(output.split("\n").findLast((one) => one.startsWith('{"')) ?? "");
      const found = parsed.ok && isObject(parsed.value) ? parsed.value : desktop;
      resolve(keeping(found, (name) => !name.startsWith("MCP_WITNESS_")));
    };
    const timer = setTimeout(finish, SHELL_LIMIT_MS);
    family.child.on("error", finish).on("close", finish);
    family.child.stdout.setEncoding("utf8").on("data", (text: string) => (output += text));
    family.child.stderr.resume();
    family.child.stdin.end();
  });
}

export async function hostEnvironment(habits: LaunchHabits): Promise<Environment> {
  const { environment, passes = () => true } = habits;
  if (environment === "terminal" || process.platform === "win32") {
    return keeping(process.env, passes);
  }
  return keeping(
    environment === "desktop" ? desktopEnvironment() : await loginShellEnvironment(),
    passes,
  );
}
