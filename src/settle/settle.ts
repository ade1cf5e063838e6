/** Whose fault is it? From a file, and a live server if there is one, to a report and a bundle. */
import { redactorFor } from "../capture/redact.ts";
import { isHttp } from "../client/target.ts";
import { WitnessError } from "../errors.ts";
import type { Report } from "../results/report.ts";
import { withQuotes } from "../report/quotes.ts";
import { withRepros } from "../report/repro.ts";
import { writeBundle } from "./bundle/bundle.ts";
import { readSessionFile } from "./read/session-file.ts";
import type { SettleOptions, TrialFindings } from "./options.ts";
import { reportOf } from "./bundle/report.ts";
import { outcomeOf } from "./outcome/outcome.ts";
import { LiveServer } from "./play/live-server.ts";
import { decide } from "./ruling/decide.ts";
import { onFinishedJob, withoutTraffic } from "./ruling/unexplained.ts";

export function assertUpstreamFits({ against, upstream }: SettleOptions): void {
  if (typeof upstream === "object" && !(against && isHttp(against))) {
    throw new WitnessError(
      "An --upstream URL is compared with the proxy's, and there is none.",
      "Add --against with the URL of the proxy.",
    );
  }
}

/** `path` names a capture, a HAR file or pasted HTTP. No URL in it is ever contacted. */
export async function settle(
  path: string,
  options: SettleOptions = {},
  { clientFailed, callsMade }: TrialFindings = {},
): Promise<Report> {
  const startedAt = new Date();
  const { against, upstream, out } = options;
  assertUpstreamFits(options);
  const redactor = redactorFor(against, typeof upstream === "object" ? upstream : undefined);
  const file = await readSessionFile(path, redactor);
  const behind =
    typeof upstream === "string" ? await readSessionFile(upstream, redactor) : undefined;
  const outcome = outcomeOf(file, options.exchange);
  const dispute = outcome?.dispute;
  const live = dispute && against && new LiveServer(against, file, dispute, options, callsMade);

  const ruling = !outcome
    ? withoutTraffic(file)
    : dispute
      ? await decide({ file, outcome, dispute, behind, live, clientFailed }).finally(() =>
          live?.close(),
        )
      : onFinishedJob(file, outcome);
  const bare = reportOf({ file, outcome, ruling, live, startedAt, out });
  const report = withRepros(withQuotes(redactor.value(bare), options.specDir));
  if (out !== undefined) {
    writeBundle(out, { report, file, dispute, cases: redactor.value(ruling.cases ?? []) });
  }
  return report;
}
