/** Starts the page, from the data in it or from a live recording. */
import { render } from "preact";
import { unpack, type TimelineEntry, type Overview, type Update } from "../model.ts";
import { App, type LiveState } from "./app.tsx";

let entries: TimelineEntry[] = [];
let overview: Overview | undefined;

function show(connection: LiveState): void {
  const root = document.getElementById("app");
  if (root && overview) render(<App {...{ entries, overview, connection }} />, root);
}

function take(text: string): boolean {
  const update = JSON.parse(text) as Update;
  entries = [...entries];
  for (const entry of unpack(update)) entries[entry.key] = entry;
  overview = update.overview ?? overview;
  return update.last === true;
}

const data = document.getElementById("data");
if (data) {
  take(data.textContent);
  data.remove();
  show("none");
} else {
  const source = new EventSource("updates");
  source.onmessage = ({ data }: MessageEvent<string>) => {
    const last = take(data);
    if (last) source.close();
    show(last ? "ended" : "live");
  };
  source.onerror = () => show("lost");
}
