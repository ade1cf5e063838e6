import { blocks, bullets, inline } from "../report/markdown/text.ts";
import { changesText, type Diff } from "./diff.ts";

const MOST_CHANGES = 200;

/** The changes in what the server offers, for a pull request or a job summary. */
export function diffMarkdown(diff: Diff): string {
  const { changes, notCompared } = diff;
  const lines = changes
    .slice(0, MOST_CHANGES)
    .map(
      ({ breaking, description }) =>
        `${breaking ? "**Breaking**" : "Safe"}: ${inline(description)}`,
    );
  const more = changes.length - lines.length;
  const page = blocks(
    `## What the server offers: ${changesText(diff)}`,
    bullets(lines),
    more > 0 && `${more} more are in the JSON.`,
    ...notCompared.map(inline),
  );
  return `${page}\n`;
}
