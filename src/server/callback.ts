/** The loopback listener to which a browser brings an authorization response. */
import type { Tape } from "../capture/tape.ts";
import { sleep } from "../client/link.ts";
import type { Browser } from "../client/oauth/browser.ts";
import type { Authorization } from "../client/oauth/client.ts";
import { messageOf, WitnessError } from "../errors.ts";
import { NAME } from "../version.ts";
import { isAt } from "../wire/oauth.ts";
import { listen, type Listener } from "./listen.ts";

export const DEFAULT_WAIT_MS = 300_000;
/** How long a response may lag behind the end of the program that sent it. */
const LAG_MS = 1000;

export interface BrowserTrip {
  browser: Browser;
  /** Gets the authorization request and its response, as far as we see them. */
  tape: Tape;
  waitMs?: number;
  signal?: AbortSignal;
  /** Hears what the user should know while we wait. */
  onNotice?: (text: string) => void;
  /** Runs when the browser command has ended and nothing has come. It may throw to end the wait. */
  onIdle?: () => Promise<void>;
}

/** The response, or why there is none, as a clause. */
export type Return = { response: URL } | { missing: string };

export function assertRedirectUri(uri: string): void {
  if (/^http:\/\/(127\.0\.0\.1|localhost)(:\d+)?(\/[^#]*)?$/.test(uri) && URL.canParse(uri)) return;
  throw new WitnessError(
    "The redirect URI is not one that we can listen on.",
    "Give an http address on 127.0.0.1 or localhost, such as http://127.0.0.1:8976/callback.",
  );
}

export class Callback {
  #onRequest: ((url: URL) => boolean) | undefined;
  #listener?: Listener;
  #redirectUri = "";

  /** Listens at a redirect URI. One without a port gets any that is free. */
  static async open(uri = "http://127.0.0.1/callback"): Promise<Callback> {
    const url = new URL(uri);
    const callback = new Callback();
    callback.#listener = await listen(
      (request, response) => {
        const path = request.url?.startsWith("/") ? request.url : "/";
        const taken = callback.#onRequest?.(new URL(url.origin + path));
        const text = taken
          ? `${NAME} has the answer. You can close this tab and go back to the terminal.`
          : `This is not the answer that ${NAME} is waiting for.`;
        const headers = { "Content-Type": "text/plain", "Cache-Control": "no-store" };
        response.writeHead(taken ? 200 : 400, headers).end(`${text}\n`);
      },
      { port: Number(url.port), portFlag: "--redirect-uri" },
    );
    const fixed = url.port !== "" && url.port !== "0";
    url.port = new URL(callback.#listener.url).port;
    // A registered URI is compared letter for letter, so it is not spelt anew.
    callback.#redirectUri = fixed ? uri : url.href;
    return callback;
  }

  get redirectUri(): string {
    return this.#redirectUri;
  }

  /** Sends a browser off, and waits for the response that has the request's `state`. */
  async fetch({ url, state, redirectUri }: Authorization, trip: BrowserTrip): Promise<Return> {
    const { browser, tape, waitMs = DEFAULT_WAIT_MS, onNotice } = trip;
    const over = new AbortController();
    const signal = AbortSignal.any([over.signal, ...(trip.signal ? [trip.signal] : [])]);
    let strays = 0;
    let arrive: (outcome: Return) => void = () => {};
    const arrival = new Promise<Return>((resolve) => (arrive = resolve));
    const take = (response: URL): boolean => {
      if (signal.aborted || !isAt(response, new URL(redirectUri))) return false;
      const ours = response.searchParams.get("state") === state;
      if (ours) arrive({ response });
      else if (strays++ === 0) onNotice?.("An answer with another state, or none, was ignored.");
      return ours;
    };
    const stray = { missing: "the only answer that came back had another state, or none" };
    const browse = async (): Promise<Return> => {
      let failed: string | undefined;
      try {
        const ended = await browser(url.href, signal);
        if (ended instanceof URL && !take(ended)) strays++;
      } catch (error) {
        if (error instanceof WitnessError) throw error;
        failed = `the browser failed: ${messageOf(error)}`;
      }
      await sleep(LAG_MS, signal);
      if (!signal.aborted) await trip.onIdle?.();
      if (strays > 0) return stray;
      // A command such as `firefox` hands the address to a running browser, and ends at once.
      return failed === undefined ? arrival : { missing: failed };
    };
    const expire = async (): Promise<Return> => {
      await sleep(waitMs, signal);
      if (signal.aborted) return { missing: "the wait was interrupted" };
      await trip.onIdle?.();
      return strays > 0 ? stray : { missing: `no answer came within ${waitMs / 1000} s` };
    };

    this.#onRequest = take;
    recordVisit(tape, url);
    try {
      const outcome = await Promise.race([arrival, browse(), expire()]);
      if ("response" in outcome) recordVisit(tape, outcome.response);
      return outcome;
    } finally {
      over.abort();
    }
  }

  async close(): Promise<void> {
    await this.#listener?.close();
  }
}

/** Of the browser's requests we know only the address. */
function recordVisit(tape: Tape, { href }: URL): void {
  const channel = tape.open();
  channel({ kind: "request", method: "GET", url: href, headers: [] });
  channel({ kind: "end", how: "unknown" });
}
