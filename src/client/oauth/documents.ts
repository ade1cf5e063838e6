/** Fetches discovery documents: by GET, without credentials, and only from where the guard allows. */
import type { HttpExchange } from "../../capture/exchange.ts";
import type { HttpLink } from "../http.ts";
import { MEDIA } from "../../spec/names.ts";
import { header } from "../../wire/headers.ts";
import { isObject, parseJson, type JsonObject } from "../../wire/json.ts";
import { webUrl } from "../../wire/well-known.ts";
import type { AddressGuard } from "./addresses.ts";

interface Attempt {
  /** The URL that was asked for, before any redirect. */
  url: string;
  steps: HttpExchange[];
}

export type Found = Attempt & { kind: "found"; document: JsonObject };
/** `unknown` says nothing of the server: we were throttled, or did not get through, or held back. */
export type Fetched = Found | (Attempt & { kind: "absent" | "unknown"; why: string });

const MAX_REDIRECTS = 3;

export class Documents {
  readonly #fetched = new Map<string, Promise<Fetched>>();

  constructor(
    private readonly link: Pick<HttpLink, "send">,
    private readonly guard: AddressGuard,
    private readonly timeoutMs: number,
  ) {}

  get(url: string): Promise<Fetched> {
    const fetched = this.#fetched.get(url) ?? this.#follow(url, { url, steps: [] });
    this.#fetched.set(url, fetched);
    return fetched;
  }

  /** The first of some URLs that has a document; failing that, what best explains why none has. */
  async first(urls: readonly string[]): Promise<Fetched> {
    const misses: Fetched[] = [];
    for (const url of urls) {
      const fetched = await this.get(url);
      if (fetched.kind === "found") return fetched;
      misses.push(fetched);
    }
    const telling = misses.find(({ kind }) => kind === "unknown") ?? misses[0];
    if (!telling) throw new Error("There was no URL to try");
    const others = misses.filter((miss) => miss !== telling);
    return { ...telling, steps: [...others, telling].flatMap(({ steps }) => steps) };
  }

  async #follow(address: string, attempt: Attempt): Promise<Fetched> {
    const url = webUrl(address);
    if (!url) return { ...attempt, kind: "absent", why: "is no absolute http or https URL" };
    url.username = url.password = "";
    const clearance = await this.guard.clear(url);
    if ("barred" in clearance)
      return { ...attempt, kind: "unknown", why: `was not fetched, since ${clearance.barred}` };

    const call = this.link.send({
      method: "GET",
      url: url.href,
      headers: [["Accept", MEDIA.json]],
      anonymous: true,
      resend: true,
      ...clearance,
    });
    await call.until(() => call.over || call.isStream, this.timeoutMs);
    call.close();
    attempt.steps.push(call.exchange);
    const { status = 0, headers, body, failure } = call;
    const location = status >= 300 && status < 400 ? header(headers, "location") : undefined;
    if (
      location !== undefined &&
      URL.canParse(location, url.href) &&
      attempt.steps.length <= MAX_REDIRECTS
    ) {
      return this.#follow(new URL(location, url).href, attempt);
    }
    if (
      !call.isStream &&
      (call.exchange.ending !== "complete" || status === 429 || status >= 502)
    ) {
      const why =
        status >= 429
          ? `got ${status}`
          : `got no answer (${failure?.detail ?? "the wait ran out"})`;
      return { ...attempt, kind: "unknown", why };
    }
    const parsed = status === 200 ? parseJson(body.replace(/^\uFEFF/, "")) : undefined;
    if (parsed?.ok && isObject(parsed.value))
      return { ...attempt, kind: "found", document: parsed.value };
    return {
      ...attempt,
      kind: "absent",
      why: status === 200 ? "got a 200 that is no JSON object" : `got ${status}`,
    };
  }
}
