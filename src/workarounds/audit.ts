/** Whether each entry of a ledger is still owned, scoped, reviewed and needed. */
import { closeSync, openSync, readSync, statSync } from "node:fs";
import { EXIT, type ExitCode } from "../errors.ts";
import { decodeText } from "../files.ts";
import { RULES } from "../checks/index.ts";
import { readReport } from "../report/stored.ts";
import type { LedgerEntry } from "./format.ts";
import { readLedger } from "./ledger.ts";
import { inScope, isScoped } from "./scope.ts";
import { Sightings, type Sighting } from "./sightings.ts";

export interface EntryProblem {
  kind: "no-owner" | "no-scope" | "no-review-date" | "overdue" | "not-triggered" | "outside-range";
  message: string;
}

export interface EntryAudit {
  id: string;
  line: number;
  /** `fail` when there is a problem; otherwise what the traffic says of the need for it. */
  status: "fail" | "needed" | "inconclusive" | "declined";
  problems: EntryProblem[];
  /** What the traffic showed, unless that is among the problems. */
  message?: string;
}

export interface LedgerAudit {
  format: 1;
  command: "workarounds check";
  ledger: string;
  date: string;
  captures: string[];
  entries: EntryAudit[];
  notes: string[];
}

/** `captures` are captures or HAR files, or the JSON reports of `check` and `probe`. */
export async function checkWorkarounds(
  ledger: string,
  captures: readonly string[] = [],
  { today = new Date() }: { today?: Date } = {},
): Promise<LedgerAudit> {
  const { entries } = readLedger(ledger);
  const sightings = new Sightings(new Set(entries.flatMap(({ check }) => check ?? [])));
  const notes: string[] = [];
  for (const path of captures) {
    if (isReport(path)) sightings.addReport(await readReport(path));
    else notes.push(...(await sightings.addCapture(path)));
  }
  const date = today.toISOString().slice(0, 10);
  const audits = entries.map((entry): EntryAudit => {
    const { status, kind, message } = needOf(entry, captures.length > 0 ? sightings : undefined);
    const problems = [...paperwork(entry, date), ...(kind ? [{ kind, message }] : [])];
    const said = kind || message === "" ? undefined : message;
    const { id, line } = entry;
    return { id, line, status: problems.length > 0 ? "fail" : status, problems, message: said };
  });
  return {
    format: 1,
    command: "workarounds check",
    ledger,
    date,
    captures: [...captures],
    entries: audits,
    notes,
  };
}

/** One quiet client must not turn a job red, but traffic that decides nothing is no pass. */
export function exitCodeOfAudit({ entries, captures }: LedgerAudit): ExitCode {
  const has = (status: EntryAudit["status"]) => entries.some((entry) => entry.status === status);
  if (has("fail")) return EXIT.broken;
  return captures.length > 0 && has("inconclusive") && !has("needed") ? EXIT.noVerdict : EXIT.ok;
}

function isReport(path: string): boolean {
  // Reading from a pipe would use up its start.
  if (path === "-" || !statSync(path, { throwIfNoEntry: false })?.isFile()) return false;
  const head = Buffer.alloc(512);
  try {
    const file = openSync(path, "r");
    readSync(file, head);
    closeSync(file);
  } catch {
    return false;
  }
  return /^\s*\{\s*"format":\s*\d+,\s*"command"/.test(decodeText(head));
}

function paperwork(entry: LedgerEntry, date: string): EntryProblem[] {
  const { owner, reviewBy, declined } = entry;
  const problems: (EntryProblem | false)[] = [
    !owner && { kind: "no-owner", message: "It has no owner." },
    !isScoped(entry.client ?? entry.server) && {
      kind: "no-scope",
      message: "It has no scope: give the client's name and versions.",
    },
    !reviewBy && !declined && { kind: "no-review-date", message: "It has no review date." },
    reviewBy !== undefined &&
      reviewBy < date && { kind: "overdue", message: `Its review was due on ${reviewBy}.` },
  ];
  return problems.filter((problem) => problem !== false);
}

interface Need {
  status: EntryAudit["status"];
  kind?: EntryProblem["kind"];
  message: string;
}

function needOf(entry: LedgerEntry, sightings: Sightings | undefined): Need {
  const { check, declined } = entry;
  const scope = entry.client ?? entry.server;
  const unknown = (message: string): Need => ({ status: "inconclusive", message });
  if (declined) return { status: "declined", message: declined };
  if (!isScoped(scope)) return unknown("");
  if (!sightings) return unknown("No capture was given, so we cannot tell whether it is needed.");
  const seen = sightings.of(entry.client ? "client" : "server", scope.name);
  if (seen.length === 0) return unknown(`${scope.name} was not seen.`);
  if (!check) return unknown("It names no check, so we cannot tell whether the fault is there.");

  const tested = seen.filter(({ checks }) => checks.has(check));
  const faulty = tested.filter(({ checks }) => checks.get(check)?.failed);
  const covered = faulty.filter((peer) => inScope(scope, peer));
  const beyond = faulty.filter((peer) => !covered.includes(peer));
  const outside = `${tally(beyond, check)}, which is outside the range ${scope.versions}.`;
  if (covered.length > 0) {
    const message = `${tally(covered, check)}.${beyond.length > 0 ? ` ${outside}` : ""}`;
    return { status: "needed", message };
  }
  if (beyond.length > 0) {
    return { status: "fail", kind: "outside-range", message: `${outside} Correct the range.` };
  }
  // A version in range that was never put to the test may still need it.
  const untested = seen.filter((peer) => !tested.includes(peer));
  if (tested.length > 0 && !untested.some((peer) => inScope(scope, peer))) {
    const message = `It is no longer triggered: ${tally(tested, check)}. Remove the workaround.`;
    return { status: "fail", kind: "not-triggered", message };
  }
  return unknown(
    RULES.some(({ id }) => id === check)
      ? `${named(untested)} was seen, but nothing put ${check} to the test.`
      : `${named(untested)} was seen, but no rule ${check} reads captures. Check the id, or give a report of check or probe.`,
  );
}

function named(peers: Sighting[]): string {
  const versions = peers.map(({ version }) => version ?? "(no version)");
  const more = versions.length > 5 ? ` and ${versions.length - 5} more` : "";
  return `${peers[0]?.name} ${versions.slice(0, 5).join(", ")}${more}`;
}

function tally(peers: Sighting[], check: string): string {
  const sum = (key: "made" | "failed") =>
    peers.reduce((total, { checks }) => total + (checks.get(check)?.[key] ?? 0), 0);
  return `${named(peers)} committed the fault ${sum("failed")} of ${sum("made")} times`;
}
