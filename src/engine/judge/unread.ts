/** Traffic that the rules could not read. A report with some gives no verdict, and never a pass. */
import type { TranscriptEvent } from "../../capture/events.ts";
import type { HttpExchange } from "../../capture/exchange.ts";
import type { CaptureHeader } from "../../capture/frames.ts";
import type { Problem } from "../../results/run.ts";
import { MAX_DEPTH } from "../../wire/json.ts";

/** A process that is stopped sooner may have been about to write the newline. */
const LONG_UNENDED_MS = 1000;

export class UnreadTraffic {
  #tooDeep = false;
  #undated = false;
  #unended = false;
  #heardServer = false;
  /** A request that the server accepted, with an answer in which the capture shows no message. */
  #accepted: HttpExchange | undefined;

  constructor(
    private readonly source: CaptureHeader["source"],
    private readonly judgesServer: boolean,
  ) {}

  saw(event: TranscriptEvent): void {
    if (event.type === "message") {
      this.#heardServer ||= event.from === "server";
      if (event.revision || event.message.kind !== "result") return;
      // We invent revisions ourselves, and a handshake that names an unknown one may lead nowhere.
      const ours = this.source === "check" || this.source === "probe";
      this.#undated ||=
        !ours && event.answers !== undefined && event.answers.method !== "initialize";
    } else if (event.type === "line") this.#tooDeep ||= event.line.kind === "too-deep";
    else if (event.type === "sse") this.#tooDeep ||= event.payload?.kind === "too-deep";
    else if (event.type === "exit") this.#unended ||= event.unendedMs >= LONG_UNENDED_MS;
    else if (event.type === "end") {
      const { received, sent, exchange } = event;
      this.#tooDeep ||= received?.kind === "too-deep";
      const asked = sent?.kind === "messages" && sent.messages[0]?.kind === "request";
      if (asked && exchange.response?.status === 200) this.#accepted ??= exchange;
    }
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
    if (this.#tooDeep) {
      return {
        cause: `A message is nested deeper than our limit of ${MAX_DEPTH}, so it was not judged.`,
        next: "This is our limit, not a rule of the protocol. Make the message less deeply nested.",
      };
    }
    // `check` says these itself, and knows which of its requests it left unfinished.
    return this.judgesServer && this.source !== "check" ? this.#unreadServer() : undefined;
  }

  #unreadServer(): Problem | undefined {
    if (this.#unended) {
      return {
        cause: "The server wrote a message, but no newline after it, so no client could read it.",
        next: "End each message with a newline, and flush the output.",
      };
    }
    if (this.#heardServer || !this.#accepted) return undefined;
    return this.#accepted.response?.body === undefined
      ? {
          cause: "The file lacks the bodies of the server's answers, so they were not judged.",
          next: "Export it with the bodies included, or use `mcp-witness record`. To judge only the client, add --party client.",
        }
      : {
          cause: "The server answered with status 200, but never with a JSON-RPC message.",
          next: "Check that the URL is that of the MCP endpoint. `mcp-witness view` shows the answers.",
        };
  }
}
