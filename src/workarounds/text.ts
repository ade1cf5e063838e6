/** The ledger and its audit, for a terminal. */
import { Page } from "../report/terminal/page.ts";
import type { LedgerAudit } from "./audit.ts";
import type { Ledger } from "./ledger.ts";

export const CAUTION =
  "MCP 2026-07-28 says that behaviour SHOULD NOT depend on clientInfo or serverInfo, which a peer can set to anything. A workaround departs from that on purpose: keep it short-lived, and never let it decide on access.";

const SIGN = {
  fail: "fail",
  needed: "pass",
  inconclusive: "inconclusive",
  declined: "skip",
} as const;

export function auditText({ ledger, entries, notes }: LedgerAudit, color: boolean): string {
  const page = new Page(color);
  for (const { id, line, status, problems, message } of entries) {
    page.signed(SIGN[status], id, `${status} · ${ledger}:${line}`);
    for (const problem of problems) page.text(problem.message, 2);
    if (message) page.text(message, 2, page.colors.dim);
    page.gap();
  }
  for (const note of notes) page.text(note);
  const counts = Object.keys(SIGN).flatMap((status) => {
    const { length } = entries.filter((entry) => entry.status === status);
    return length > 0 ? [`${length} ${status === "fail" ? "failed" : status}`] : [];
  });
  page.gap();
  page.text(counts.join(" · ") || `${ledger} has no entries.`, 0, page.colors.bold);
  if (entries.some(({ status }) => status !== "declined")) page.text(CAUTION, 0, page.colors.dim);
  return page.toString();
}

export function ledgerText({ path, entries }: Ledger, color: boolean): string {
  const page = new Page(color);
  for (const entry of entries) {
    const { name = "?", versions = "?" } = entry.client ?? entry.server ?? {};
    page.heading(entry.id);
    const fields = {
      [entry.server ? "Server" : "Client"]: `${name} ${versions}`,
      Fault: entry.fault,
      Check: entry.check,
      Clause: entry.clause,
      Ticket: entry.ticket,
      "Fixed in": entry.fixedIn,
      Owner: entry.owner ?? "nobody",
      Review: entry.reviewBy,
      Declined: entry.declined,
      Notes: entry.notes,
    };
    for (const [label, text] of Object.entries(fields)) {
      if (text) page.labelled(label, text, { width: 10 });
    }
  }
  if (entries.length === 0) page.text(`${path} has no entries.`);
  return page.toString();
}
