/** Copies the documents from their repositories, with git. */
import { execFile } from "node:child_process";
import { cp, mkdir, mkdtemp, readdir, rename, rm, writeFile } from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";
import { promisify } from "node:util";
import { codeOf, EXIT, fileError, WitnessError } from "../errors.ts";
import { cachedSpecDir, holdsDocuments } from "./copy.ts";
import { REPOSITORIES, RFCS } from "./origins.ts";
import { REVISIONS } from "./revisions.ts";

export interface Repository {
  url: string;
  commit: string;
}

export interface FetchSpecOptions {
  /** A new or empty folder to fill, instead of the cache. */
  out?: string;
  /** Mirrors of the two repositories, or other commits. */
  mcp?: Partial<Repository>;
  http?: Partial<Repository>;
  signal?: AbortSignal;
  onProgress?: (repository: Repository) => void;
}

const PATHS = {
  mcp: [
    "LICENSE",
    ...REVISIONS.flatMap((date) => [`docs/specification/${date}/`, `schema/${date}/schema.json`]),
  ],
  http: Object.keys(RFCS).map((name) => `specs/${name}.xml`),
};

const GIT_LIMIT_MS = 300_000;

function gitError(error: unknown, { url, commit }: Repository): WitnessError {
  if (codeOf(error) === "ENOENT") {
    return new WitnessError(
      "Cannot fetch the documents: git is not installed.",
      "Install git, or get a copy another way and name it with --spec-dir.",
      EXIT.noVerdict,
    );
  }
  const { stderr = "" } = error as { stderr?: string };
  const reason = /^(?:fatal|error): (.*)/m.exec(stderr)?.[1] ?? "git did not finish";
  const shown = (text: string) => text.replace(/(?<=:\/\/)[^/@\s]*@/g, "");
  return new WitnessError(
    shown(`Cannot fetch ${commit} from ${url}: ${reason.trim()}`),
    "Check the network, or name a mirror with --mcp-repo and --http-repo.",
    EXIT.noVerdict,
  );
}

/** Checks out only the wanted paths of one commit, since the repositories hold much else. */
async function checkOut(from: Repository, paths: string[], folder: string, signal?: AbortSignal) {
  // Inside a git hook, these would point our commands at the user's own repository.
  const local = { GIT_DIR: undefined, GIT_WORK_TREE: undefined, GIT_INDEX_FILE: undefined };
  const env = { ...process.env, ...local, GIT_TERMINAL_PROMPT: "0" };
  const git = (...args: string[]) =>
    promisify(execFile)("git", args, { cwd: folder, env, signal, timeout: GIT_LIMIT_MS }).catch(
      (error: unknown) => Promise.reject(gitError(error, from)),
    );
  await mkdir(folder);
  await git("init", "--quiet");
  await mkdir(join(folder, ".git/info"), { recursive: true });
  await writeFile(join(folder, ".git/info/sparse-checkout"), `/${paths.join("\n/")}\n`);
  await git(
    "remote",
    "add",
    "--",
    "origin",
    /^[\w+.@-]{2,}:/.test(from.url) ? from.url : resolve(from.url),
  );
  await git("fetch", "--quiet", "--depth=1", "--filter=blob:none", "--", "origin", from.commit);
  await git("-c", "core.sparseCheckout=true", "checkout", "--quiet", "FETCH_HEAD");
  if (!holdsDocuments(folder)) {
    throw new WitnessError(
      `${from.commit} of that repository holds none of the documents.`,
      "Check that --mcp-repo and --http-repo name the right repositories.",
    );
  }
}

async function requireEmpty(folder: string): Promise<void> {
  const entries = await readdir(folder).catch((error: unknown) => {
    if (codeOf(error) === "ENOENT") return [];
    throw fileError("write", folder, error);
  });
  if (entries.length > 0) {
    throw new WitnessError(`${folder} is not empty.`, "Give --out a new or empty folder.");
  }
}

/** Returns the folder that now holds the documents. A failure leaves an earlier copy as it was. */
export async function fetchSpec(options: FetchSpecOptions = {}): Promise<string> {
  const target = resolve(options.out ?? cachedSpecDir());
  if (options.out !== undefined) await requireEmpty(target);
  let staging: string | undefined;
  try {
    await mkdir(dirname(target), { recursive: true });
    staging = await mkdtemp(`${target}.`);
    const copy = join(staging, "copy");
    for (const name of ["mcp", "http"] as const) {
      const { url = REPOSITORIES[name].url, commit = REPOSITORIES[name].commit } =
        options[name] ?? {};
      options.onProgress?.({ url, commit });
      const clone = join(staging, name);
      await checkOut({ url, commit }, PATHS[name], clone, options.signal);
      await cp(clone, copy, { recursive: true, filter: (path) => basename(path) !== ".git" });
    }
    await rm(target, { recursive: true, force: true });
    await rename(copy, target);
    return target;
  } catch (error) {
    throw error instanceof WitnessError ? error : fileError("write", target, error);
  } finally {
    if (staging !== undefined) await rm(staging, { recursive: true, force: true });
  }
}
