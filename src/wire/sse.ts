import { createParser } from "eventsource-parser";

export interface SseEvent {
  data: string;
  event?: string;
  id?: string;
}

export type SseItem =
  | ({ kind: "event" } & SseEvent)
  | { kind: "comment"; text: string }
  | { kind: "retry"; ms: number }
  | { kind: "bad-field"; line: string };

/** Returns a function that takes a stream's text, in pieces of any size. */
export function sseReader(emit: (item: SseItem) => void): (text: string) => void {
  const parser = createParser({
    onEvent: ({ data, event, id }) => emit({ kind: "event", data, event, id }),
    onComment: (text) => emit({ kind: "comment", text }),
    onRetry: (ms) => emit({ kind: "retry", ms }),
    onError: (error) => emit({ kind: "bad-field", line: error.line ?? "" }),
  });
  let started = false;
  let afterCr = false;
  return (piece) => {
    if (piece === "") return;
    let text = started ? piece : piece.replace(/^\uFEFF/, "");
    started = true;
    // The parser holds back a final CR in case an LF follows, which would delay that event for
    // as long as the stream stays quiet. We complete the pair, and drop the LF if it does come.
    if (afterCr && text.startsWith("\n")) text = text.slice(1);
    afterCr = text.endsWith("\r");
    parser.feed(afterCr ? `${text}\n` : text);
  };
}

export function readSse(text: string): SseItem[] {
  const items: SseItem[] = [];
  sseReader((item) => items.push(item))(text);
  return items;
}

/** Whether an event should hold a JSON-RPC message. Priming events and other types do not. */
export function carriesMessage({ event, data }: SseEvent): boolean {
  return (event ?? "message") === "message" && data.trim() !== "";
}

export function formatSse({ data, event, id }: SseEvent): string {
  const fields = [
    ...(event === undefined ? [] : [`event: ${event}`]),
    ...(id === undefined ? [] : [`id: ${id}`]),
    ...data.split(/\r\n|\r|\n/).map((line) => `data: ${line}`),
  ];
  return `${fields.join("\n")}\n\n`;
}
