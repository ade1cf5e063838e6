/** Reads a capture file for the viewer. */
import type { Frame } from "../capture/frames.ts";
import { openCapture } from "../capture/open.ts";
import { redactFrames, Redactor } from "../capture/redact.ts";
import { RULES } from "../checks/index.ts";
import { judgeCapture } from "../engine/judge/capture.ts";
import { EXIT, WitnessError } from "../errors.ts";
import { MIB } from "../files.ts";
import { Collector, MAX_VIEWED_BYTES, sizeOf } from "./collector.ts";
import type { TimelineEntry, Overview } from "./model.ts";
import { overviewOf } from "./overview.ts";

export interface ViewOptions {
  /** Whether to replace secrets with placeholders. True, unless given. */
  redact?: boolean;
}

/** A capture as the viewer shows it. */
export interface CaptureView {
  overview: Overview;
  /** One for each exchange, in the order in which they began. */
  entries: TimelineEntry[];
}

async function withinLimit(path: string, batches: AsyncIterable<Frame[]>): Promise<Frame[]> {
  const frames: Frame[] = [];
  let size = 0;
  for await (const batch of batches) {
    for (const frame of batch) {
      frames.push(frame);
      size += sizeOf(frame);
    }
    if (size <= MAX_VIEWED_BYTES) continue;
    throw new WitnessError(
      `${path} holds more than the ${MAX_VIEWED_BYTES / MIB} MiB that view can show.`,
      "`mcp-witness judge` reads a capture of any size. To view its start, take its first lines with head.",
    );
  }
  return frames;
}

export async function readView(path: string, options: ViewOptions = {}): Promise<CaptureView> {
  const { header, warnings, frames: batches } = await openCapture(path);
  const frames = await withinLimit(path, batches);
  const redactor = options.redact === false || header.redacted ? undefined : new Redactor();
  const collector = new Collector(header);
  for (const frame of redactor ? redactFrames(frames, redactor) : frames) collector.push(frame);
  collector.end();
  // The rules see the bytes as they were, and what they say is redacted afterwards.
  const report = await judgeCapture(
    RULES,
    { header, frames, warnings },
    {},
    {
      onBreach: (result, event) => collector.addBreach(result, event, redactor),
    },
  );
  if (collector.traces.length === 0 && report.problem)
    throw new WitnessError(report.problem.cause, report.problem.next, EXIT.noVerdict);
  const overview = overviewOf(path, header, collector, report);
  // A breach that another rule accounts for is no finding of its own.
  const reported = new Set(overview.rules.map(({ check }) => check));
  return {
    overview,
    entries: collector.traces.map((trace) => collector.entryOf(trace, false, reported)),
  };
}
