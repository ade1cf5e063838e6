import { applyEdits, modify } from "jsonc-parser";
import type { Step } from "../../script/step.ts";
import { conductChecks } from "../../checks/settle/conduct.ts";
import type { Attempts } from "../../results/result.ts";
import { brief, stringAt } from "../../wire/json.ts";
import { leadingUpTo } from "../outcome/session.ts";
import { isUse } from "../outcome/job.ts";
import {
  argumentsIn,
  findsNothing,
  toolErrorOf,
  toolsWithErrors,
  type ToolWithErrors,
} from "../outcome/tool-calls.ts";
import { paramsIn, type Turn } from "../read/turns.ts";
import { caseOfTurns } from "../ruling/repro-case.ts";
import type { Ruling } from "../ruling/ruling.ts";
import { rulingFor, type DisputeContext, type KnownCause } from "./cause.ts";

const TOOLS_RULED_ON = 4;
const TRIES = { steady: 3, flaky: 12 };

/** The same arguments both work and fail, so the fault is not in what is asked for. */
function isFlaky({ failed, worked }: ToolWithErrors): boolean {
  const fine = new Set(worked.map(argumentsIn));
  // A record may have been made or deleted in between.
  if (failed.every(findsNothing)) return false;
  return failed.length >= 2 && failed.every((turn) => fine.has(argumentsIn(turn)));
}

/** The same call under another id, sent before the first has its answer. */
function alongside(call: Step): Step {
  const { body = "" } = call;
  return { ...call, early: true, body: applyEdits(body, modify(body, ["id"], 1_000_001, {})) };
}

/** Sends one recorded call in new sessions. Undefined if the tool may write. */
async function replayed(
  { file, dispute, live }: DisputeContext,
  turn: Turn,
  tries: number,
  twice = false,
) {
  const session = leadingUpTo(turn, file.turns).filter((other) => other === turn || !isUse(other));
  const steps = await live?.recorded({ script: live.scriptFor({ ...dispute, turn, session }) });
  const call = steps?.at(-1);
  if (!live || !steps || !call) return undefined;
  const sent = twice ? [...steps, alongside(call)] : steps;
  const attempts: Attempts = { made: tries, failed: 0 };
  let [failing, working]: (Turn[] | undefined)[] = [];
  for (let made = 0; made < tries; made++) {
    const { turns } = await live.front.once(sent);
    if (turns.some(toolErrorOf)) {
      attempts.failed++;
      failing = turns;
    } else working = turns;
  }
  return { attempts, failing, working };
}

async function ruleOnTool(context: DisputeContext, tool: ToolWithErrors): Promise<Ruling> {
  const { name, failed, worked, traits, byForm, overlap } = tool;
  const [bad, good] = [failed[0], overlap ? failed[0] : worked[0]];
  const message = byForm
    ? `The server's tool ${brief(name)} fails only in calls that ${traits.join(", and ")}.`
    : `The server's tool ${brief(name)} fails now and then, with arguments that work at other times.`;
  const trial = bad && (await replayed(context, bad, byForm ? TRIES.steady : TRIES.flaky, overlap));
  const control = trial && byForm && good ? await replayed(context, good, TRIES.steady) : undefined;
  const { made, failed: times } = trial?.attempts ?? {};
  const counts = `In replays such a call fails ${times} of ${made} times${control ? `, and another ${control.attempts.failed} of ${control.attempts.made}` : ""}.`;
  if (trial && (!trial.failing || control?.attempts.failed === TRIES.steady)) {
    const cause = `The errors of ${brief(name)} do not reproduce as the file shows them.`;
    const next = "Look the failing calls up in the server's log: its state may have changed.";
    return {
      party: "undetermined",
      sentences: [`In the file, ${message.replace(/^The/, "the")}`, counts],
      problem: { cause, next },
    };
  }
  const turns =
    trial?.failing ??
    (bad && leadingUpTo(bad, context.file.turns).filter((one) => one === bad || !isUse(one)));
  const ruling = rulingFor(context, {
    check: conductChecks.toolWorks,
    message,
    proof: [bad && `The first of them gets ${toolErrorOf(bad)?.text}.`, trial && counts],
    attempts: trial?.attempts ?? { made: tool.calls, failed: failed.length },
    trial: turns,
    control: control?.working,
    repro: trial?.failing
      ? { ...caseOfTurns(trial.failing, "no-tool-error"), tries: byForm ? 1 : TRIES.flaky }
      : false,
  });
  const unsent = `${brief(name)} may write, so it was not called again (--allow-tool ${name}).`;
  return {
    ...ruling,
    sentences: ruling.sentences.slice(0, -1),
    notes: context.live && !trial ? [unsent] : [],
  };
}

/** A tool fails for some valid calls, and what they ask for is not the reason. */
export const toolFault: KnownCause = async (context) => {
  const { file, dispute, live } = context;
  if (dispute.symptom.kind !== "tool-error") return undefined;
  const named = stringAt(paramsIn(dispute.turn), "name");
  const tools = toolsWithErrors(file)
    .filter((tool) => tool.byForm || isFlaky(tool))
    .filter(({ name }) => live?.options.exchange === undefined || name === named);
  const rulings: Ruling[] = [];
  for (const tool of tools.slice(0, TOOLS_RULED_ON)) rulings.push(await ruleOnTool(context, tool));
  const lead = rulings.find(({ party }) => party === "server") ?? rulings[0];
  return (
    lead && {
      ...lead,
      sentences: rulings.flatMap(({ sentences }) => sentences),
      differences: rulings.flatMap(({ differences = [] }) => differences),
      cases: rulings.flatMap(({ cases = [] }) => cases),
      notes: rulings.flatMap(({ notes = [] }) => notes),
    }
  );
};
