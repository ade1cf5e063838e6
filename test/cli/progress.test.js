import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { progressLine } from "../../src/cli/progress.ts";

beforeEach(() => void vi.useFakeTimers().stubEnv("TERM", "xterm"));
afterEach(() => void vi.useRealTimers().unstubAllEnvs());

function written(stream) {
  const writes = [];
  const line = progressLine({ ...stream, write: (text) => writes.push(text) });
  for (const text of ["first", "soon replaced", "a tool \x1b[2J with a long name"]) line.show(text);
  vi.advanceTimersByTime(60_000);
  line.end();
  line.show("too late");
  vi.advanceTimersByTime(60_000);
  return writes;
}

test("a terminal gets one line that fits, and is left clean", () => {
  const clear = "\r\x1b[2K";
  expect(written({ isTTY: true, columns: 20 })).toEqual([
    `${clear}first`,
    `${clear}a tool \\u001b[2J w…`,
    clear,
  ]);
});

test("a log gets plain lines, and only news", () => {
  expect(written({})).toEqual(["first\n", "a tool \\u001b[2J with a long name\n"]);
});
