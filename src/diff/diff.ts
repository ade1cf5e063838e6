import { openRedacted } from "../capture/open-redacted.ts";
import { peek, textOf } from "../capture/source.ts";
import { EXIT, WitnessError } from "../errors.ts";
import type { Report } from "../results/report.ts";
import type { Result } from "../results/result.ts";
import { peerName, plural } from "../report/outline.ts";
import type { Fleet } from "../results/fleet.ts";
import { compareOffers, gapsBetween, type OfferChange, type OfferSource } from "./changes.ts";
import type { Facts } from "./facts.ts";
import { profileOf, type Profile } from "./profile.ts";

export interface DiffRow {
  section: string;
  what: string;
  /** Null where that file has no such thing. */
  a: string | null;
  b: string | null;
}

export interface Diff {
  format: 1;
  compared: "captures" | "reports";
  a: string;
  b: string;
  /** Whether there is a change, or any row differs. The rows of the overview are there even when they do not. */
  differs: boolean;
  rows: DiffRow[];
  /** What changed in what the server offers, from `a` to `b`. */
  changes: OfferChange[];
  /** Why `changes` may be incomplete. */
  notCompared: string[];
  warnings: string[];
}

export interface DiffOptions {
  /** Of two captures, compare only the clients' first requests. */
  first?: boolean;
}

/** Compares two captures (in any form that `openCapture` reads), or two JSON reports. */
export async function diffFiles(a: string, b: string, options: DiffOptions = {}): Promise<Diff> {
  const reports = [await isReport(a), await isReport(b)];
  if (reports[0] !== reports[1]) {
    throw new WitnessError(
      `${reports[0] ? a : b} is a report, and ${reports[0] ? b : a} is not.`,
      "Give two captures or two reports. `mcp-witness judge --format json` makes a report of a capture.",
    );
  }
  const warnings: string[] = [];
  let rows: DiffRow[];
  let offered: OfferDiff = { changes: [], notCompared: [] };
  if (reports[0]) {
    const { readReport } = await import("../report/stored.ts");
    const [before, after] = [await readReport(a), await readReport(b)];
    rows = reportRows(before, after);
    if (before.fleet && after.fleet) offered = fleetOfferDiff([a, b], before.fleet, after.fleet);
    else offered = offerDiff({ name: a, offers: before.offers }, { name: b, offers: after.offers });
  } else {
    const [before, after] = [await profile(a, warnings), await profile(b, warnings)];
    rows = captureRows(before, after, options);
    if (!options.first)
      offered = offerDiff({ name: a, offers: before.offers }, { name: b, offers: after.offers });
  }
  const compared = reports[0] ? "reports" : "captures";
  const differ = rows.some(differs) || offered.changes.length > 0;
  return { format: 1, compared, a, b, differs: differ, rows, ...offered, warnings };
}

type OfferDiff = Pick<Diff, "changes" | "notCompared">;

function offerDiff(a: OfferSource, b: OfferSource): OfferDiff {
  const changes = a.offers && b.offers ? compareOffers(a.offers, b.offers) : [];
  return { changes, notCompared: gapsBetween(a, b) };
}

/** Compares each server with the one of the same name. */
function fleetOfferDiff([a, b]: [string, string], before: Fleet, after: Fleet): OfferDiff {
  const later = new Map(after.servers.map(({ name, offers }) => [name, offers]));
  const diffs = before.servers.map(({ name, offers }): OfferDiff => {
    if (!later.has(name))
      return {
        changes: [{ breaking: true, description: `The server ${name} was removed.` }],
        notCompared: [],
      };
    const { changes, notCompared } = offerDiff(
      { name: a, offers },
      { name: b, offers: later.get(name) },
    );
    return {
      changes: changes.map((one) => ({ ...one, description: `${name}: ${one.description}` })),
      notCompared: notCompared.map((text) => `${name}: ${text}`),
    };
  });
  return {
    changes: diffs
      .flatMap(({ changes }) => changes)
      .sort((x, y) => Number(y.breaking) - Number(x.breaking)),
    notCompared: diffs.flatMap(({ notCompared }) => notCompared),
  };
}

/** The changes in a few words, which claim no more than was compared. */
export function changesText({ changes, notCompared }: OfferDiff): string {
  const breaking = changes.filter((one) => one.breaking).length;
  const counts = `${plural(breaking, "breaking change")}, ${changes.length - breaking} safe`;
  if (notCompared.length > 0)
    return changes.length > 0 ? `${counts}; not all was compared` : "not fully compared";
  return changes.length > 0 ? counts : "no change";
}

export const differs = (row: DiffRow) => row.a !== row.b;

