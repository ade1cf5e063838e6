/** What the viewer says about a capture as a whole. */
import type { Declared } from "../capture/events.ts";
import type { CaptureHeader } from "../capture/frames.ts";
import { sdkText } from "../report/details.ts";
import { headlineOf, isFault, linkOf, partyText, titleOf, worstFirst } from "../report/outline.ts";
import { withSdkFaults } from "../report/sdks.ts";
import type { Report } from "../results/report.ts";
import { word } from "../script/shell/words.ts";
import { stringAt } from "../wire/json.ts";
import type { Collector } from "./collector.ts";
import type { Overview, SessionSummary } from "./model.ts";

const nameOf = ({ info }: Declared) =>
  [stringAt(info, "name"), stringAt(info, "version")].join(" ").trim() || undefined;

function sessionsOf({ sessions }: Collector): SessionSummary[] {
  return [...sessions].map(([{ id, client, server, revision, transport }, start]) => ({
    ...{ id, client: nameOf(client), server: nameOf(server), transport },
    revision: revision ?? start.revision,
    against:
      start.first.transport === "http"
        ? `--against ${word(start.first.request.url)}`
        : `-- ${start.command?.map((text) => word(text)).join(" ") ?? "COMMAND"}`,
  }));
}

export function overviewOf(
  file: string,
  header: CaptureHeader,
  collector: Collector,
  report: Report,
): Overview {
  const { problem, notes, findings = [], results } = withSdkFaults(report);
  return {
    file,
    fileWord: word(file.startsWith("-") && file !== "-" ? `./${file}` : file),
    startedAt: header.startedAt,
    untimed: header.blind.includes("timing"),
    messages: collector.messages,
    verdict: headlineOf(report),
    notes: [...(problem ? [`${problem.cause} ${problem.next}`] : []), ...notes],
    sessions: sessionsOf(collector),
    rules: worstFirst(results.filter(isFault)).map((result) => {
      const { check, verdict, message, fix, clause, sdk } = result;
      const words = { headline: titleOf(result), party: partyText(result), link: linkOf(clause) };
      return { check, verdict, message, fix, clause, sdk: sdk && sdkText(sdk), ...words };
    }),
    findings,
  };
}
