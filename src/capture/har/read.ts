import { WitnessError } from "../../errors.ts";
import { header } from "../../wire/headers.ts";
import { arrayAt, at, stringAt, type Json } from "../../wire/json.ts";
import type { CaptureHeader, Frame } from "../frames.ts";
import { frameFlaw, isCaptureHeader } from "../jsonl.ts";
import { WHAT_WE_READ, type WholeCapture } from "../open.ts";
import { inCausalOrder } from "../order.ts";
import { captureHeader } from "../writer.ts";
import { readEntry, type Entry } from "./entry.ts";
import { parseHar } from "./parse.ts";

/** The exporters that are known to leave the names of HTTP/1 headers as they were sent. */
const KEEPS_CASE = /^(WebInspector|Charles Proxy|mitmproxy|Fiddler)/i;

export function readHar(path: string, text: string): WholeCapture {
  const { json, cutInLine } = parseHar(path, text);
  const listed = at(json, "log", "entries");
  if (!Array.isArray(listed)) throw notHar(path, json);
  const warnings: string[] = [];
  if (cutInLine !== undefined) {
    warnings.push(`${path} is cut off in line ${cutInLine}, and was read up to there.`);
  }
  const usable = listed.filter((entry) => !entryFlaw(entry));
  if (usable.length < listed.length) {
    const index = listed.findIndex(entryFlaw);
    const place = `${path}, .log.entries[${index}]: ${entryFlaw(listed[index])}.`;
    if (usable.length === 0) throw new WitnessError(place, "Export the HAR file again.");
    warnings.push(
      `${place} Entries left out: ${listed.length - usable.length} of ${listed.length}.`,
    );
  }

  const dated = withStarts(usable);
  const origin = dated[0]?.start ?? 0;
  const entries: Entry[] = [];
  const processes: Frame[] = [];
  dated.forEach(({ entry, start }, index) => {
    const channel = index + 1;
    const own = at(entry, "_at");
    const frames = arrayAt(entry, "_frames") as Frame[];
    for (const frame of frames) processes.push({ ...frame, channel });
    if (frames.length > 0) return;
    entries.push(readEntry(entry, channel, typeof own === "number" ? own : start - origin));
  });
  const frames = [...inCausalOrder(entries), ...processes].sort((a, b) => a.at - b.at);

  const original = at(json, "log", "_capture");
  if (isCaptureHeader(original)) return { header: original, frames, warnings };
  const creator = stringAt(json, "log", "creator", "name") ?? "";
  const described = captureHeader("har", {
    startedAt: new Date(origin).toISOString(),
    redacted: false,
    blind: blindSpots(creator, entries),
    notes: creator ? [`The HAR file was exported by ${creator}.`] : [],
  });
  return { header: described, frames, warnings };
}

function entryFlaw(entry: Json | undefined): string | undefined {
  const lacking = ["method", "url"].find((key) => stringAt(entry, "request", key) === undefined);
  if (lacking) return `request.${lacking} is missing`;
  return arrayAt(entry, "_frames").map(frameFlaw).find(Boolean);
}

/** In order of time. An entry with no date that we can read keeps its place in the file. */
function withStarts(entries: Json[]): { entry: Json; start: number }[] {
  const starts = entries.map((entry) => Date.parse(stringAt(entry, "startedDateTime") ?? ""));
  let latest = starts.find(Number.isFinite) ?? 0;
  return entries
    .map((entry, index) => ({ entry, start: (latest = starts[index] || latest) }))
    .sort((a, b) => a.start - b.start);
}

function blindSpots(creator: string, entries: Entry[]): CaptureHeader["blind"] {
  // The rest of a browser's traffic says nothing about how well the MCP requests were kept.
  const calls = entries.filter(({ request }) => request.text?.includes('"jsonrpc"'));
  const blind: CaptureHeader["blind"] = ["timing"];
  if (
    !KEEPS_CASE.test(creator) ||
    calls.some(({ request }) => !request.httpVersion?.startsWith("1"))
  ) {
    blind.push("header-case");
  }
  if (!calls.some(({ request }) => header(request.headers, "authorization"))) {
    blind.push("credentials");
  }
  if (calls.some(({ lacksHeaders }) => lacksHeaders)) blind.push("headers");
  return blind;
}

function notHar(path: string, json: unknown): WitnessError {
  if (Array.isArray(at(json, "results")) && at(json, "format") !== undefined) {
    return new WitnessError(
      `${path} is a report, not recorded traffic.`,
      "To show a report, use `mcp-witness report`.",
    );
  }
  return new WitnessError(
    `${path} is JSON but not HAR: it has no list at .log.entries.`,
    WHAT_WE_READ,
  );
}
