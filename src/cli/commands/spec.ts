import { CLAUSES } from "../../checks/index.ts";
import { WitnessError } from "../../errors.ts";
import { REPOSITORIES } from "../../spec/documents.ts";
import { type FetchSpecOptions, fetchSpec, type Repository } from "../../spec/fetch.ts";
import { quoterFor } from "../../spec/quoter.ts";
import { REVISIONS } from "../../spec/revisions.ts";
import { type Definition, interruption } from "../command.ts";

interface Flags extends Pick<FetchSpecOptions, "out"> {
  mcpRepo?: Partial<Repository>;
  httpRepo?: Partial<Repository>;
  repo?: FetchSpecOptions["others"];
}

function repository(text: string): Partial<Repository> {
  const [url, commit] = text.split("#");
  return { url: url || undefined, commit: commit || undefined };
}

const OTHERS = Object.keys(REPOSITORIES).filter((name) => name !== "mcp" && name !== "http");

function namedRepository(text: string, earlier: Flags["repo"]): Flags["repo"] {
  const [, name = "", address = ""] = /^(.*?)=(.*)$/.exec(text) ?? [];
  if (OTHERS.includes(name)) return { ...earlier, [name]: repository(address) };
  throw new WitnessError(
    "--repo does not start with the name of a repository.",
    `Write NAME=URL, where NAME is one of ${OTHERS.join(", ")}.`,
  );
}

function countUnquoted(folder: string): number {
  const quoteOf = quoterFor(folder);
  return CLAUSES.filter((clause) =>
    REVISIONS.some((revision) => clause.sources[revision] && !quoteOf(clause, revision)),
  ).length;
}

export const define: Definition = (command) => {
  command
    .command("fetch")
    .description("Copy the documents at their pinned commits, and print the folder. Needs git.")
    .option("--out <dir>", "fill this folder instead of the cache; name it later with --spec-dir")
    .option("--mcp-repo <url[#commit]>", "a mirror of the specification's repository", repository)
    .option("--http-repo <url[#commit]>", "a mirror of the repository with the RFCs", repository)
    .option(
      "--repo <name=url[#commit]>",
      `a mirror of another one: ${OTHERS.join(", ")}`,
      namedRepository,
    )
    .action(async ({ out, mcpRepo, httpRepo, repo }: Flags) => {
      const folder = await fetchSpec({
        out,
        mcp: mcpRepo,
        http: httpRepo,
        others: repo,
        onLeftOut: ({ message }) => process.stderr.write(`${message} Going on without it.\n`),
        signal: interruption(),
        onProgress: ({ commit }) => process.stderr.write(`Fetching ${commit}\n`),
      });
      const unquoted = countUnquoted(folder);
      process.stderr.write(
        unquoted === 0
          ? `This copy quotes all ${CLAUSES.length} clauses.\n`
          : `This copy lacks a sentence of ${unquoted} of ${CLAUSES.length} clauses; reports give our summary for those.\n`,
      );
      process.stdout.write(`${folder}\n`);
    });
};
