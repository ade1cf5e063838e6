/** The viewer's functions, loaded when they are first called. */
import type { LiveViewer, LiveViewerOptions } from "./live.ts";
import type { CaptureView, ViewOptions } from "./read.ts";

/** A capture's exchanges, each with its outcome and the rules that it breaks. */
export async function readView(path: string, options?: ViewOptions): Promise<CaptureView> {
  return (await import("./read.ts")).readView(path, options);
}

/** The page that `view` writes. */
export async function renderView(view: CaptureView): Promise<string> {
  return (await import("./page.tsx")).viewHtml(view);
}

/** Serves the page for a recording. Give its `onFrame` to `recordHttp` or `recordStdio`. */
export async function startLiveViewer(options: LiveViewerOptions): Promise<LiveViewer> {
  return (await import("./live.ts")).startLiveViewer(options);
}
