import type { Answer } from "../../client/answer.ts";
import type { Timeline } from "../../results/timeline.ts";
import { isResponse, type Message } from "../../wire/jsonrpc.ts";
import type { SseItem } from "../../wire/sse.ts";

type Tick = Timeline["events"][number];

const MOST_TICKS = 500;

/** Notes when each part of a stream arrives. Give a request its two listeners, then `follow` it. */
export class Stopwatch {
  readonly #ticks: Tick[] = [];
  #began = performance.now();
  #answer: Answer | undefined;
  #latestAt = 0;
  #stopped = false;

  readonly onItem = (item: SseItem): void => {
    this.#noteHeaders();
    if (item.kind === "comment") this.#tick("keep-alive");
  };

  readonly onMessage = (message: Message): void => {
    this.#noteHeaders();
    if (isResponse(message)) this.#tick("result");
    else this.#tick("event", message.method.replace(/^notifications\//, "").slice(0, 60));
  };

  /** How long the stream had been silent when it was cut, if it was. */
  silentBeforeCutMs: number | undefined;

  follow(answer: Answer): Answer {
    this.#answer = answer;
    void answer.queued?.then(() => (this.#began = performance.now()));
    // The call, not the answer: a stream that is cut and then resumed was still cut.
    answer.call?.onChange(() => {
      this.#noteHeaders();
      if (!answer.call?.over || answer.response || this.#stopped) return;
      this.silentBeforeCutMs = this.#now() - this.#latestAt;
      this.#tick("cut");
    });
    return answer;
  }

  times(kind: Tick["kind"]): number[] {
    return this.#ticks.filter((tick) => tick.kind === kind).map(({ at }) => at);
  }

  stop(label: string): Timeline {
    this.#stopped = true;
    this.#answer?.close();
    return { label, events: this.#ticks, durationMs: this.#now() };
  }

  #noteHeaders(): void {
    if (this.#ticks.length === 0 && this.#answer?.status !== undefined) this.#tick("headers");
  }

  #tick(kind: Tick["kind"], label?: string): void {
    if (this.#stopped) return;
    this.#latestAt = this.#now();
    const last = kind === "result" || kind === "cut";
    if (last || this.#ticks.length < MOST_TICKS)
      this.#ticks.push({ at: this.#latestAt, kind, label });
  }

  #now(): number {
    return Math.round(performance.now() - this.#began);
  }
}
