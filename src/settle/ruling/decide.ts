/** From a dispute to its ruling: a known cause if one is proven, and otherwise a reduction. */
import type { DisputeContext } from "../causes/cause.ts";
import { CAUSES } from "../causes/index.ts";
import type { Dispute } from "../outcome/dispute.ts";
import type { SessionOutcome } from "../outcome/outcome.ts";
import type { LiveServer } from "../play/live-server.ts";
import { ReplaysStopped } from "../play/replays.ts";
import { scriptOf } from "../play/script.ts";
import { compareSides } from "../proxy/proxy-files.ts";
import { allowingForProxy } from "../proxy/unseen-proxy.ts";
import type { SessionFile } from "../read/session-file.ts";
import { ruleByReplay, withoutReplay } from "./by-replay.ts";
import { excused, ignoredNotFound, onFile } from "./on-file.ts";
import type { Ruling } from "./ruling.ts";
import { onPlainAnswer, onToolErrors } from "./unexplained.ts";

interface Evidence {
  file: SessionFile;
  outcome: SessionOutcome;
  dispute: Dispute;
  /** A capture of the same session from behind the proxy. */
  behind?: SessionFile;
  live?: LiveServer;
  clientFailed?: boolean;
}

export async function decide(evidence: Evidence): Promise<Ruling> {
  let ruling: Ruling;
  try {
    ruling = await ruleOn(evidence);
  } catch (error) {
    if (!(error instanceof ReplaysStopped)) throw error;
    ruling = withoutReplay(await ruleOn({ ...evidence, live: undefined }), error.problem);
  }
  return { ...ruling, sentences: [evidence.dispute.summary, ...ruling.sentences] };
}

async function ruleOn({
  file,
  outcome,
  dispute,
  behind,
  live,
  clientFailed,
}: Evidence): Promise<Ruling> {
  const script = live?.script ?? scriptOf(dispute, file.header, []);
  const context: DisputeContext = { file, dispute, revision: script.revision, live, clientFailed };
  const changed = behind && compareSides(file, dispute, behind, script.revision);
  // A capture from behind the proxy shows more than a cause can infer.
  for (const cause of changed && !live ? [] : CAUSES) {
    const ruling = await cause(context);
    if (ruling && !(changed && ruling.party !== "intermediary")) return ruling;
  }
  if (dispute.symptom.kind === "answer") return changed ?? onPlainAnswer(dispute, outcome);
  if (dispute.symptom.kind === "tool-error") return changed ?? onToolErrors(file, dispute);

  const filed = onFile(file, dispute, script);
  const replayed = live && (await ruleByReplay(live, file, dispute, filed));
  // What the proxy changed is no fault of its own where the client's request was wrong to begin with.
  if (changed && !(replayed?.party === "client" && replayed.attempts)) {
    const cases = changed.cases ?? replayed?.cases ?? filed.cases;
    const result = changed.results?.[0];
    return {
      ...changed,
      cases: cases?.map((repro) => ({ ...repro, result })),
      attempts: replayed?.attempts,
    };
  }
  const ruling = withEndedSession(excused(replayed ?? filed, dispute, file), dispute, file);
  if (!behind) return live?.direct ? ruling : allowingForProxy(ruling, context);
  const cleared = "The capture from behind the proxy shows that it changed nothing that matters.";
  return { ...ruling, sentences: [cleared, ...ruling.sentences] };
}

/** A server may end a session, and no replay can show that the client then had to start another. */
function withEndedSession(ruling: Ruling, dispute: Dispute, file: SessionFile): Ruling {
  const open = ruling.party === "none" || ruling.party === "undetermined";
  const ignored = open && ignoredNotFound(dispute, file);
  if (!ignored) return ruling;
  const sentences = [...ruling.sentences.slice(0, 1), ...ignored.sentences];
  return { ...ruling, ...ignored, problem: undefined, sentences };
}
