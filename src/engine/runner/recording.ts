/** Hands a run's traffic to the rules, and to the capture file if there is one. */
import type { TranscriptEvent } from "../../capture/events.ts";
import { redactorFor, type Redactor } from "../../capture/redact.ts";
import { Tape } from "../../capture/tape.ts";
import { captureHeader, CaptureWriter } from "../../capture/writer.ts";
import type { Target } from "../../client/target.ts";
import { Judge } from "../judge/engine.ts";
import type { Result } from "../../results/result.ts";
import type { Problem } from "../../results/run.ts";
import { Habits } from "../judge/habits.ts";
import { OfferCollector } from "../judge/offers.ts";
import type { Rule } from "../rule.ts";
import { isResponse } from "../../wire/jsonrpc.ts";
import type { CheckOptions } from "./options.ts";

/** Whether it is meant as a JSON-RPC response, however flawed. */
function showsAServer(event: TranscriptEvent): boolean {
  if (event.type !== "message" || event.from !== "server") return false;
  const { message, answers } = event;
  // Without `jsonrpc`, it takes a result under our id to tell a server from another program.
  if (message.value.jsonrpc === undefined)
    return message.kind === "result" && answers !== undefined;
  return isResponse(message);
}

export class CheckRecording {
  readonly tape: Tape;
  readonly redactor: Redactor;
  /** The target has sent a JSON-RPC response, so it is a server that owes us something. */
  answered = false;
  readonly habits = new Habits("server");
  readonly offered = new OfferCollector("check");
  readonly #judge: Judge;
  #writer?: CaptureWriter;
  #writeError?: Error;

  constructor(target: Target, rules: readonly Rule[], { capture, secrets = [] }: CheckOptions) {
    this.redactor = redactorFor(target, { secrets });
    this.tape = new Tape((frame) => {
      this.#judge.push(frame);
      try {
        if (this.#writer) this.#writer.write(frame);
        else this.redactor.learn(frame);
      } catch (error) {
        // We are inside a socket's callback, where nobody could catch it.
        this.#writeError ??= error as Error;
        this.#writer = undefined;
      }
    });
    const header = captureHeader("check", { startedAt: this.tape.startedAt });
    this.#judge = new Judge(header, {
      rules,
      onEvent: (event) => {
        this.habits.saw(event);
        this.offered.saw(event);
        this.answered ||= showsAServer(event);
      },
    });
    if (capture !== undefined) this.#writer = new CaptureWriter(capture, header, this.redactor);
  }

  /** The rules' results, and what went wrong with the capture file if anything did. */
  finish(): { results: Result[]; writeError?: Error; unread?: Problem } {
    this.#writer?.close();
    const results = this.#judge.finish();
    return { results, writeError: this.#writeError, unread: this.#judge.unread };
  }
}
