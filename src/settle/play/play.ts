/** Sends a list of steps to the live server, as one fresh session. */
import type { Frame } from "../../capture/frames.ts";
import { Tape } from "../../capture/tape.ts";
import type { Failure } from "../../client/failure.ts";
import { HttpLink } from "../../client/http.ts";
import type { HttpTarget, Target } from "../../client/target.ts";
import { Unplayable } from "../../script/fill.ts";
import { Player, type Patience } from "../../script/player.ts";
import { INITIALIZE, methodOf, nameOf, type Step } from "../../script/step.ts";
import type { Header } from "../../wire/headers.ts";
import { isResponse } from "../../wire/jsonrpc.ts";
import { symptomOf, type Symptom } from "../outcome/symptom.ts";
import { TurnReader, type Turn } from "../read/turns.ts";

export type { Patience };

/** The user's headers, with the token of a login or the password that the URL may hold. */
export function ownHeaders(target: HttpTarget): Header[] {
  const { credentials, url } = new HttpLink(target);
  return credentials.headersFor(url);
}

export interface ReplayRun {
  steps: Step[];
  /** Up to the one that decided. */
  turns: Turn[];
  frames: Frame[];
  /** Undefined when the session worked. */
  symptom?: Symptom;
  failure?: Failure;
  /** A step could not be sent as it was recorded, so the run shows nothing about the server. */
  stopped?: Unplayable;
  stderr?: string;
  /** Without the pauses. */
  workMs: number;
}

/** A session that is ready to be played once. On stdio its process is already starting. */
export class PreparedReplay {
  readonly #frames: Frame[] = [];
  readonly #reader = new TurnReader();
  readonly #tape: Tape;
  readonly #player: Player;
  #recording = true;

  constructor(target: Target, signal?: AbortSignal) {
    this.#tape = new Tape((frame) => {
      if (!this.#recording) return;
      this.#frames.push(frame);
      this.#reader.push(frame);
    });
    this.#player = new Player(target, { tape: this.#tape, signal, doesChores: true });
  }

  /** Its process has ended, though nothing was sent to it. */
  get exited(): boolean {
    return this.#player.failure !== undefined;
  }

  /** The session is closed when it has been played, and `beforeClose` has resolved. */
  async play(
    steps: Step[],
    patience: Patience,
    beforeClose?: () => Promise<void>,
  ): Promise<ReplayRun> {
    const from = steps.reduce((sum, { pauseMs }) => sum + pauseMs, this.#tape.now());
    try {
      const { turns, stopped } = await this.#send(steps, patience);
      const { failure, process } = this.#player;
      const workMs = this.#tape.now() - from;
      return {
        steps,
        frames: this.#frames,
        failure,
        stopped,
        stderr: process?.stderr,
        workMs,
        ...(stopped
          ? { turns, symptom: { kind: "unreachable", text: "not sent" } }
          : outcome(turns, steps, failure)),
      };
    } finally {
      await beforeClose?.();
      await this.close();
    }
  }

  async #send(steps: Step[], patience: Patience): Promise<Pick<ReplayRun, "turns" | "stopped">> {
    const { process } = this.#player;
    // On stdio several steps may share a write, and the player's own replies are no steps.
    const isStep = ({ sent, step }: Turn) =>
      !sent.some(isResponse) || steps.some(({ body }) => body === step.body);
    const requests: Turn[] = [];
    const turns = () => (process ? this.#reader.turns.filter(isStep) : requests);
    const onSent = (index: number) => {
      if (process && !process.failure && index === steps.length - 1) this.#reader.end();
      const turn = this.#reader.turns.findLast(isStep);
      if (!turn) return;
      turn.step.pauseMs = steps[index]?.pauseMs ?? 0;
      requests[index] = turn;
    };
    // The steps say where credentials go, and a server may hold back the head of a GET stream.
    const playable = steps.map((step, index) => ({
      ...step,
      anonymous: true,
      open: index < steps.length - 1 && (step.open || step.verb === "GET"),
    }));
    try {
      for await (const { answer } of this.#player.play(playable, { ...patience, onSent })) {
        if (process ? process.failure : answer.failure?.unsent) break;
      }
    } catch (error) {
      if (!(error instanceof Unplayable)) throw error;
      return { turns: turns(), stopped: error };
    }
    return { turns: turns() };
  }

  close(): Promise<void> {
    this.#recording = false;
    return this.#player.close();
  }
}

/** A handshake that fails decides the run, since what follows it only shows the consequences. */
function outcome(
  turns: Turn[],
  steps: Step[],
  failure?: Failure,
): Pick<ReplayRun, "turns" | "symptom"> {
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
