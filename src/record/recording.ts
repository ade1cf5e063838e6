/** Where a recorder's frames go: to the file at once, and to the rules when the traffic allows. */
import type { TranscriptEvent } from "../capture/events.ts";
import type { Frame } from "../capture/frames.ts";
import type { Redactor } from "../capture/redact.ts";
import { Tape } from "../capture/tape.ts";
import { Transcript } from "../capture/transcript.ts";
import { captureHeader, CaptureWriter } from "../capture/writer.ts";
import { messageOf } from "../errors.ts";
import { Judge } from "../engine/judge/engine.ts";
import type { Result } from "../results/result.ts";
import { replacing } from "./keep.ts";
import { RULES } from "../checks/index.ts";

export interface RecordOptions {
  /** The capture to write. A file of that name is first moved to `name.1.ext`. */
  out: string;
  /** Whether to replace secrets with placeholders. True, unless given. */
  redact?: boolean;
  /** Hears each message and each step of the transport, as the capture holds it. */
  onEvent?: (event: TranscriptEvent) => void;
  /** Hears each frame as it passed and as it was written, with what hides its secrets. */
  onFrame?: (frame: Frame, written: readonly Frame[], redactor?: Redactor) => void;
  /** Hears each breach of a rule. */
  onBreach?: (result: Result) => void;
  /** Hears what the recorder itself has to say, such as why it refused a request. */
  onNotice?: (text: string) => void;
}

/** Judging waits this long, so that it runs between exchanges and in batches. */
const JUDGE_AFTER_MS = 20;

export class Recorder {
  readonly tape = new Tape((frame) => this.#take(frame));
  readonly #redactor: Redactor;
  #writer: CaptureWriter | undefined;
  #judge: Judge | undefined;
  /** Reads the frames as they were written, since its events are shown. */
  #shown: Transcript | undefined;
  #onFrame: RecordOptions["onFrame"];
  #unjudged: [frame: Frame, written: Frame[]][] = [];
  #timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly options: RecordOptions,
    redactor: Redactor,
    notes: string[],
  ) {
    const { out, redact = true, onEvent, onBreach } = options;
    const header = captureHeader("record", {
      startedAt: this.tape.startedAt,
      redacted: redact,
      notes,
    });
    this.#redactor = redactor;
    const moved = replacing(out, () => (this.#writer = new CaptureWriter(out, header, redactor)));
    if (moved) this.notice(`${out} was there already, and is now ${moved}.`);
    this.#onFrame = options.onFrame;
    if (onEvent) this.#shown = new Transcript(header, onEvent);
    if (onBreach) {
      const hide = (result: Result) => (redact ? redactor.value(result) : result);
      this.#judge = new Judge(header, {
        rules: RULES,
        onBreach: (result) => onBreach(hide(result)),
      });
    }
  }

  readonly notice = (text: string): void => this.options.onNotice?.(this.#redactor.text(text));

  close(): void {
    this.#writing((writer) => writer.close());
    this.#writer = undefined;
    this.#catchUp();
    this.#judging(() => {
      this.#shown?.end();
      this.#judge?.finish();
    });
    this.#judge = this.#shown = this.#onFrame = undefined;
  }

  #take(frame: Frame): void {
    this.#writing((writer) => {
      const written = writer.write(frame);
      if (!this.#judge && !this.#shown && !this.#onFrame) return;
      this.#unjudged.push([frame, written]);
      this.#timer ??= setTimeout(() => this.#catchUp(), JUDGE_AFTER_MS);
    });
  }

  #catchUp(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    const frames = this.#unjudged.splice(0);
    this.#judging(() => {
      for (const [frame, written] of frames) {
        for (const each of written) this.#shown?.push(each);
        this.#judge?.push(frame);
        this.#onFrame?.(frame, written, this.options.redact === false ? undefined : this.#redactor);
      }
    });
  }

  // Neither a full disk nor a bug of ours may break the traffic that we stand in.

  #writing(step: (writer: CaptureWriter) => void): void {
    try {
      if (this.#writer) step(this.#writer);
    } catch (error) {
      this.#writer = undefined;
      this.notice(`${messageOf(error)} The traffic goes on, unrecorded.`);
    }
  }

  #judging(step: () => void): void {
    try {
      step();
    } catch (error) {
      this.#judge = this.#shown = this.#onFrame = undefined;
      this.notice(
        `The live view failed, which is our bug: ${messageOf(error)}. Recording goes on.`,
      );
    }
  }
}
