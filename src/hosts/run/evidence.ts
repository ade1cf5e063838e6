/** Runs a host, and keeps its traffic and what its model was sent in a folder. */
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import type { Redactor } from "../../capture/redact.ts";
import { Tape } from "../../capture/tape.ts";
import { captureHeader, CaptureWriter } from "../../capture/writer.ts";
import { fileError } from "../../errors.ts";
import type { ServerOffer } from "../../host-profiles/offer.ts";
import type { HostLimits, InstalledHost } from "./installed.ts";
import { observeHost, type HostObservation } from "./observe.ts";

/** Writes `STEM.jsonl`, a capture, and `STEM.model.json`. */
export async function observeAndKeep(
  host: InstalledHost,
  offer: ServerOffer,
  { stem, redactor, ...limits }: HostLimits & { stem: string; redactor: Redactor },
): Promise<HostObservation> {
  try {
    mkdirSync(dirname(stem), { recursive: true });
  } catch (error) {
    throw fileError("write", dirname(stem), error);
  }
  const tape = new Tape((frame) => writer.write(frame));
  const header = captureHeader("probe", { startedAt: tape.startedAt });
  const writer = new CaptureWriter(`${stem}.jsonl`, header, redactor);
  const seen = await observeHost(host, offer, { ...limits, tape }).finally(() => writer.close());
  const results = [...(seen.view?.results ?? [])].map(([{ tool }, told]) => ({ tool, told }));
  const kept = redactor.value({ request: seen.view?.request ?? null, results });
  writeFileSync(`${stem}.model.json`, `${JSON.stringify(kept, null, 2)}\n`);
  return seen;
}
