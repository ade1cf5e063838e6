/** A line on stderr that says how far a run has come. */
import type { Progress } from "../engine/runner/options.ts";
import { printable } from "../printable.ts";
import { COLUMNS, shortened } from "../report/terminal/page.ts";

export interface ProgressLine {
  show(text: string): void;
  /** Clears the line. Call it before anything else is written. */
  end(): void;
}

const REDRAW_MS = 80;
const LOG_MS = 5000;

const roughly = (ms: number) =>
  ms < 90_000 ? `${Math.ceil(ms / 1000)} s` : `${Math.round(ms / 60_000)} min`;

export const timeLeft = (ms: number | undefined) => (ms ? `, about ${roughly(ms)} left` : "");

export function checkProgress({ done, total, check, pacing }: Progress): string {
  const count = total > 0 ? `${done} of ${total}` : "Starting";
  if (!pacing) return `${count} ${check ?? ""}`;
  const { leftMs, throttledForMs, requestsPerMinute = 0 } = pacing;
  const why = throttledForMs
    ? `throttled, so we wait ${roughly(throttledForMs)}`
    : `${Number(requestsPerMinute.toPrecision(2))} requests a minute`;
  return `${count}${timeLeft(leftMs)} (${why})`;
}

/** A terminal gets one line, redrawn. A log gets a new line now and then, when there is news. */
export function progressLine(stream: NodeJS.WriteStream = process.stderr): ProgressLine {
  const live = stream.isTTY && process.env.TERM !== "dumb";
  const width = Math.min(COLUMNS, stream.columns || COLUMNS) - 1;
  let latest = "";
  let shown = "";
  const draw = () => {
    if (latest === shown) return;
    shown = latest;
    const line = shortened(printable(shown), width);
    stream.write(live ? `\r\x1b[2K${line}` : `${line}\n`);
  };
  const timer = setInterval(draw, live ? REDRAW_MS : LOG_MS).unref();
  return {
    show(text) {
      latest = text;
      if (shown === "") draw();
    },
    end() {
      clearInterval(timer);
      if (live && shown !== "") stream.write("\r\x1b[2K");
    },
  };
}
