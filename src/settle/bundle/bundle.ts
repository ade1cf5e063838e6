/** The evidence bundle: all that the other side needs to check the ruling without us. */
import { existsSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { writeAtomically } from "../../files.ts";
import type { Report } from "../../results/report.ts";
import { fixtureOf } from "../../report/fixture.ts";
import type { CaseFile } from "../read/case-file.ts";
import type { Dispute } from "../outcome/dispute.ts";
import { exchangesOf } from "../ruling/evidence.ts";
import { reproScript } from "./repro-script.ts";
import type { Exhibit } from "../ruling/ruling.ts";
import { clauseText, exchangesText, ticketText } from "./ticket.ts";

interface Contents {
  report: Report;
  caseFile: CaseFile;
  dispute?: Dispute;
  exhibits: Exhibit[];
}

const OURS =
  /^(repro\.sh|case-\d+\.(http|jq)|clause\.txt|ledger\.yaml|frames\.jsonl|exchanges\.txt|ticket\.txt)$/;
const EXECUTABLE = 0o755;

function filesOf({ report, caseFile, dispute, exhibits }: Contents): Map<string, string> {
  const files = new Map<string, string>();
  if (exhibits.length > 0) files.set("repro.sh", reproScript(exhibits, report));
  exhibits.forEach(({ trial, assertion, result }, at) => {
    const { http, jq } = fixtureOf(trial, assertion, result);
    files.set(`case-${at + 1}.http`, http).set(`case-${at + 1}.jq`, jq);
  });

  const control = exhibits.find((exhibit) => exhibit.control)?.control;
  const exchanges = [
    ...(control ? [exchangesText("The control, which works", control)] : []),
    ...exhibits.map(({ trial }, at) => exchangesText(`Case ${at + 1}, which fails`, trial)),
    ...(dispute
      ? [exchangesText("The client's session, as recorded", exchangesOf(dispute.session))]
      : []),
  ];
  files.set("exchanges.txt", `${exchanges.join("\n\n")}\n`);
  const channels = new Set((dispute?.session ?? caseFile.turns).map(({ channel }) => channel));
  const frames = [
    { ...caseFile.header, redacted: true },
    ...caseFile.frames.filter(({ channel }) => channels.has(channel)),
  ];
  files.set("frames.jsonl", frames.map((frame) => `${JSON.stringify(frame)}\n`).join(""));

  const cited = [...report.results, ...(report.settlement?.differences ?? [])].flatMap(
    ({ clause }) => (clause ? clauseText(clause) : []),
  );
  if (cited.length > 0) files.set("clause.txt", `${[...new Set(cited)].join("\n\n")}\n`);
  if (report.settlement?.ledgerEntry) files.set("ledger.yaml", report.settlement.ledgerEntry);
  files.set("ticket.txt", ticketText(report, [...files.keys()]));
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
