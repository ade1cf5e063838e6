/** The viewer as one file that loads nothing. */
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { basename } from "node:path";
import { pageOf } from "../report/html/document.tsx";
import { STYLE } from "../report/html/style.ts";
import { pack, type Update } from "./model.ts";
import type { CaptureView } from "./read.ts";
import { VIEW_STYLE } from "./style.ts";

/** Without data, the page asks its own origin for a live recording. */
export function viewerPage(file: string, data?: Update): string {
  const script = readFileSync(createRequire(import.meta.url).resolve("#viewer"), "utf8");
  const title = `${basename(file)} · mcp-witness`;
  // With no "<" in it, no text can end the element that holds the data.
  const json = data && JSON.stringify(data).replaceAll("<", "\\u003c");
  return pageOf(
    { title, style: STYLE + VIEW_STYLE, script, connects: !data },
    <>
      <div id="app" />
      <noscript>This page needs scripts. In a terminal, use mcp-witness view --list.</noscript>
      {json && (
        <script type="application/json" id="data" dangerouslySetInnerHTML={{ __html: json }} />
      )}
    </>,
  );
}

export const viewHtml = ({ overview, entries }: CaptureView) =>
  viewerPage(overview.file, { ...pack(entries), overview, last: true });
