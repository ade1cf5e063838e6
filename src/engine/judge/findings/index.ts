import type { TranscriptEvent } from "../../../capture/events.ts";
import type { CaptureHeader } from "../../../capture/frames.ts";
import type { Finding } from "../../../results/findings.ts";
import type { Result } from "../../../results/result.ts";
import { LoginTrails } from "../login/trail.ts";
import { followCalls } from "./calls.ts";
import { failingMethods, sessionPatterns } from "./session-patterns.ts";
import { cutStreams } from "./cut-streams.ts";
import { failureRates } from "./failure-rates.ts";
import type { Finder } from "./finder.ts";
import { loops } from "./loops.ts";
import { failedOpenings } from "./openings.ts";
import { stoppedLogins } from "./stopped-logins.ts";

/** Looks for patterns that explain more than any one message does. They are leads, not verdicts. */
export class Findings {
  readonly #finders: Finder[];
  readonly #watching: Finder[];
  readonly #logins = new LoginTrails();
  readonly #follow = followCalls((call) => {
    for (const finder of this.#finders) finder.call?.(call);
  });

  constructor({ source, blind }: Pick<CaptureHeader, "source" | "blind">) {
    // In our own runs, requests fail and repeat because we make them.
    this.#finders = ["check", "probe"].includes(source)
      ? []
      : [
          failedOpenings(),
          sessionPatterns(!blind.includes("header-case")),
          failingMethods(),
          cutStreams(),
          loops(),
          failureRates(),
        ];
    this.#watching = this.#finders.filter((finder) => finder.event !== undefined);
  }

  push(event: TranscriptEvent): void {
    this.#follow(event);
    if (this.#finders.length > 0) this.#logins.push(event);
    for (const finder of this.#watching) finder.event?.(event);
  }

  /** `results` are those of the rules, which say whose fault a login is. */
  list(results: readonly Result[] = []): Finding[] {
    const logins = stoppedLogins(this.#logins, results);
    const others = this.#finders.flatMap((finder) => finder.findings());
    return [...logins, ...others.filter(({ id }) => !logins.length || id !== "never-authorized")];
  }
}
