/**
 * `mcp-witness/workarounds`: what a running server needs of the ledger, built as one small file.
 *
 * Revision 2026-07-28 says that behaviour SHOULD NOT depend on `clientInfo`. A workaround does
 * that knowingly, and a client can claim any name, so never let one decide on access.
 */
import { fileURLToPath } from "node:url";
import { WitnessError } from "../errors.ts";
import { readText } from "../files.ts";
import { LEDGER_FORMAT, parseLedgerText } from "./document.ts";
import { inScope, type PeerInfo, type Scope } from "./scope.ts";

export type { PeerInfo, Scope };

export interface Firing {
  id: string;
  /** The peer's name and version. */
  name: string;
  version: string | undefined;
  /** How often this workaround has fired, this time included. */
  count: number;
}

export interface WorkaroundOptions {
  /** Called for each firing. */
  onFire?: (firing: Firing) => void;
}

export interface Workarounds {
  /** Whether the workaround is meant for this peer. It counts nothing. */
  applies(id: string, peer: PeerInfo): boolean;
  /** The same, and counts a firing if so. Call it where the concession is really made. */
  fire(id: string, peer: PeerInfo): boolean;
  /** Firings by id. */
  counts(): Record<string, number>;
  /** The counts in Prometheus's text format. */
  prometheus(): string;
}

/** The fields that matter at run time. */
export interface LedgerData {
  format: number | string;
  workarounds?: readonly { id: string; client?: Scope; server?: Scope; declined?: string }[];
}

const METRIC = "mcp_workaround_fired_total";

/** Reads the ledger once. */
export function loadWorkarounds(path: string | URL, options?: WorkaroundOptions): Workarounds {
  const file = typeof path === "string" ? path : fileURLToPath(path);
  return createWorkarounds(parseLedgerText(readText(file), file).value as LedgerData, options);
}

/** For a ledger that a bundler has already parsed. */
export function createWorkarounds(
  ledger: LedgerData,
  { onFire }: WorkaroundOptions = {},
): Workarounds {
  const entries = entriesOf(ledger);
  const known = new Set(entries.map(({ id }) => id));
  const active = new Map(
    entries
      .filter(({ declined }) => !declined)
      .map(({ id, client, server }) => [id, { scope: client ?? server, count: 0 }]),
  );

  const applies = (id: string, peer: PeerInfo): boolean => {
    // Taking an entry out withdraws the concession. That must not take the server down with it.
    if (!known.has(id)) process.emitWarning(`The workaround ledger has no entry "${id}".`);
    known.add(id);
    return inScope(active.get(id)?.scope, peer);
  };

  return {
    applies,
    fire(id, peer) {
      const entry = active.get(id);
      if (!applies(id, peer) || !entry) return false;
      const version = typeof peer?.version === "string" ? peer.version : undefined;
      entry.count++;
      onFire?.({ id, name: String(peer?.name), version, count: entry.count });
      return true;
    },
    counts: () => Object.fromEntries([...active].map(([id, { count }]) => [id, count])),
    // Labels come from the ledger alone, so no peer can add a time series.
    prometheus: () =>
      [
        `# HELP ${METRIC} How often a workaround for a faulty peer was applied.`,
        `# TYPE ${METRIC} counter`,
        ...[...active].map(
          ([id, { scope, count }]) =>
            `${METRIC}{workaround="${label(id)}",peer="${label(scope?.name ?? "")}"} ${count}`,
        ),
        "",
      ].join("\n"),
  };
}

function entriesOf(ledger: LedgerData | undefined): NonNullable<LedgerData["workarounds"]> {
  const entries = ledger?.workarounds ?? [];
  const listed = (list: unknown) =>
    Array.isArray(list) && entries.every((entry) => typeof entry?.id === "string");
  if (String(ledger?.format) === String(LEDGER_FORMAT) && listed(entries)) return entries;
  throw new WitnessError(
    `This is not a workaround ledger in format ${LEDGER_FORMAT}. "mcp-witness workarounds check" says where it differs.`,
    "Mend the ledger, or upgrade mcp-witness.",
  );
}

function label(text: string): string {
  return String(text).replace(/[\\"]/g, "\\$&").replaceAll("\n", "\\n");
}
