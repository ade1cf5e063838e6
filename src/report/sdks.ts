/** Marks the faults that a bare server on the same SDK has too. */
import type { Report } from "../results/report.ts";
import type { Result } from "../results/result.ts";
import type { Peer } from "../results/run.ts";
import { captionsOf } from "./excerpt.ts";
import { isFault } from "./outline.ts";
import measurements from "./sdk-faults.json" with { type: "json" };

/** One bare server on one transport, as `scripts/measure-sdks.js` found it. */
interface Measurement {
  /** As `Peer.sdk` names it. */
  sdk: string;
  package: string;
  version: string;
  measured: string;
  transport: string;
  revisions: string[];
  faults: { check: string; answer: string; setting?: string }[];
}

/** The deciding answer in a few words. The same check with another answer is another fault. */
export function answerOf({ evidence }: Result): string {
  const last = evidence.trial?.at(-1);
  return last ? captionsOf(last).received : "";
}

/** The wire shows no version, but the revisions tell one major version from another. */
function measurementFor({ sdk, transport, revisions }: Peer): Measurement | undefined {
  const newest = (some: string[]) => some.toSorted().at(-1) ?? "";
  return (measurements as Measurement[])
    .filter((one) => one.sdk === sdk && one.transport === transport)
    .filter((one) => newest(one.revisions) >= newest(revisions))
    .sort((a, b) => newest(a.revisions).localeCompare(newest(b.revisions)))[0];
}

/** Adds `sdk` to those results. Their verdicts stay as they are. */
export function withSdkFaults(report: Report): Report {
  const peers = new Map(report.fleet?.servers.map(({ name, server }) => [name, server]));
  const results = report.results.map((result) => {
    if (!isFault(result) || result.party !== "server" || result.component) return result;
    const peer = result.server === undefined ? report.server : peers.get(result.server);
    const bare = peer && measurementFor(peer);
    const same = bare?.faults.find(
      ({ check, answer }) => check === result.check && answer === answerOf(result),
    );
    if (!bare || !same) return result;
    const { version, measured } = bare;
    return { ...result, sdk: { package: bare.package, version, measured, setting: same.setting } };
  });
  return { ...report, results };
}
