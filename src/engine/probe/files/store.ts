/**
 * The files of a probe. Hosts start a server several times, even at once, so each start keeps its
 * own part and its own capture, and whoever writes the report joins all the parts.
 */
import {
  closeSync,
  existsSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { codeOf, fileError } from "../../../errors.ts";
import { writeAtomically } from "../../../files.ts";
import type { Report } from "../../../results/report.ts";
import { at, parseJson } from "../../../wire/json.ts";
import { mergeRuns } from "./merge.ts";
import type { ProbeCatalogue } from "../client-experiment.ts";

const PART = /^\d+\.json$/;
const REWRITES = 3;

export class ReportStore {
  readonly capturePath: string;
  readonly #folder: string;
  readonly #part: string;

  /** Earlier starts count as long as their report is there, unless `fresh` is set. */
  constructor(
    private readonly catalogue: ProbeCatalogue,
    private readonly path: string,
    fresh: boolean,
  ) {
    this.#folder = `${path}.runs`;
    try {
      const found = statSync(path, { throwIfNoEntry: false });
      if (found && !found.isFile()) {
        throw new Error(found.isDirectory() ? "it is a folder" : "it is not an ordinary file");
      }
      // A start writes the report before its part, so a part without a report is left over.
      const earlier = this.#parts();
      if (fresh || !existsSync(path)) earlier.forEach((part) => rmSync(part, { force: true }));
      mkdirSync(dirname(path), { recursive: true });
      const claimed = claim(path.replace(/\.json$/i, ""));
      this.capturePath = claimed.path;
      this.#part = join(this.#folder, `${claimed.number}.json`);
    } catch (error) {
      throw fileError("write", path, error);
    }
  }

  /** Stores this start's part, and rewrites the report. */
  save(own: Report, finish: (report: Report) => Report = (report) => report): Report {
    const write = (path: string, report: Report) =>
      writeAtomically(path, `${JSON.stringify(report, null, 2)}\n`);
    if (!existsSync(this.path)) write(this.path, mergeRuns(this.catalogue, [own]));
    write(this.#part, own);
    let texts = this.#others();
    for (let round = 1; ; round++) {
      const runs = [own, ...texts.flatMap((text) => partIn(this.catalogue, text))] as [
        Report,
        ...Report[],
      ];
      const report = finish(
        mergeRuns(
          this.catalogue,
          runs.sort((a, b) => a.startedAt.localeCompare(b.startedAt)),
        ),
      );
      write(this.path, report);
      // Another start may have written in between, and we would then have undone its news.
      const now = this.#others();
      if (round === REWRITES || now.join() === texts.join()) return report;
      texts = now;
    }
  }

  #parts(): string[] {
    if (!existsSync(this.#folder)) return [];
    const names = readdirSync(this.#folder).filter((name) => PART.test(name));
    return names.map((name) => join(this.#folder, name));
  }

  #others(): string[] {
    return this.#parts().flatMap((part) => {
      try {
        return part === this.#part ? [] : [readFileSync(part, "utf8")];
      } catch {
        return [];
      }
    });
  }
}

/** Creates the first capture file that does not exist yet. */
function claim(stem: string): { path: string; number: number } {
  for (let number = 1; ; number++) {
    const path = `${stem}.${number}.jsonl`;
    try {
      closeSync(openSync(path, "wx", 0o600));
      return { path, number };
    } catch (error) {
      if (codeOf(error) !== "EEXIST") throw error;
    }
  }
}

/** A damaged part is passed over, so that it costs no other run. */
function partIn(catalogue: ProbeCatalogue, text: string): Report[] {
  const parsed = parseJson(text);
  if (!parsed.ok || at(parsed.value, "format") !== 1) return [];
  const run = parsed.value as unknown as Report;
  try {
    mergeRuns(catalogue, [run]);
    return [run];
  } catch {
    return [];
  }
}
