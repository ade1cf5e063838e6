/** Copies the documents from their repositories, with git. */
import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { cp, mkdir, mkdtemp, readdir, rename, rm, writeFile } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { promisify } from "node:util";
import { codeOf, EXIT, fileError, WitnessError } from "../errors.ts";
import { cachedSpecDir } from "./copy.ts";
import { DOCUMENT_PAGES, REPOSITORIES, type RepositoryName } from "./documents.ts";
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
  /** Mirrors of the other repositories. With `mcp` or `http`, only those named here are fetched. */
  others?: Partial<Record<RepositoryName, Partial<Repository>>>;
  /** One of the other repositories could not be fetched. The copy is made without it. */
  onLeftOut?: (error: WitnessError) => void;
  signal?: AbortSignal;
  onProgress?: (repository: Repository) => void;
}

/** What to take from a repository, and where it goes in the copy. */
function filesIn(name: RepositoryName): { from: string; to: string }[] {
  if (name === "mcp") {
    return REVISIONS.flatMap((date) => [
      `docs/specification/${date}/`,
      `schema/${date}/schema.json`,
    ])
      .concat("LICENSE")
      .map((path) => ({ from: path, to: path }));
  }
  return [...DOCUMENT_PAGES.values()].flatMap(({ origin, path }) =>
    origin?.repository === name ? { from: origin.path, to: path } : [],
  );
}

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
    "Check the network, or name a mirror with --mcp-repo, --http-repo or --repo.",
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
  if (!paths.some((path) => path !== "LICENSE" && existsSync(join(folder, path)))) {
    throw new WitnessError(
      `${from.commit} of that repository holds none of the documents.`,
      "Check that --mcp-repo, --http-repo and --repo name the right repositories.",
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
    const mirrors = { ...options.others, mcp: options.mcp, http: options.http };
    for (const name of Object.keys(REPOSITORIES) as RepositoryName[]) {
      const essential = name === "mcp" || name === "http";
      // Whoever names a mirror may not want, or be able, to reach anything else.
      if (!essential && !mirrors[name] && (options.mcp ?? options.http)) continue;
      const { url = REPOSITORIES[name].url, commit = REPOSITORIES[name].commit } =
        mirrors[name] ?? {};
      options.onProgress?.({ url, commit });
      const clone = join(staging, name);
      const files = filesIn(name);
      try {
        await checkOut(
          { url, commit },
          files.map(({ from }) => from),
          clone,
          options.signal,
        );
      } catch (error) {
        if (essential || options.signal?.aborted || !(error instanceof WitnessError)) throw error;
        options.onLeftOut?.(error);
        continue;
      }
      for (const { from, to } of files.filter(({ from }) => existsSync(join(clone, from)))) {
        await cp(join(clone, from), join(copy, to), { recursive: true });
      }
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
