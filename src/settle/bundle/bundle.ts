/** The evidence bundle: all that the other side needs to check the ruling without us. */
import { existsSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { writeAtomically } from "../../files.ts";
import type { Report } from "../../results/report.ts";
import { fixtureOf } from "../../script/http-file/fixture.ts";
import type { SessionFile } from "../read/session-file.ts";
import type { Dispute } from "../outcome/dispute.ts";
import { exchangesOf } from "../ruling/evidence.ts";
import { reproScript } from "./repro-script.ts";
import type { ReproCase } from "../ruling/ruling.ts";
import { clauseText, exchangesText, vendorMessage } from "./texts.ts";

interface Contents {
  report: Report;
  file: SessionFile;
  dispute?: Dispute;
  cases: ReproCase[];
  /** Further files by name, which take the place of the usual ones. */
  files?: Map<string, string>;
}

const OURS =
  /^(repro\.sh|case-\d+\.(http|jq)|clause\.txt|ledger\.yaml|frames\.jsonl|exchanges\.txt|ticket\.txt|server\.mjs|try-client\.mjs|client-output\.txt)$/;
const EXECUTABLE = 0o755;

function filesOf({ report, file, dispute, cases, files: given }: Contents): Map<string, string> {
  const files = new Map<string, string>();
  if (cases.length > 0) files.set("repro.sh", reproScript(cases, report));
  cases.forEach(({ trial, assertion, result }, at) => {
    // Without its verdict, the fixture fails while the failure is there, whatever the clause's level.
    const { http, jq } = fixtureOf(trial, assertion, result && { ...result, verdict: undefined });
    files.set(`case-${at + 1}.http`, http).set(`case-${at + 1}.jq`, jq);
  });

  const session = dispute?.session ?? file.turns;
  const control = cases.find((repro) => repro.control)?.control;
  const login = file.logins.flatMap(({ open }) => open.map(({ exchange }) => exchange));
  const exchanges = [
    ...(control ? [exchangesText("The control, which works", control)] : []),
    ...cases.map(({ trial }, at) => exchangesText(`Case ${at + 1}, which fails`, trial)),
    ...(session.length > 0
      ? [exchangesText("The client's session, as recorded", exchangesOf(session))]
      : []),
    ...(login.length > 0 ? [exchangesText("The login, as recorded", login)] : []),
  ];
  if (exchanges.length > 0) files.set("exchanges.txt", `${exchanges.join("\n\n")}\n`);
  // What the client did afterwards is the evidence for anything but a plain error.
  const shownWhole = dispute?.kind !== "error";
  const channels = new Set((shownWhole ? file.frames : session).map(({ channel }) => channel));
  const frames = [
    { ...file.header, redacted: true },
    ...file.frames.filter(({ channel }) => channels.has(channel)),
  ];
  files.set("frames.jsonl", frames.map((frame) => `${JSON.stringify(frame)}\n`).join(""));

  const cited = [...report.results, ...(report.settlement?.differences ?? [])].flatMap(
    ({ clause }) => (clause ? clauseText(clause) : []),
  );
  if (cited.length > 0) files.set("clause.txt", `${[...new Set(cited)].join("\n\n")}\n`);
  if (report.settlement?.ledgerEntry) files.set("ledger.yaml", report.settlement.ledgerEntry);
  for (const [name, text] of given ?? []) files.set(name, text);
  files.set("ticket.txt", vendorMessage(report, [...files.keys()]));
  return files.set("report.json", `${JSON.stringify(report, null, 2)}\n`);
}

export function writeBundle(folder: string, contents: Contents): void {
  const files = filesOf(contents);
  // What an earlier bundle left here would be taken for evidence of this one.
  const earlier = existsSync(join(folder, "frames.jsonl")) ? readdirSync(folder) : [];
  for (const [name, text] of files)
    writeAtomically(join(folder, name), text, name.endsWith(".sh") ? EXECUTABLE : undefined);
  for (const name of earlier) if (OURS.test(name) && !files.has(name)) rmSync(join(folder, name));
}
