/** Sends a list of steps to the live server, as one fresh session. */
import type { Frame } from "../../capture/frames.ts";
import { Tape } from "../../capture/tape.ts";
import type { Failure } from "../../client/failure.ts";
import { isHttp, type Target } from "../../client/target.ts";
import { ERROR } from "../../spec/names.ts";
import type { JsonObject } from "../../wire/json.ts";
import type { Request } from "../../wire/jsonrpc.ts";
import { HttpPlayer } from "./play-http.ts";
import { StdioPlayer } from "./play-stdio.ts";
import { INITIALIZE, methodOf, nameOf, type Step } from "../../script/step.ts";
import { symptomOf, type Symptom } from "../outcome/symptom.ts";
import { TurnReader, type Turn } from "../read/turns.ts";

export interface Patience {
  /** The wait for each answer. */
  answerMs: number;
  /** What is added to it for a command's first answer. */
  startMs: number;
  /** How long the command was seen to take before it reads. */
  bootMs: number;
}

export interface Player {
  /** Resolves with the turn of each step that left. */
  send(steps: Step[], patience: Patience): Promise<Turn[]>;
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

/** A session that is ready to be played once. On stdio its process is already starting. */
export class Stage {
  readonly #frames: Frame[] = [];
  readonly #tape: Tape;
  readonly #player: Player;
  #recording = true;

  constructor(target: Target, signal?: AbortSignal) {
    const reader = new TurnReader((request) => this.#player.reply(replyTo(request)));
    this.#tape = new Tape((frame) => {
      if (!this.#recording) return;
      this.#frames.push(frame);
      reader.push(frame);
    });
    const links = { tape: this.#tape, signal };
    this.#player = isHttp(target)
      ? new HttpPlayer(target, links, reader)
      : new StdioPlayer(target, links, reader);
  }

  /** Its process has ended, though nothing was sent to it. */
  get spoilt(): boolean {
    return this.#player.failure !== undefined;
  }

  async play(steps: Step[], patience: Patience): Promise<Run> {
    const from = steps.reduce((sum, { pauseMs }) => sum + pauseMs, this.#tape.now());
    try {
      const turns = await this.#player.send(steps, patience);
      const { failure, stderr } = this.#player;
      const workMs = this.#tape.now() - from;
      return {
        steps,
        frames: this.#frames,
        failure,
        stderr,
        workMs,
        ...outcome(turns, steps, failure),
      };
    } finally {
      await this.close();
    }
  }

  close(): Promise<void> {
    this.#recording = false;
    return this.#player.close();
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
