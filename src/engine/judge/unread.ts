/** Traffic that the rules could not read. A report with some gives no verdict, and never a pass. */
import type { TranscriptEvent } from "../../capture/events.ts";
import type { CaptureHeader } from "../../capture/frames.ts";
import type { Problem } from "../../results/run.ts";
import { MAX_DEPTH } from "../../wire/json.ts";

export class UnreadTraffic {
  #tooDeep = false;
  #undated = false;

  constructor(private readonly source: CaptureHeader["source"]) {}

  saw(event: TranscriptEvent): void {
    if (event.type === "message") {
      if (event.revision || event.message.kind !== "result") return;
      // We invent revisions ourselves, and a handshake that names an unknown one may lead nowhere.
      const ours = this.source === "check" || this.source === "probe";
      this.#undated ||=
        !ours && event.answers !== undefined && event.answers.method !== "initialize";
    } else if (event.type === "line") this.#tooDeep ||= event.line.kind === "too-deep";
    else if (event.type === "sse") this.#tooDeep ||= event.payload?.kind === "too-deep";
    else if (event.type === "end") this.#tooDeep ||= event.received?.kind === "too-deep";
  }

  /** `crashed` are the ids of the rules that threw. */
  problem(crashed: readonly string[]): Problem | undefined {
    if (crashed.length > 0) {
      return {
        cause: `The rule ${crashed.join(", ")} failed on this traffic, so part of it was not judged.`,
        next: "This is a bug in mcp-witness. Report it, with a capture if you can.",
      };
    }
    if (this.#undated) {
      return {
        cause: "Requests were served in a revision that we do not know, so they were not judged.",
        next: "Record from before the handshake, with a revision that `mcp-witness list` knows.",
      };
    }
    if (!this.#tooDeep) return undefined;
    return {
      cause: `A message is nested deeper than our limit of ${MAX_DEPTH}, so it was not judged.`,
      next: "This is our limit, not a rule of the protocol. Make the message less deeply nested.",
    };
  }
}
