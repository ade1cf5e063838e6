// A conforming server draws no complaint, whatever it does with its freedoms, and each freedom
// is seen on the wire.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, describe, test } from "vitest";
import { Tape } from "../../src/capture/tape.ts";
import { Dialer } from "../../src/client/dialer.ts";
import { judge, readCapture } from "../../src/index.ts";
import { FREEDOMS } from "../../src/checks/freedoms.ts";
import { REVISIONS } from "../../src/spec/revisions.ts";
import { check, withDemo } from "../support/built.js";
import { complaints } from "../support/demo.js";
import { wireTexts } from "../support/wire-text.js";
import { SIGNS } from "./freedom-signs.js";

const folder = mkdtempSync(join(tmpdir(), "mcp-witness-"));
afterAll(() => rmSync(folder, { recursive: true }));
let captures = 0;

async function checked(transport, switches, { target, ...options }) {
  const capture = join(folder, `${captures++}.jsonl`);
  const report = await withDemo(transport, switches, (demo) =>
    check({ ...demo, ...target }, { ...options, capture }),
  );
  const { frames } = await readCapture(capture);
  return { report, frames, texts: wireTexts(frames) };
}

/** Most freedoms have the same control, so each is run once. */
const controls = new Map();
function control(...given) {
  const key = JSON.stringify(given);
  if (!controls.has(key)) controls.set(key, checked(...given));
  return controls.get(key);
}

const played = (transport, switches, { play, revision, ...options }) =>
  withDemo(transport, switches, async (target) => {
    const frames = [];
    const tape = new Tape((frame) => frames.push(frame));
    const dialer = new Dialer(target, { tape });
    dialer.transport = transport;
    const seen = await play(await dialer.open(revision, options), target);
    await dialer.close();
    const header = { source: "check", startedAt: tape.startedAt, blind: [], notes: [] };
    return { seen, report: await judge({ header, frames }) };
  });

/** The demo without the freedom. It keeps the modules, unless they are all that the freedom is. */
function without(freedom) {
  const acts = Object.values(freedom).some((member) => typeof member === "function");
  const modules = acts ? (freedom.modules ?? []).map(({ name }) => name) : [];
  // The demo's app has no switch but this freedom.
  return modules.includes("apps") ? { freedoms: ["apps/offered"] } : { modules };
}

/**
 * A whole check of one revision takes seconds, so a row ends with the first era that shows its
 * freedom. The two transports begin with different ones.
 */
function revisionsFor(freedom, transport) {
  const { revisions = REVISIONS } = freedom;
  // One that takes an era away shows only where both are tried, and HTTP+SSE has only one.
  if (freedom.name.startsWith("eras/") || transport === "sse") return [undefined];
  const newest = revisions.filter((one) => one >= "2025-11-25");
  if (newest.length === 0) return revisions.slice(-1);
  const turn = FREEDOMS.indexOf(freedom) + Number(transport === "stdio");
  return turn % 2 === 0 ? newest : newest.toReversed();
}

const cases = FREEDOMS.flatMap((freedom) =>
  (freedom.transports ?? ["http", "stdio"]).map((transport) => [freedom.name, transport, freedom]),
);

describe.concurrent("freedoms", () => {
  test.for(cases)("%s over %s", async ([name, transport, freedom], { expect }) => {
    const { advisories = [], needs } = freedom;
    const unexpected = (report) =>
      complaints(report)
        .filter(({ check, verdict }) => verdict === "fail" || !advisories.includes(check))
        .map(({ verdict, check, message }) => `${verdict} ${check}: ${message}`);
    const sign = SIGNS[name];
    let options, free;
    for (const revision of revisionsFor(freedom, transport)) {
      options = { revision, quick: true, ...needs };
      free = await checked(transport, { freedoms: [name] }, options);
      expect(unexpected(free.report)).toEqual([]);
      expect(free.report.problem).toBeUndefined();
      if (sign.inCheck?.(free.texts, free.frames)) break;
    }

    if (sign.play) {
      const { seen, report } = await played(transport, { freedoms: [name] }, sign);
      expect(seen, "the sign, with the freedom").toBe(true);
      expect(unexpected(report)).toEqual([]);
      const plain = await played(transport, without(freedom), sign);
      expect(plain.seen, "the sign, without the freedom").toBe(false);
    } else {
      expect(sign.inCheck(free.texts, free.frames), "the sign, with the freedom").toBe(true);
      const { report, texts, frames } = await control(transport, without(freedom), options);
      expect(report.problem).toBeUndefined();
      expect(sign.inCheck(texts, frames), "the sign, without the freedom").toBe(false);
    }
  });
});
