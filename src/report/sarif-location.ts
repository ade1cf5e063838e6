/** Code scanning shows a result only at a file of the repository, so each gets the nearest one. */
import { statSync } from "node:fs";
import { isAbsolute, relative, resolve, sep } from "node:path";
import { readText } from "../files.ts";
import type { ReportTarget } from "../results/run.ts";

const SCRIPT = /^[^-].*\.([cm]?[jt]s|py|rb|go|php|sh|jar|dll|csproj)$/;
const MANIFESTS = ["package.json", "pyproject.toml", "go.mod", "Cargo.toml", "README.md"];

/** The files that a target names. A word of a command may be a whole line for a shell. */
export function filesOf(target: ReportTarget | undefined): string[] {
  if (target?.kind !== "stdio") return target?.kind === "file" ? [target.path] : [];
  const inLine = (line: string) =>
    [...line.matchAll(/"([^"]*)"|'([^']*)'|[^\s"';&|]+/g)].map(([word, a, b]) => a ?? b ?? word);
  return target.command
    .flatMap((word) => [word, ...inLine(word)])
    .filter((word) => SCRIPT.test(word))
    .map((word) => resolve(target.cwd ?? ".", word));
}

function isFile(path: string): boolean {
  try {
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** The first line that holds the name as a whole word. */
function lineOf(path: string, name: string): number {
  const word = new RegExp(`(?<![\\w/-])${name.replace(/[^\w\s]/g, "\\$&")}(?![\\w/-])`);
  try {
    return Math.max(
      1,
      readText(path)
        .split("\n")
        .findIndex((line) => word.test(line)) + 1,
    );
  } catch {
    return 1;
  }
}

/** At the first of the files that is in the repository, and there at the line that has `name`. */
export function physicalLocation(files: string[], name?: string) {
  const root = process.env.GITHUB_WORKSPACE || ".";
  const workflow = /\.github\/workflows\/[^@]+/.exec(process.env.GITHUB_WORKFLOW_REF ?? "") ?? [];
  const fallbacks = [...workflow, ...MANIFESTS].map((file) => resolve(root, file));
  const path = [...files, ...fallbacks].find((file) => {
    const steps = relative(root, file).split(sep);
    const outside = steps[0] === ".." || isAbsolute(steps.join(sep));
    return !outside && !steps.includes("node_modules") && isFile(file);
  });
  const steps = path === undefined ? ["mcp-server"] : relative(root, path).split(sep);
  const uri = steps.map((step) => encodeURIComponent(step.replace(/\p{Cs}/gu, "\ufffd"))).join("/");
  const startLine = path !== undefined && name && files.includes(path) ? lineOf(path, name) : 1;
  return { artifactLocation: { uri }, region: { startLine } };
}