async function isReport(path: string): Promise<boolean> {
  // A pipe can be read only once, and a capture is the likelier thing to come through one.
  if (path === "-" || path.startsWith("/dev/")) return false;
  const text = textOf(path);
  const [head] = await peek(text, (pieces) => pieces.join("").length >= 4096);
  await text.return(undefined);
  const start = head.join("").trimStart().slice(0, 4096);
  return (
    /^\{\s*"(format|command|\$schema|results|calls|client|conditions)"/.test(start) &&
    !start.includes("mcp-witness-capture")
  );
}

async function profile(path: string, warnings: string[]): Promise<Profile> {
  const capture = await openRedacted(path);
  const found = await profileOf(capture);
  warnings.push(...capture.warnings);
  if (found.kinds.size > 0) return found;
  throw new WitnessError(
    `There is no MCP traffic in ${path}.`,
    `"mcp-witness judge ${path}" says what it does hold.`,
    EXIT.noVerdict,
  );
}

function rowsOf(section: string, a: Facts, b: Facts): DiffRow[] {
  return [...new Set([...a.keys(), ...b.keys()])].map((what) => ({
    section,
    what,
    a: a.get(what) ?? null,
    b: b.get(what) ?? null,
  }));
}

function captureRows(a: Profile, b: Profile, { first }: DiffOptions): DiffRow[] {
  const opening = rowsOf("First request", a.first, b.first);
  if (first) return opening;
  const counts = ({ kinds }: Profile): Facts =>
    new Map([...kinds].map(([name, { count }]) => [name, `${count}×`]));
  const shared = [...a.kinds.keys()].filter((name) => b.kinds.has(name));
  // Answers overtake one another by chance, so only the order of what was asked is compared.
  const order = ({ kinds }: Profile) =>
    [...kinds.keys()]
      .filter((name) => shared.includes(name) && !/^answer to|from the server/.test(name))
      .join(", ");
  const details = [
    ...rowsOf("Messages", counts(a), counts(b)),
    { section: "Messages", what: "order", a: order(a), b: order(b) },
    ...shared.flatMap((name) =>
      (a.kinds.get(name)?.samples ?? []).flatMap((facts, index) => {
        const other = b.kinds.get(name)?.samples[index];
        return other ? folded(rowsOf(name, facts, other), facts, other) : [];
      }),
    ),
  ].filter(differs);
  return [...opening, ...rowsOf("Session", a.session, b.session), ...onceEach(details)];
}

/** One row for an object that only one side has, and not a row for each of its members. */
function folded(rows: DiffRow[], a: Facts, b: Facts): DiffRow[] {
  const stepsOf = (path: string) => path.match(/\.?\["(?:[^"\\]|\\.)*"\]|\[\d+\]|\.\w+/g) ?? [];
  const prefixesOf = (path: string) =>
    stepsOf(path).map((_, at, steps) => steps.slice(0, at + 1).join(""));
  const [inA, inB] = [a, b].map((facts) => new Set([...facts.keys()].flatMap(prefixesOf)));
  return rows.map((row) => {
    if (!row.what.startsWith(".") || (row.a !== null && row.b !== null)) return row;
    const lacking = row.a === null ? inA : inB;
    const what = prefixesOf(row.what).find((prefix) => !lacking?.has(prefix));
    if (what === undefined) return { ...row, a: row.a ?? "{…}", b: row.b ?? "{…}" };
    return what === row.what ? row : { ...row, what, a: row.a && "{…}", b: row.b && "{…}" };
  });
}

/** A difference that every message repeats, such as a header, is shown where it first appears. */
function onceEach(rows: DiffRow[]): DiffRow[] {
  const seen = new Set<string>();
  return rows.filter(({ section, what, a, b }) => {
    const place = what.startsWith("header ") ? section.startsWith("answer to") : section;
    const key = JSON.stringify([place, what, a, b]);
    return !seen.has(key) && seen.add(key);
  });
}

function reportRows(a: Report, b: Report): DiffRow[] {
  const run = (report: Report): Facts => {
    const { score, verdicts } = report.summary;
    const facts = {
      server: peerName(report.server),
      client: peerName(report.client),
      revisions: (report.server ?? report.client)?.revisions.join(", "),
      score: `${score.passed} of ${score.of}`,
      failures: String(verdicts.fail),
      "at fault": report.settlement?.party,
      "no verdict": report.problem?.cause,
    };
    return new Map(
      Object.entries(facts).flatMap(([name, value]) => (value ? [[name, value]] : [])),
    );
  };
  const twice = new Set([a, b].flatMap(({ results }) => repeated(results.map(nameOf))));
  const verdicts = ({ results }: Report): Facts =>
    new Map(
      results.flatMap((result) => {
        const name = nameOf(result);
        const revisions = [result.revision, ...(result.alsoIn ?? [])];
        const keys = twice.has(name)
          ? revisions.map((revision) => `${name} (${revision})`)
          : [name];
        return keys.map((key) => [
          key,
          result.verdict + (result.accepted === undefined ? "" : ", accepted"),
        ]);
      }),
    );
  const checks = rowsOf("Checks", verdicts(a), verdicts(b)).filter(differs);
  const fails = (row: DiffRow) => Number(row.b === "fail") * 2 + Number(row.a === "fail");
  return [...rowsOf("Run", run(a), run(b)), ...checks.sort((x, y) => fails(y) - fails(x))];
}

const nameOf = ({ server, check }: Result) =>
  server === undefined ? check : `${server}: ${check}`;

function repeated(names: string[]): string[] {
  const seen = new Set<string>();
  return names.filter((name) => seen.has(name) || !seen.add(name));
}
