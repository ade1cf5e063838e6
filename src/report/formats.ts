/** The formats that a report can be written in. Each is loaded only when it is asked for. */
import { jsonText } from "../printable.ts";
import type { Report } from "../results/report.ts";
import type { TerminalOptions } from "./terminal.ts";

export const FORMATS = ["terminal", "json", "junit", "sarif", "markdown", "html", "agent"] as const;
export type Format = (typeof FORMATS)[number];

export async function renderReport(
  report: Report,
  format: Format,
  options: TerminalOptions = {},
): Promise<string> {
  switch (format) {
    case "terminal":
      return (await import("./terminal.ts")).toTerminal(report, options);
    case "json":
      return jsonText(report);
    case "junit":
      return (await import("./junit.ts")).toJunit(report);
    case "sarif":
      return (await import("./sarif.ts")).toSarif(report);
    case "markdown":
      return (await import("./markdown.ts")).toMarkdown(report);
    case "agent":
      return (await import("./agent.ts")).toAgent(report);
    case "html":
      return (await import("./html.tsx")).toHtml(report);
  }
}
