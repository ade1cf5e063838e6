/** Whose fault is it? From a file, and a live server if there is one, to a report and a bundle. */
import { redactorFor } from "../capture/redact.ts";
import { isHttp } from "../client/target.ts";
import { WitnessError } from "../errors.ts";
import type { Report } from "../results/report.ts";
import { plural } from "../report/outline.ts";
import { withQuotes } from "../report/quotes.ts";
import { withRepros } from "../report/repro.ts";
import { breachesIn, type Breach } from "./read/breaches.ts";
import { writeBundle } from "./bundle/bundle.ts";
import { readCaseFile, type CaseFile } from "./read/case-file.ts";
import { Court } from "./ruling/court.ts";
import { disputeIn, type Dispute } from "./outcome/dispute.ts";
import { excused, ignoredNotFound, onFile, summaryOf, withoutFailure } from "./ruling/on-file.ts";
import type { SettleOptions } from "./options.ts";
import { compareSides } from "./proxy/proxy-files.ts";
import { reportOf } from "./bundle/report.ts";
import type { Ruling } from "./ruling/ruling.ts";
import { scriptOf } from "./play/script.ts";

/** `file` is a capture, a HAR file or pasted HTTP. No URL in it is ever contacted. */
export async function settle(file: string, options: SettleOptions = {}): Promise<Report> {
  const startedAt = new Date();
  const { against, upstream, out } = options;
  if (typeof upstream === "object" && !(against && isHttp(against))) {
    throw new WitnessError(
      "An --upstream URL is compared with the proxy's, and there is none.",
      "Add --against with the URL of the proxy.",
    );
  }
  const redactor = redactorFor(against, typeof upstream === "object" ? upstream : undefined);
  const caseFile = await readCaseFile(file, redactor);
  const behind = typeof upstream === "string" ? await readCaseFile(upstream, redactor) : undefined;
  const breaches = breachesIn(caseFile.header, caseFile.frames, caseFile.turns, [
    "client",
    "server",
  ]);
  const dispute = disputeIn(caseFile.turns, caseFile.failures, options.exchange);
  const court = dispute && against && new Court(against, dispute, options);

  const ruling =
    caseFile.turns.length === 0
      ? nothingToSettle(caseFile)
      : dispute
        ? await decide({ caseFile, behind, dispute, breaches, court }, options)
        : withoutFailure(caseFile, breaches);
  const bare = reportOf({ caseFile, dispute, ruling, breaches, court, startedAt, out });
  const report = withRepros(withQuotes(redactor.value(bare), options.specDir));
  if (out !== undefined)
    writeBundle(out, {
      report,
      caseFile,
      dispute,
      exhibits: redactor.value(ruling.exhibits ?? []),
    });
  return report;
}

function nothingToSettle({ path, others }: CaseFile): Ruling {
  const cause = `There is no MCP traffic here: ${path} holds ${plural(others, "other HTTP exchange")}.`;
  const next =
    "Capture the failing session with `mcp-witness record`, or export the HAR again once it has failed.";
  return {
    party: "undetermined",
    sentences: ["There is nothing to rule on."],
    problem: { cause, next },
  };
}

interface Case {
  caseFile: CaseFile;
  behind?: CaseFile;
  dispute: Dispute;
  breaches: Breach[];
  court?: Court;
}

async function decide(
  { caseFile, behind, dispute, breaches, court }: Case,
  options: SettleOptions,
): Promise<Ruling> {
  const script = scriptOf(dispute, caseFile.header, court?.own ?? [], options.maxPauseMs);
  const filed = onFile(caseFile, dispute, script, breaches);
  const proxy = behind && compareSides(caseFile, dispute, behind, script.revision);
  const opening = [
    summaryOf(dispute),
    ...(behind && !proxy
      ? ["The capture from behind the proxy shows that it changed nothing that matters."]
      : []),
  ];
  const told = (ruling: Ruling): Ruling => ({
    ...ruling,
    sentences: [...opening, ...ruling.sentences],
  });
  if (!court && !proxy) return told(excused(filed, dispute, breaches));

  const heard = await court?.hear(caseFile, script, breaches, filed);
  // What the proxy changed is no fault of its own where the client's request was wrong to begin with.
  if (proxy && !(heard?.party === "client" && heard.attempts)) {
    const exhibits = (proxy.exhibits ?? heard?.exhibits ?? filed.exhibits)?.map((exhibit) => ({
      ...exhibit,
      result: proxy.results?.[0],
    }));
    return told({ ...proxy, exhibits, attempts: heard?.attempts });
  }
  const ruling = excused(heard ?? filed, dispute, breaches);
  const ignored = ruling.party === "server" ? undefined : ignoredNotFound(dispute, breaches);
  return told(
    ignored && ruling.party !== "client"
      ? {
          ...ruling,
          ...ignored,
          problem: undefined,
          sentences: [...ruling.sentences.slice(0, 1), ...ignored.sentences],
        }
      : ruling,
  );
}
