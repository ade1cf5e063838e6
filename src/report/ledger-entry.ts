/** An entry for the workaround ledger, ready to paste under its `workarounds:` key. */
import type { Result } from "../results/result.ts";
import { printable } from "../printable.ts";

export interface LedgerDraft {
  /** The side at fault. */
  side: "client" | "server";
  /** Its `clientInfo` or `serverInfo`, as far as the traffic shows it. */
  peer: { name?: string; version?: string } | undefined;
  /** The failure that the workaround would tolerate. */
  result: Pick<Result, "check" | "message" | "clause">;
  /** The review falls due 90 days after this. */
  today?: Date;
}

const REVIEW_AFTER_MS = 90 * 86_400_000;

/** Every JSON string is a YAML string too, so a peer's text cannot add a key. */
function quoted(text: string): string {
  const escape = (char: string) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return JSON.stringify(text).replace(/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, (char) =>
    char.length === 1 ? escape(char) : char,
  );
}

function slug(text: string): string {
  return text
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, "-")
    .slice(0, 40)
    .replace(/^-|-$/g, "");
}

/** What only a person knows is left empty, and `workarounds check` is red until the owner is set. */
export function ledgerEntry({ side, peer, result, today = new Date() }: LedgerDraft): string {
  const fault = result.check.split("/").at(-1) ?? "";
  const id = [slug(peer?.name ?? "") || side, slug(fault)].filter(Boolean).join("-");
  const review = new Date(today.getTime() + REVIEW_AFTER_MS).toISOString().slice(0, 10);
  return [
    `- id: ${quoted(id)}`,
    `  ${side}:`,
    `    name: ${quoted(peer?.name ?? "")}`,
    `    versions: ${quoted(peer?.version ?? "")}`,
    `  check: ${quoted(result.check)}`,
    `  clause: ${quoted(result.clause.url)}`,
    `  fault: ${quoted(printable(result.message))}`,
    `  ticket: ""`,
    `  fixedIn: ""`,
    `  owner: ""`,
    `  reviewBy: ${quoted(review)}`,
    "",
  ].join("\n");
}
