import { RULES } from "../checks/index.ts";
import { judgeCapture, type JudgeCaptureOptions, type Recording } from "../engine/judge/capture.ts";
import type { Report } from "../results/report.ts";

/** Applies the rules to a capture, a HAR file or pasted HTTP, offline. */
export function judge(file: string | Recording, options?: JudgeCaptureOptions): Promise<Report> {
  return judgeCapture(RULES, file, options);
}
