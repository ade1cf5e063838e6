import type { Report } from "../../results/report.ts";
import type { JudgeCaptureOptions, Recording } from "../../api/judge.ts";

/** Applies the rules to a capture, a HAR file or pasted HTTP, offline. The rules load on first use. */
export async function judge(
  file: string | Recording,
  options?: JudgeCaptureOptions,
): Promise<Report> {
  return (await import("../../api/judge.ts")).judge(file, options);
}
