/** A capture in the terminal: a line for each exchange, or one exchange in full. */
import { printable, printableLines } from "../printable.ts";
import { padded, Page, shortened } from "../report/terminal/page.ts";
import { durationText, plural, SIGNS } from "../report/words.ts";
import { commandsFor } from "./commands.ts";
import {
  hasFailed,
  nameOf,
  standingOfEntry,
  wireText,
  type TimelineEntry,
  type Overview,
} from "./model.ts";
import { STDERR } from "./trace.ts";

const NAME_COLUMNS = 34;
const INDENT = 8;

export function listText(
  entries: readonly TimelineEntry[],
  overview: Overview,
  color: boolean,
): string {
  const page = new Page(color);
  const { dim } = page.colors;
  const time = (ms: number | undefined) =>
    ms === undefined || overview.untimed ? "" : durationText(ms);
  const columns = (name: string, at: string, took: string, outcome: string) =>
    `${padded(shortened(printable(name), NAME_COLUMNS), NAME_COLUMNS)} ${at.padStart(8)} ${took.padStart(7)}  ${shortened(printable(outcome), 19)}`;
  page.raw(dim(`    #   ${columns("exchange", "at", "took", "outcome")}`));
  let session: number | undefined;
  for (const entry of entries) {
    if (entry.session !== session && overview.sessions.length > 1)
      page.raw(dim(`        session ${entry.session}`));
    session = entry.session;
    const standing = standingOfEntry(entry);
    const sign = standing === "pass" ? " " : page.paintOf(standing)(SIGNS[standing]);
    const rest = columns(nameOf(entry), time(entry.at), time(entry.ms), entry.outcome);
    page.raw(`${String(entry.number ?? "").padStart(5)} ${sign} ${rest}`);
    if (entry.error) page.text(`“${entry.error}”`, INDENT, page.paintOf("fail"));
    for (const { verdict, check } of entry.breaches ?? [])
      if (verdict === "fail") page.text(`breaks ${check}`, INDENT, page.paintOf(verdict));
  }
  page.gap();
  const failed = entries.filter(hasFailed).length;
  page.text(
    `${plural(entries.length, "exchange")}, ${failed} failed. --exchange N prints one, and --full all of these.`,
  );
  return page.toString();
}

export function exchangeText(entry: TimelineEntry, overview: Overview, color: boolean): string {
  const page = new Page(color);
  const block = (title: string, text: string) => {
    if (!text.trim()) return;
    page.heading(title);
    for (const line of printableLines(text.trimEnd().replaceAll("\r\n", "\n")).split("\n"))
      page.raw(`  ${line}`);
  };
  const took = entry.ms === undefined || overview.untimed ? "" : ` · ${durationText(entry.ms)}`;
  page.signed(
    standingOfEntry(entry),
    entry.number === undefined ? nameOf(entry) : `Exchange ${entry.number}: ${nameOf(entry)}`,
    "",
    `session ${entry.session} · ${entry.outcome}${took}`,
  );
  if (entry.error) page.labelled("Error", `“${entry.error}”`);
  for (const { verdict, check, message } of entry.breaches ?? [])
    page.labelled(SIGNS[verdict], `${check}: ${message}`, { width: 2 });
  block("Sent", wireText(entry.sent));
  block("Received", wireText(entry.received));
  const others = entry.lines.filter(
    ({ text }) => ![entry.sent, entry.received].some(({ body }) => body?.includes(text)),
  );
  for (const { label, text } of others)
    block(label === STDERR ? "Standard error" : `Elsewhere: ${printable(label)}`, text);
  for (const [label, command] of commandsFor(entry, overview)) block(label, command);
  return page.toString();
}
