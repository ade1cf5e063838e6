/** Serves the viewer while a recording is under way. */
import { randomBytes, timingSafeEqual } from "node:crypto";
import type { IncomingMessage, ServerResponse } from "node:http";
import { rmSync } from "node:fs";
import { dirname } from "node:path";
import { finished } from "node:stream/promises";
import { setTimeout as wait } from "node:timers/promises";
import type { RecordOptions } from "../record/recording.ts";
import { listen } from "../server/listen.ts";
import { MEDIA } from "../spec/names.ts";
import { formatSse } from "../wire/sse.ts";
import { Feed } from "./feed.ts";
import type { Update } from "./model.ts";
import { openPage } from "./open.ts";
import { viewerPage } from "./page.tsx";

export interface LiveViewerOptions {
  /** The capture's path, for the commands that the page offers. */
  file: string;
  /** Whether to open the page in the user's browser. */
  open?: boolean;
}

export interface LiveViewer {
  /** It holds a secret, without which nothing is served. */
  url: string;
  onFrame: NonNullable<RecordOptions["onFrame"]>;
  /** Sends the last update, and stops listening. A page that is open keeps what it has. */
  close(): Promise<void>;
}

const UPDATE_EVERY_MS = 250;
const LAST_UPDATE_MS = 2000;
const HEADERS = {
  "Cache-Control": "no-store",
  "Content-Security-Policy": "frame-ancestors 'none'",
  "Cross-Origin-Resource-Policy": "same-origin",
  "X-Content-Type-Options": "nosniff",
};

const eventOf = (update: Update) => formatSse({ data: JSON.stringify(update) });

/** Other users can reach loopback too, so the path is a secret. Other local origins are refused. */
function isOwn({ url = "", method, headers }: IncomingMessage, root: Buffer): boolean {
  const given = Buffer.from(url).subarray(0, root.length);
  const sameOrigin = headers.origin === undefined || headers.origin === `http://${headers.host}`;
  return (
    method === "GET" && sameOrigin && given.length === root.length && timingSafeEqual(given, root)
  );
}

export async function startLiveViewer({ file, open }: LiveViewerOptions): Promise<LiveViewer> {
  const root = `/${randomBytes(24).toString("base64url")}/`;
  const page = viewerPage(file);
  const feed = new Feed(file);
  const watchers = new Set<ServerResponse>();
  const serve = (request: IncomingMessage, response: ServerResponse) => {
    const answer = (status: number, type: string) =>
      response.writeHead(status, { ...HEADERS, "Content-Type": `${type}; charset=utf-8` });
    if (!isOwn(request, Buffer.from(root)))
      answer(403, "text/plain").end("Use the address that record printed.");
    else if (request.url !== `${root}updates`) answer(200, "text/html").end(page);
    else {
      answer(200, MEDIA.sse).write(eventOf(feed.everything()));
      watchers.add(response.on("close", () => watchers.delete(response)));
    }
  };
  const listener = await listen(serve, { path: root });
  const sendNews = () => {
    const news = watchers.size > 0 && feed.news();
    const event = news && eventOf(news);
    if (event) for (const watcher of watchers) watcher.write(event);
  };
  const timer = setInterval(sendNews, UPDATE_EVERY_MS).unref();
  // Other users can read a browser's command line, so it gets a private file that leads here.
  const redirect = `<!doctype html><meta http-equiv="refresh" content="0; url=${listener.url}">`;
  const opened = open ? await openPage(redirect) : undefined;
  return {
    url: listener.url,
    onFrame: (frame, written, redactor) => feed.push(frame, written, redactor),
    async close() {
      clearInterval(timer);
      await feed.end();
      sendNews();
      const sent = Promise.allSettled([...watchers].map((watcher) => finished(watcher.end())));
      await Promise.race([sent, wait(LAST_UPDATE_MS, undefined, { ref: false })]);
      await listener.close();
      if (opened) rmSync(dirname(opened), { recursive: true, force: true });
    },
  };
}
