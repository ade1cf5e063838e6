/** A ruling in the one JSON shape of all our reports. */
import { conductChecks } from "../../checks/settle/conduct.ts";
import { deploymentChecks } from "../../checks/settle/deployment.ts";
import { reportTargetOf } from "../../engine/runner/server-summary.ts";
import type { Report } from "../../results/report.ts";
import type { Result } from "../../results/result.ts";
import type { Peer } from "../../results/run.ts";
import { makeReport } from "../../results/summary.ts";
import { ledgerEntry } from "../../report/ledger-entry.ts";
import { META } from "../../spec/names.ts";
import { objectAt, stringAt, type JsonObject } from "../../wire/json.ts";
import { distinct, type PlacedBreach } from "../read/breaches.ts";
import type { SessionFile } from "../read/session-file.ts";
import type { LiveServer } from "../play/live-server.ts";
import type { SessionOutcome } from "../outcome/outcome.ts";
import type { Ruling } from "../ruling/ruling.ts";
import { nameOf } from "../../script/step.ts";
import type { Turn } from "../read/turns.ts";

interface Parts {
  file: SessionFile;
  outcome?: SessionOutcome;
  ruling: Ruling;
  live?: LiveServer;
  startedAt: Date;
  out?: string;
}

const OTHERS_NAMED = 5;
const SETTINGS = [
  ...Object.values(deploymentChecks),
  conductChecks.address,
  conductChecks.patience,
].map(({ id }) => id);

export function reportOf({ file, outcome, ruling, live: server, startedAt, out }: Parts): Report {
  const dispute = outcome?.dispute;
  const { party, also = [], differences = [], attempts, problem, liveRunWouldAdd } = ruling;
  const results = [
    ...new Map(
      (ruling.results ?? []).toReversed().map((result) => [result.check, result]),
    ).values(),
  ].reverse();
  const lead = results.find((result) => result.party === party);
  const peers = peersIn(dispute?.session ?? file.turns, lead?.revision);
  const side = party === "client" || party === "server" ? party : undefined;
  const live = server && server.replays > 0 ? server : undefined;
  return makeReport({
    command: "settle",
    startedAt: startedAt.toISOString(),
    durationMs: Date.now() - startedAt.getTime(),
    method: live ? "the recorded session, replayed and reduced" : "the file alone",
    target: server ? reportTargetOf(server.target) : { kind: "file", path: file.path },
    ...peers,
    problem,
    notes: [
      ...file.warnings,
      ...(ruling.notes ?? []),
      ...otherFailures(outcome?.others ?? []),
      ...asides(file.breaches, results),
    ],
    calls: live?.calls,
    results,
    settlement: {
      party,
      component: ruling.component,
      alsoAtFault: also.length > 0 ? also : undefined,
      ruling: ruling.sentences.join(" "),
      failure: dispute && { kind: dispute.kind, goal: outcome.goal, exchange: dispute.turn.number },
      differences,
      attempts,
      replays: live?.replays ?? 0,
      firstFix: lead && firstFix(lead, differences.length > 0),
      liveRunWouldAdd,
      ledgerEntry: side && lead && ledgerEntry({ side, peer: peers[side], result: lead }),
      bundle: out,
    },
  });
}

function peersIn(turns: Turn[], revision: string | undefined): { client?: Peer; server?: Peer } {
  const peer = (
    messages: JsonObject[],
    part: string,
    legacy: string,
    modern: string,
  ): Peer | undefined => {
    const info = messages
      .map((value) => objectAt(value, part, legacy) ?? objectAt(value, part, "_meta", modern))
      .find(Boolean);
    return (
      info && {
        name: stringAt(info, "name"),
        version: stringAt(info, "version"),
        revisions: revision ? [revision] : [],
      }
    );
  };
  const sent = turns.flatMap((turn) => turn.sent.map(({ value }) => value));
  const received = turns.flatMap((turn) => turn.responses.map(({ message }) => message.value));
  return {
    client: peer(sent, "params", "clientInfo", META.clientInfo),
    server: peer(received, "result", "serverInfo", META.serverInfo),
  };
}

/** Who owes the fix and who can ship one first are often not the same. */
function firstFix({ party, fix = "", evidence, check }: Result, differs: boolean): string {
  if (party !== "intermediary" && SETTINGS.includes(check))
    return `Whoever runs the ${party} can mend this first, since it is a setting. ${fix}`;
  if (party === "intermediary")
    return `Whoever runs the proxy owes the fix, and can ship it first, since it is configuration. ${fix}`;
  if (party === "client")
    return `The client owes the fix, and can ship it first. ${fix} A server that tolerates this meanwhile should enter that in its ledger.`;
  const avoidable = differs && evidence.control !== undefined;
  const meanwhile = avoidable
    ? "The client can ship a workaround first, by sending this as the by-hand exchange does, and should enter that in its ledger."
    : "No change in the client was seen to avoid it.";
  return `The server owes the fix. ${fix} ${meanwhile}`;
}

function otherFailures(others: Turn[]): string[] {
  if (others.length === 0) return [];
  const named = others
    .slice(0, OTHERS_NAMED)
    .map(({ number, step }) => `${number} (${nameOf(step)})`);
  const more = others.length > named.length ? ` and ${others.length - named.length} more` : "";
  return [
    `Other exchanges fail too: ${named.join(", ")}${more}. --exchange N settles one of them.`,
  ];
}

/** A broken MUST that is not the cause must not look like one, so it is a note and no result. */
function asides(breaches: PlacedBreach[], results: Result[]): string[] {
  const others = distinct(breaches).filter(
    ({ verdict, check }) => verdict === "fail" && results.every((result) => result.check !== check),
  );
  if (others.length === 0) return [];
  const named = others.map(({ check, party }) => `${check} (${party})`).join(", ");
  return [
    `The file shows broken MUSTs that this ruling does not rest on: ${named}. \`mcp-witness judge\` has the details.`,
  ];
}
