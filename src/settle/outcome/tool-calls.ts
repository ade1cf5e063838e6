/** The tools whose calls end in a tool error, with what sets those calls apart. */
import { Contrast } from "../../engine/judge/findings/contrast.ts";
import { wentThrough, type ObservedCall } from "../../engine/judge/findings/calls.ts";
import { arrayAt, brief, stringAt, type JsonObject } from "../../wire/json.ts";
import type { SessionFile } from "../read/session-file.ts";
import { paramsIn, resultIn, type Turn } from "../read/turns.ts";
import type { Symptom } from "./symptom.ts";

export interface ToolWithErrors {
  name: string;
  /** As the server listed it. */
  listing: JsonObject | undefined;
  calls: number;
  failed: Turn[];
  worked: Turn[];
  /** What is true of the failing calls alone, each to follow "they". */
  traits: string[];
  /** They differ in the kind or size of an argument, or in timing, and not in what they ask for. */
  byForm: boolean;
  /** They were sent while another request was under way. */
  overlap: boolean;
}

const ABOUT_FORM = /cod(e|ec|ing)\b|ascii|latin|utf|character|byte|too l|concurren|busy|lock/i;

const errorIn = (turn: Turn) => stringAt(arrayAt(resultIn(turn), "content")[0], "text") ?? "";

/** The tool says that what was asked for is not there, which may well be so. */
export const findsNothing = (turn: Turn): boolean =>
  /not found|no such|(does not|doesn't) exist/i.test(errorIn(turn)) &&
  !/[\uFFFDÃ]/.test(errorIn(turn));

export function toolErrorOf(turn: Turn): Symptom | undefined {
  const result = resultIn(turn);
  if (result?.isError !== true) return undefined;
  const said = errorIn(turn);
  return { kind: "tool-error", text: `a tool error${said ? ` (${brief(said, 100)})` : ""}` };
}

export const argumentsIn = (turn: Turn) => JSON.stringify(paramsIn(turn)?.arguments ?? {});

/**
 * If a tool's last call worked, it is left out when it had one error, or only errors that found
 * nothing. Most failures come first.
 */
export function toolsWithErrors({ toolCalls, turns }: SessionFile): ToolWithErrors[] {
  const byNumber = new Map(turns.map((turn) => [turn.number, turn]));
  const byName = new Map<string, ObservedCall[]>();
  for (const call of toolCalls.filter(wentThrough)) {
    const name = stringAt(call.request.params, "name") ?? "";
    const calls = byName.get(name) ?? [];
    byName.set(name, calls);
    calls.push(call);
  }
  const turnsOf = (calls: ObservedCall[]) =>
    calls.flatMap(({ exchange }) => byNumber.get(exchange.number) ?? []);
  return [...byName]
    .flatMap(([name, calls]): ToolWithErrors[] => {
      const failing = calls.filter(({ failure }) => failure);
      if (failing.length === 0) return [];
      const contrast = new Contrast();
      for (const call of calls) contrast.add(call);
      const traits = contrast.differences().slice(0, 3);
      const overlap = traits.some((trait) => trait.includes("under way"));
      const failed = turnsOf(failing);
      const missing = failed.every(findsNothing);
      // One failing call differs from the others in some way by chance.
      const telling = failing.length > 1 || failed.some((turn) => ABOUT_FORM.test(errorIn(turn)));
      const differs =
        overlap || traits.some((trait) => /beyond ASCII|length of|or longer|of quiet/.test(trait));
      const byForm = differs && telling && !missing;
      if ((failing.length === 1 || missing) && !calls.at(-1)?.failure && !byForm) return [];
      const listing = calls[0]?.session.tools.get(name);
      const worked = turnsOf(calls.filter(({ failure }) => !failure));
      return [
        {
          name,
          listing,
          calls: calls.length,
          failed,
          worked,
          traits,
          byForm,
          overlap,
        },
      ];
    })
    .sort((a, b) => b.failed.length - a.failed.length);
}
