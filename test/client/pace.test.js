// The pace against models of the usual limiters, on a clock of our own.
import { expect, test } from "vitest";
import { Pace } from "../../src/client/pace.ts";

// Each returns the wait that it asks for, or nothing if it serves the request.
const fixedWindow = (most, ms) => {
  let [start, count] = [-Infinity, 0];
  return (now) => {
    if (now >= start + ms) [start, count] = [now, 0];
    return ++count > most ? start + ms - now : undefined;
  };
};
const slidingWindow = (most, ms) => {
  const times = [];
  return (now) => {
    const oldest = times.at(-most) ?? -Infinity;
    return oldest + ms > now ? oldest + ms - now : void times.push(now);
  };
};
const tokenBucket = (most, ms) => {
  let [tokens, then] = [most, 0];
  return (now) => {
    [tokens, then] = [Math.min(most, tokens + ((now - then) * most) / ms), now];
    return tokens < 1 ? ((1 - tokens) * ms) / most : void tokens--;
  };
};

function send(count, pace, limiter, saysWhen = true) {
  let [now, refused] = [0, 0];
  for (let served = 0; served < count; now += 5) {
    now += pace.waitMs(now);
    pace.sent(now);
    const waitMs = limiter(now);
    if (waitMs === undefined) {
      served++;
      pace.served(now);
      continue;
    }
    refused++;
    const askedMs = saysWhen ? Math.ceil(waitMs / 1000) * 1000 : 0;
    if (!pace.refused(now, now + 5, askedMs, 120_000)) return { gaveUp: true, now };
  }
  return { refused, seconds: now / 1000 };
}

const LIMITERS = Object.entries({ fixedWindow, slidingWindow, tokenBucket });

test.for(LIMITERS)("a given rate never meets the limit of a %s", ([, limiter]) => {
  const { refused, seconds } = send(400, new Pace({ requests: 60, seconds: 60 }), limiter(60, 6e4));
  expect(refused).toBe(0);
  expect(seconds).toBeLessThan(402);
});

test.for(LIMITERS)("the pace of a %s is learnt", ([, limiter]) => {
  for (const saysWhen of [true, false]) {
    const { refused, seconds } = send(400, new Pace(), limiter(60, 60_000), saysWhen);
    expect(refused).toBeLessThan(saysWhen ? 15 : 30);
    expect(seconds).toBeLessThan(480);
  }
});

test("one stray 429 slows a run only for a while", () => {
  let count = 0;
  const { seconds } = send(400, new Pace(), () => (++count === 5 ? 1000 : undefined));
  expect(seconds).toBeLessThan(8);
});

test("a wait that is too long is not begun, and holds nobody up", () => {
  const pace = new Pace();
  expect(send(2, pace, fixedWindow(1, 3_600_000)).gaveUp).toBe(true);
  expect(pace.waitMs(10)).toBe(0);
});

test("a server that never serves anything is given up within seconds", () => {
  const { gaveUp, now } = send(1, new Pace(), () => 1, false);
  expect([gaveUp, now < 10_000]).toEqual([true, true]);
});
