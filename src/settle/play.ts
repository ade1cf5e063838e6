/** Sends a list of steps to the live server, as one fresh session. */
import type { Frame } from "../capture/frames.ts";
import { Tape } from "../capture/tape.ts";
import type { Failure } from "../client/failure.ts";
import { isHttp, type Target } from "../client/target.ts";
import { ERROR } from "../spec/names.ts";
import type { JsonObject } from "../wire/json.ts";
import type { Request } from "../wire/jsonrpc.ts";
import { HttpPlayer } from "./play-http.ts";
import { StdioPlayer } from "./play-stdio.ts";
import { INITIALIZE, methodOf, nameOf, type Step } from "./step.ts";
import { symptomOf, type Symptom } from "./symptom.ts";
import { TurnReader, type Turn } from "./turns.ts";

export interface Patience {
  /** The wait for each answer. */
  answerMs: number;
  /** What is added to it for a command's first answer. */
  startMs: number;
  /** How long the command was seen to take before it reads. */
  bootMs: number;
  signal?: AbortSignal;
}

export interface Player {
  /** Resolves with the turn of each step that left. */
  send(steps: Step[]): Promise<Turn[]>;
  reply(message: JsonObject): void;
  close(): Promise<void>;
  /** Why the last step came to nothing, if the link knows. */
  readonly failure: Failure | undefined;
  readonly stderr?: string;
}

export interface Run {
  steps: Step[];
  /** Up to the one that decided. */
  turns: Turn[];
  frames: Frame[];
  /** Undefined when the session worked. */
  symptom?: Symptom;
  failure?: Failure;
  stderr?: string;
  /** Without the pauses. */
  workMs: number;
}

export async function play(steps: Step[], target: Target, patience: Patience): Promise<Run> {
  const frames: Frame[] = [];
  let recording = true;
  const reader = new TurnReader((request) => player.reply(replyTo(request)));
  const tape = new Tape((frame) => {
    if (!recording) return;
    frames.push(frame);
    reader.push(frame);
  });
  const player: Player = isHttp(target)
    ? new HttpPlayer(target, tape, reader, patience)
    : new StdioPlayer(target, tape, reader, patience);
  try {
    const turns = await player.send(steps);
    const workMs = tape.now() - steps.reduce((sum, { pauseMs }) => sum + pauseMs, 0);
    const { failure, stderr } = player;
    return { steps, frames, failure, stderr, workMs, ...outcome(turns, steps, failure) };
  } finally {
    recording = false;
    await player.close();
  }
}

/** A handshake that fails decides the run, since what follows it only shows the consequences. */
function outcome(turns: Turn[], steps: Step[], failure?: Failure): Pick<Run, "turns" | "symptom"> {
  const opener = turns.findLast(({ step }) => methodOf(step) === INITIALIZE);
  const fatal = turns.find((turn) => turn.crash ?? turn.ending === "unsent");
  const last = fatal ?? (opener && symptomOf(opener) ? opener : decidingTurn(turns, steps));
  if (
    failure?.kind === "exited" &&
    !fatal &&
    (turns.length < steps.length || (last && symptomOf(last)))
  ) {
    return { turns, symptom: { kind: "crash", text: `no answer, and ${failure.detail}` } };
  }
  if (!last || failure?.unsent)
    return { turns, symptom: { kind: "unreachable", text: "no connection" } };
  const symptom = symptomOf(last);
  const inHandshake = last === opener && last !== turns.at(-1) && !fatal;
  return {
    turns: turns.slice(0, turns.indexOf(last) + 1),
    symptom: symptom && { ...symptom, inHandshake },
  };
}

/** A failure that comes now and then may strike an earlier request of the same kind this time. */
function decidingTurn(turns: Turn[], steps: Step[]): Turn | undefined {
  const last = turns.at(-1);
  if (!last || symptomOf(last) || turns.length !== steps.length) return last;
  const alike = (turn: Turn, at: number) =>
    !steps[at]?.failed && nameOf(turn.step) === nameOf(last.step);
  return (
    turns.find(
      (turn, at) => alike(turn, at) && (symptomOf(turn)?.kind ?? "silence") !== "silence",
    ) ?? last
  );
}

/** A replay has no user to ask and no model to sample, so it grants nothing. */
function replyTo({ id, method }: Request): JsonObject {
  const results: Record<string, JsonObject> = {
    ping: {},
    "roots/list": { roots: [] },
    "elicitation/create": { action: "decline" },
  };
  return Object.hasOwn(results, method)
    ? { jsonrpc: "2.0", id, result: results[method] }
    : { jsonrpc: "2.0", id, error: { code: ERROR.methodNotFound, message: "Not in a replay" } };
}
