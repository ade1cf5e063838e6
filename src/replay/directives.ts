/** The comments that begin with `@`. */
import { FIXTURE_FORMAT } from "../script/http-file/text.ts";
import { LineError, type About, type FileRequest } from "./http-file.ts";

export type RequestSettings = Omit<FileRequest, "line" | "method" | "url" | "headers" | "body">;

/** The editors' own. We never follow a redirect, keep a cookie or ask a question. */
const IGNORED = /^(no-(redirect|cookie-jar|log|auto-encoding)|note|prompt|connection-timeout)$/;
const UNITS: Record<string, number> = { ms: 1, s: 1000, m: 60_000 };
const HOUR_MS = 3_600_000;

/** Applies a directive, and says whether it is one that we know. */
export function applyDirective(
  name: string,
  value: string,
  line: number,
  step: RequestSettings,
  about: About,
): boolean {
  const refuse = (wanted: string): never => {
    throw new LineError(line, `@${name} cannot be "${value}".`, `Give it ${wanted}.`);
  };
  const oneOf = <T extends string>(...choices: T[]): T =>
    choices.find((choice) => choice === value) ?? refuse(`one of ${choices.join(", ")}`);
  const whole = () => (/^\d{1,9}$/.test(value) ? Number(value) : refuse("a whole number"));
  const duration = () => {
    const [, amount, unit = "s"] = /^(\d*\.?\d+) *(ms|s|m)?$/.exec(value) ?? [];
    const ms = Number(amount) * (UNITS[unit] ?? NaN);
    return ms <= HOUR_MS ? ms : refuse("a time of up to an hour, such as 2s or 500ms");
  };

  switch (name) {
    case "name":
      step.name = value || refuse("a name, by which later requests refer to this one");
      break;
    case "pause":
      step.pauseMs = (step.pauseMs ?? 0) + duration();
      break;
    case "timeout":
      step.timeoutMs = duration();
      break;
    case "open":
      step.open = true;
      break;
    case "close-after":
      step.closeAfter = whole();
      break;
    case "anonymous":
      step.anonymous = true;
      break;
    case "no-newline":
      step.noNewline = true;
      break;
    case "close-input":
      step.closeInput = true;
      break;
    case "format":
      about.format = whole();
      if (about.format <= FIXTURE_FORMAT) break;
      throw new LineError(
        line,
        `This fixture is in format ${value}, and this version reads up to ${FIXTURE_FORMAT}.`,
        "Upgrade mcp-witness.",
      );
    case "check":
    case "revision":
    case "summary":
      about[name] = value;
      break;
    case "clause": {
      const [, level, url = "", document] = /^(MUST|SHOULD|MAY) +(\S+) *(.*)$/.exec(value) ?? [];
      if (!level) refuse("MUST, SHOULD or MAY, and then the clause's URL");
      about.clause = { level: level as "MUST" | "SHOULD" | "MAY", url, document: document || url };
      break;
    }
    case "party":
      about.party = oneOf("server", "intermediary");
      break;
    case "severity":
      about.severity = oneOf("fail", "warn", "advisory");
      break;
    case "transport":
      about.transport = oneOf("http", "stdio");
      break;
    default:
      return IGNORED.test(name);
  }
  return true;
}
