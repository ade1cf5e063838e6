/** Whose fault is it? From a file, and a live server if there is one, to a report and a bundle. */
import { redactorFor } from "../capture/redact.ts";
import { isHttp } from "../client/target.ts";
import { WitnessError } from "../errors.ts";
import type { Report } from "../results/report.ts";
import { plural } from "../report/outline.ts";
import { withQuotes } from "../report/quotes.ts";
import { withRepros } from "../report/repro.ts";
import { breachesIn, type PlacedBreach } from "./read/breaches.ts";
import { writeBundle } from "./bundle/bundle.ts";
import { readSessionFile, type SessionFile } from "./read/session-file.ts";
import { LiveServer } from "./ruling/live-server.ts";
import { disputeIn, type Dispute } from "./outcome/dispute.ts";
import { excused, ignoredNotFound, onFile, summaryOf, withoutFailure } from "./ruling/on-file.ts";
import type { SettleOptions } from "./options.ts";
import { compareSides } from "./proxy/proxy-files.ts";
import { reportOf } from "./bundle/report.ts";
import type { Ruling } from "./ruling/ruling.ts";
import { scriptOf } from "./play/script.ts";

/** `file` is a capture, a HAR file or pasted HTTP. No URL in it is ever contacted. */
export async function settle(path: string, options: SettleOptions = {}): Promise<Report> {
  const startedAt = new Date();
  const { against, upstream, out } = options;
  if (typeof upstream === "object" && !(against && isHttp(against))) {
    throw new WitnessError(
      "An --upstream URL is compared with the proxy's, and there is none.",
      "Add --against with the URL of the proxy.",
    );
  }
  const redactor = redactorFor(against, typeof upstream === "object" ? upstream : undefined);
  const file = await readSessionFile(path, redactor);
  const behind =
    typeof upstream === "string" ? await readSessionFile(upstream, redactor) : undefined;
  const breaches = breachesIn(file.header, file.frames, file.turns, ["client", "server"]);
  const dispute = disputeIn(file.turns, file.failures, options.exchange);
  const server = dispute && against && new LiveServer(against, dispute, options);

  const ruling =
    file.turns.length === 0
      ? nothingToSettle(file)
      : dispute
        ? await decide({ file, behind, dispute, breaches, server }, options)
        : withoutFailure(file, breaches);
  const bare = reportOf({ file, dispute, ruling, breaches, server, startedAt, out });
  const report = withRepros(withQuotes(redactor.value(bare), options.specDir));
  if (out !== undefined)
    writeBundle(out, {
      report,
      file,
      dispute,
      cases: redactor.value(ruling.cases ?? []),
    });
  return report;
}

function nothingToSettle({ path, others }: SessionFile): Ruling {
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
  file: SessionFile;
  behind?: SessionFile;
  dispute: Dispute;
  breaches: PlacedBreach[];
  server?: LiveServer;
}

async function decide(
  { file, behind, dispute, breaches, server }: Case,
  options: SettleOptions,
): Promise<Ruling> {
  const script = scriptOf(dispute, file.header, server?.own ?? [], options.maxPauseMs);
  const filed = onFile(file, dispute, script, breaches);
  const proxy = behind && compareSides(file, dispute, behind, script.revision);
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
  if (!server && !proxy) return told(excused(filed, dispute, breaches));

  const heard = await server?.hear(file, script, breaches, filed);
  // What the proxy changed is no fault of its own where the client's request was wrong to begin with.
  if (proxy && !(heard?.party === "client" && heard.attempts)) {
    const cases = (proxy.cases ?? heard?.cases ?? filed.cases)?.map((repro) => ({
      ...repro,
      result: proxy.results?.[0],
    }));
    return told({ ...proxy, cases, attempts: heard?.attempts });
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
