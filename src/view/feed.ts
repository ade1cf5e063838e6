/** Turns the frames of a recording that is under way into updates for the page. */
import { PassThrough } from "node:stream";
import type { Frame } from "../capture/frames.ts";
import type { Redactor } from "../capture/redact.ts";
import { captureHeader } from "../capture/writer.ts";
import { RULES } from "../checks/index.ts";
import { judgeCapture } from "../engine/judge/capture.ts";
import { messageOf } from "../errors.ts";
import { MIB } from "../files.ts";
import type { Report } from "../results/report.ts";
import { Collector, MAX_VIEWED_BYTES, sizeOf } from "./collector.ts";
import { pack, type Update } from "./model.ts";
import { overviewOf } from "./overview.ts";
import type { Trace } from "./trace.ts";

export class Feed {
  readonly #header = captureHeader("record", { startedAt: new Date().toISOString() });
  readonly #changed = new Set<Trace>();
  readonly #collector = new Collector(this.#header, (trace) => this.#changed.add(trace));
  readonly #unjudged = new PassThrough({ objectMode: true });
  readonly #judged: Promise<unknown>;
  readonly #notes: string[] = [];
  #report: (() => Report) | undefined;
  #redactor: Redactor | undefined;
  #size = 0;
  #ended = false;

  constructor(private readonly file: string) {
    const recording = { header: this.#header, frames: this.#unjudged };
    this.#judged = judgeCapture(
      RULES,
      recording,
      {},
      {
        onBreach: (result, event) => this.#collector.addBreach(result, event, this.#redactor),
        onStart: (reportSoFar) => (this.#report = reportSoFar),
      },
    ).catch((error: unknown) =>
      this.#notes.push(`Judging failed, which is our bug: ${messageOf(error)}`),
    );
  }

  /** The rules get the frame as it passed, and the page gets it as it was written. */
  push(frame: Frame, written: readonly Frame[], redactor?: Redactor): void {
    if (this.#ended || this.#size > MAX_VIEWED_BYTES) return;
    this.#redactor = redactor;
    for (const each of written) this.#collector.push(each);
    this.#unjudged.write([frame]);
    if ((this.#size += sizeOf(frame)) > MAX_VIEWED_BYTES)
      this.#notes.push(
        `This page stopped at ${MAX_VIEWED_BYTES / MIB} MiB. The recording goes on.`,
      );
  }

  async end(): Promise<void> {
    this.#ended = true;
    this.#collector.end();
    this.#unjudged.end();
    await this.#judged;
  }

  everything(): Update {
    return this.#update(this.#collector.traces);
  }

  /** What has changed since the last call, if anything. */
  news(): Update | undefined {
    const changed = [...this.#changed];
    this.#changed.clear();
    return changed.length > 0 || this.#ended ? this.#update(changed) : undefined;
  }

  #update(traces: readonly Trace[]): Update {
    const entries = traces.map((trace) => this.#collector.entryOf(trace, !this.#ended));
    const raw = this.#report?.();
    const report = raw && (this.#redactor?.value(raw) ?? raw);
    // That nothing has been judged yet is no problem while the recording lasts.
    const sofar = report && {
      ...report,
      problem: undefined,
      notes: [...report.notes, ...this.#notes],
    };
    const overview = sofar && overviewOf(this.file, this.#header, this.#collector, sofar);
    return { ...pack(entries), overview, last: this.#ended };
  }
}
