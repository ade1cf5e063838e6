/** Holds the reduction where the failing request can be sent again, and says why not otherwise. */
import { plural } from "../../report/outline.ts";
import type { Problem } from "../../results/run.ts";
import { header } from "../../wire/headers.ts";
import type { Dispute } from "../outcome/dispute.ts";
import type { LiveServer } from "../play/live-server.ts";
import { safetyNotes, whyBarred } from "../play/safety.ts";
import type { SessionFile } from "../read/session-file.ts";
import { capabilitiesIn, pathOf } from "../read/turns.ts";
import { ruleByReduction } from "./by-reduction.ts";
import type { Ruling } from "./ruling.ts";

/** The ruling on the file, with the reason why no replay adds to it. */
export function withoutReplay(onFile: Ruling, problem: Problem): Ruling {
  const sentences = ["No replay shows the failure, so this is a ruling on the file alone."];
  return {
    ...onFile,
    problem,
    liveRunWouldAdd: undefined,
    sentences: [...sentences, ...onFile.sentences],
  };
}

export async function ruleByReplay(
  live: LiveServer,
  file: SessionFile,
  dispute: Dispute,
  onFile: Ruling,
): Promise<Ruling> {
  if (dispute.turn.step.bodyUnknown) {
    return withoutReplay(onFile, {
      cause: "The file lacks the body of the failing request.",
      next: "Export it again with content, or use `mcp-witness record`.",
    });
  }
  const safe = await live.safe();
  const flags = safe.barred.map((name) => `--allow-tool ${name}`).join(" ");
  const barred = {
    cause: `The failing request ${whyBarred(live.callsMade)}, so it was not replayed.`,
    next: `If it is safe to send it many times, add ${flags}.`,
  };
  if (!safe.script) return withoutReplay(onFile, (await live.whyDown()) ?? barred);
  const reduced = await ruleByReduction({
    replays: live.front,
    behind: live.direct,
    script: safe.script,
    style: await live.style(),
    recorded: dispute.symptom,
    capabilities: capabilitiesIn(dispute.session),
    broken: file.breaches
      .filter(({ result }) => result.party === "client")
      .map(({ result }) => result.check),
    caseUnknown: file.header.blind.includes("header-case"),
    repeat: live.options.repeat,
  });
  const down = reduced ? undefined : await live.whyDown();
  if (!reduced && safe.barred.length > 0) return withoutReplay(onFile, down ?? barred);
  const ruling = reduced ?? {
    ...unreproduced(live, dispute, onFile),
    ...(down && { problem: down }),
  };
  return { ...ruling, notes: [...safetyNotes(safe, live.callsMade), ...(ruling.notes ?? [])] };
}

function unreproduced(live: LiveServer, dispute: Dispute, onFile: Ruling): Ruling {
  const { latest } = live.front;
  const runs = latest ? live.front.runsOf(latest.steps) : [];
  const other = runs.find(({ symptom }) => symptom)?.symptom;
  const inFile = onFile.results?.length ? ["As for the file alone:", ...onFile.sentences] : [];
  return {
    party: "undetermined",
    sentences: [
      other
        ? `The failure does not reproduce: a replay gets ${other.text}, which is another failure and proves nothing about this one.`
        : `The failure does not reproduce: the client's session worked in ${plural(runs.length, "replay")} of ${runs.length}.`,
      ...inFile,
    ],
    attempts: { made: runs.length, failed: 0 },
    cases: onFile.cases?.map((repro) => ({ ...repro, result: undefined })),
    problem: {
      cause: "The failure does not reproduce against this server.",
      next: hintFor(live, dispute),
    },
  };
}

function hintFor(live: LiveServer, { turn, symptom: { status = 0 } }: Dispute): string {
  if ([401, 403].includes(status) && header(turn.step.headers, "authorization") !== undefined)
    return "The replays use your credentials, so look at the client's.";
  const path = pathOf(turn.url);
  return !turn.stream && live.path !== undefined && path !== live.path && status > 0 && status < 500
    ? `The client used the path ${path}, and the replays used yours. Give --against the client's.`
    : "The server may have been mended, the client may have gone through a proxy, or the failure is rare: try a higher --repeat.";
}
