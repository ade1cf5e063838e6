/** What `call` and `watch` show a person. */
import type { CallOutcome } from "../client/call/outcome.ts";
import type { SentCall, TaskState } from "../client/call/send.ts";
import type { WatchEvent } from "../client/watch/events.ts";
import { plural } from "../report/outline.ts";
import { printable, printableLines } from "../printable.ts";
import { sameName } from "../wire/headers.ts";
import { arrayAt, at, brief, formatPath, stringAt, type Json } from "../wire/json.ts";

export function progressText({
  progress,
  total,
  message,
}: {
  progress?: number;
  total?: number;
  message?: string;
}): string {
  return [`progress ${progress ?? "?"}${total === undefined ? "" : `/${total}`}`, message]
    .filter(Boolean)
    .join("  ");
}

export function taskText({ taskId, status, statusMessage }: TaskState): string {
  return [`task ${taskId}: ${status}`, statusMessage].filter(Boolean).join("  ");
}

export function sentText({ headers, body, mirrors }: SentCall): string {
  const rows = headers.map(([name, value]) => ({
    line: `${name}: ${value}`,
    mirror: mirrors.find((mirror) => sameName(mirror.name, name)),
  }));
  const width = Math.min(
    52,
    Math.max(0, ...rows.map(({ line, mirror }) => (mirror ? line.length : 0))),
  );
  const lines = rows.map(({ line, mirror }) => {
    if (!mirror) return line;
    const how = [
      mirror.path[1] === "arguments" && "x-mcp-header",
      mirror.value !== String(mirror.source) && "Base64",
    ].filter(Boolean);
    const note = how.length > 0 ? ` (${how.join(", ")})` : "";
    return `${line.padEnd(width)}  ← ${formatPath(mirror.path)} = ${brief(mirror.source)}${note}`;
  });
  const none =
    mirrors.length === 0
      ? ["No header mirrors the body: only HTTP in the modern era has such headers."]
      : [];
  return [...[...lines, body].map((line) => `> ${printable(line)}`), ...none].join("\n");
}

/** Text as it is, and anything else by its kind. */
function blockText(block: Json): string {
  const text = stringAt(block, "text") ?? stringAt(block, "resource", "text");
  if (text !== undefined) return text;
  const inner = at(block, "resource") ?? block;
  const data = stringAt(inner, "data") ?? stringAt(inner, "blob");
  const size = data && plural(Buffer.byteLength(data, "base64"), "byte");
  return `[${[stringAt(block, "type"), stringAt(inner, "uri"), stringAt(inner, "mimeType"), size].filter(Boolean).join(", ")}]`;
}

function errorText(error: Json): string {
  return `error ${brief(at(error, "code"))}: ${stringAt(error, "message") ?? brief(error)}`;
}

export function outcomeText({ outcome, result, error, message }: CallOutcome): string {
  const blocks = arrayAt(result, "content").map(blockText);
  const bare = blocks.length === 0 && result !== undefined && message === undefined;
  const lines = [
    ...(outcome === "tool-error" ? ["The tool reports an error:"] : []),
    ...(bare ? [JSON.stringify(at(result, "structuredContent") ?? result, null, 2)] : blocks),
    ...(error === undefined ? [] : [printable(errorText(error))]),
    ...(message === undefined ? [] : [printable(message)]),
  ];
  // A tab is part of the data, and harmless.
  return lines.join("\n").split("\t").map(printableLines).join("\t");
}

const SHOWN = 200;

export function watchText(event: WatchEvent): string {
  switch (event.event) {
    case "value":
    case "change": {
      const text = event.contents?.map(blockText).join(" ") ?? "(it is gone)";
      const how = event.event === "value" ? "is" : `changed (${event.via}):`;
      return `${event.uri} ${how} ${text.length > SHOWN ? `${text.slice(0, SHOWN)}…` : text}`;
    }
    case "connected":
      return `connected in ${event.revision}${event.sameSession ? ", in the same session" : ""}`;
    case "disconnected":
      return `disconnected: ${event.reason}; trying again in ${event.waitMs} ms`;
    case "notice":
      return event.message;
    case "summary": {
      const { notification, reRead, reconnects } = event;
      return `${plural(notification + reRead, "change")}: ${notification} by notification, ${reRead} by re-reading; ${plural(reconnects, "reconnect")}`;
    }
  }
}
