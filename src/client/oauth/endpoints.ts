/** Reaches an authorization server's endpoints over our own link, and only where that is safe. */
import type { HttpExchange } from "../../capture/exchange.ts";
import type { LoginStepName } from "../../results/login.ts";
import { header, type Header } from "../../wire/headers.ts";
import { isLoopback } from "../../wire/hosts.ts";
import { brief } from "../../wire/json.ts";
import { isAt } from "../../wire/oauth.ts";
import { webUrl } from "../../wire/well-known.ts";
import { nextStepFor, timedOut } from "../failure.ts";
import type { HttpLink } from "../http.ts";
import { AddressGuard } from "./addresses.ts";
import { LoginFailure, TELL_THE_OWNER } from "./failure.ts";

export type Answered = HttpExchange & { response: NonNullable<HttpExchange["response"]> };

/** Where an authorization request leads someone who has no browser and no cookies. */
export interface Walk {
  /** The request and each redirect that we followed. */
  steps: [Answered, ...Answered[]];
  /** The address at which we were sent back to the client, if we were. */
  returned?: URL;
}

const MAX_REDIRECTS = 5;

export class Endpoints {
  readonly #guard: AddressGuard;

  constructor(readonly link: HttpLink) {
    this.#guard = new AddressGuard(link.url);
  }

  /** Refuses an address that a code or a secret must not go to. */
  async vet(step: LoginStepName, address: unknown) {
    const refusal = (why: string) =>
      new LoginFailure(step, `The ${step} endpoint ${brief(address, 120)} is not used: ${why}.`, {
        party: "server",
        next: TELL_THE_OWNER,
      });
    const url = webUrl(address);
    if (!url) throw refusal("it is no http or https URL");
    if (url.protocol === "http:" && !isLoopback(url.hostname)) throw refusal("it is not https");
    const clearance = await this.#guard.clear(url);
    if ("barred" in clearance) throw refusal(clearance.barred);
    url.username = url.password = url.hash = "";
    return { url, clearance };
  }

  /** A POST if there is a body, and else a GET. It never carries the user's headers or token. */
  async send(step: LoginStepName, address: unknown, headers: Header[], body?: string) {
    const { url, clearance } = await this.vet(step, address);
    const { timeoutMs } = this.link;
    const call = this.link.send({
      method: body === undefined ? "GET" : "POST",
      url: url.href,
      // A code works once, so it must not be lost on a connection that the server has dropped.
      headers: [...headers, ["Connection", "close"]],
      body,
      anonymous: true,
      ...clearance,
    });
    if (!(await call.done(timeoutMs))) call.close(call.stalled ?? timedOut(timeoutMs));
    const { exchange, failure } = call;
    if (!failure && exchange.response) return exchange as Answered;
    const why = `The ${step} request got no answer: ${failure?.detail ?? "it was cut off"}.`;
    throw new LoginFailure(step, why, {
      exchange,
      next: failure ? nextStepFor(failure) : "Try again.",
    });
  }

  /** Sends an authorization request ourselves, and follows it until it returns or needs a user. */
  async walk(request: URL): Promise<Walk> {
    const get = (url: URL) => this.send("authorization", url.href, [["Accept", "text/html, */*"]]);
    const redirectUri = new URL(request.searchParams.get("redirect_uri") ?? "about:blank");
    const steps: Walk["steps"] = [await get(request)];
    for (let last = steps[0]; steps.length <= MAX_REDIRECTS; steps.push(last)) {
      const { status, headers } = last.response;
      const location = status >= 300 && status < 400 ? header(headers, "location") : undefined;
      if (location === undefined || !URL.canParse(location, last.request.url)) break;
      const next = new URL(location, last.request.url);
      if (isAt(next, redirectUri)) return { steps, returned: next };
      // Another origin is another party's login page, which is for the user alone.
      if (next.origin !== request.origin) break;
      last = await get(next);
    }
    return { steps };
  }
}
