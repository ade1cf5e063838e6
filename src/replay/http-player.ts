import { timedOut } from "../client/failure.ts";
import type { HttpCall } from "../client/http-call.ts";
import { HttpLink } from "../client/http.ts";
import { DEFAULT_TIMEOUT_MS, type LinkOptions } from "../client/link.ts";
import type { HttpTarget } from "../client/target.ts";
import { HEADER } from "../spec/names.ts";
import { sameName, type Header } from "../wire/headers.ts";
import type { Json } from "../wire/json.ts";
import { idKey, isResponse, type Message } from "../wire/jsonrpc.ts";
import { askedIn, headerMap, responseTo, type Answer } from "./answer.ts";
import type { Step } from "./http-file.ts";
import type { PlannedStep } from "./plan.ts";
import { LINGER_MS, required, Stop, stopFor, type Player } from "./player.ts";
import { spliced, type Reference, type Segment } from "./scope.ts";

interface Sent {
  step: Step;
  call: HttpCall;
  asked: string[];
}

const eventsOf = (call: HttpCall) => call.items.filter((item) => item.kind === "event");

export class HttpPlayer implements Player {
  readonly #link: HttpLink;
  readonly #sent: Sent[] = [];

  constructor(
    target: HttpTarget,
    private readonly origins: ReadonlySet<string>,
    private readonly options: LinkOptions,
  ) {
    this.#link = new HttpLink(target, options);
  }

  async send({ step, method, ...planned }: PlannedStep): Promise<void> {
    const url = this.#allowed(await this.#fill(planned.url, step), step);
    const headers = await this.#headers(planned.headers, step);
    const body = planned.body && (await this.#fill(planned.body, step));
    // A pause is when a server closes idle connections, and the request never reached it then.
    const resend = step.pauseMs !== undefined && !body?.includes('"tools/call"');
    const call = this.#link.send({ method, url, headers, body, anonymous: step.anonymous, resend });
    call.exchange.pauseMs = step.pauseMs;
    const sent = { step, call, asked: askedIn(body ?? "") };
    this.#sent.push(sent);

    if (step.open) {
      call.exchange.keptOpen = true;
      // A server may hold its headers back until it has an event to send.
      await call.head(LINGER_MS);
      if (call.failure) throw stopFor(call.failure, step.line);
      return;
    }
    await this.#head(sent);
    if (step.closeAfter !== undefined) {
      const count = step.closeAfter;
      await call.until(() => eventsOf(call).length >= count, this.#timeout(step));
      call.close();
    } else if (call.isStream && method === "GET") call.exchange.keptOpen = true;
    else await this.#complete(sent);
  }

  async finish(): Promise<void> {
    const open = this.#sent.filter(({ call }) => !call.over && call.exchange.keptOpen);
    await Promise.all(
      open.map(async (sent) => {
        if (sent === this.#sent.at(-1)) {
          await this.#head(sent);
          if (sent.asked.length > 0) return this.#complete(sent);
        }
        await sent.call.done(
          sent === this.#sent.at(-1) ? (sent.step.timeoutMs ?? LINGER_MS) : LINGER_MS,
        );
      }),
    );
  }

  answers(): Answer[] {
    return this.#sent.map((sent) => this.#answer(sent));
  }

  exchanges() {
    return this.#sent.map(({ call }) => call.exchange);
  }

  close(): void {
    this.#link.close();
  }

  #timeout(step: Step): number {
    return step.timeoutMs ?? this.options.timeoutMs ?? DEFAULT_TIMEOUT_MS;
  }

  async #head({ step, call }: Sent): Promise<void> {
    if (await call.head(this.#timeout(step))) return;
    throw stopFor(call.failure ?? timedOut(this.#timeout(step)), step.line);
  }

  async #complete(sent: Sent): Promise<void> {
    const { step, call, asked } = sent;
    const ms = this.#timeout(step);
    const answered = () => call.messages.filter(isResponse).length >= asked.length;
    if (call.isStream) {
      await call.until(answered, ms);
      await call.done(LINGER_MS);
    } else if (!(await call.done(ms))) throw stopFor(timedOut(ms), step.line);
    // What a stream held before it broke is still an answer, and the filter judges it.
    if (call.failure && !(call.isStream && call.failure.kind === "reset")) {
      throw stopFor(call.failure, step.line);
    }
    if (asked.length > 0 && call.status === 202) {
      await this.#sharedStream()?.until(() => this.#messages(sent).length > 0, ms);
    }
  }

  /** Over HTTP+SSE, every response arrives on the one stream that named the endpoint. */
  #sharedStream(): HttpCall | undefined {
    const namesEndpoint = ({ call }: Sent) => eventsOf(call)[0]?.event === "endpoint";
    return this.#sent.findLast(namesEndpoint)?.call;
  }

  #messages({ call, asked }: Sent): Message[] {
    if (call.status !== 202 || call.messages.length > 0) return call.messages;
    const shared = this.#sharedStream()?.messages ?? [];
    return shared.filter((message) => isResponse(message) && asked.includes(idKey(message.id)));
  }

  #answer(sent: Sent): Answer {
    const { step, call, asked } = sent;
    const messages = this.#messages(sent);
    return {
      name: step.name ?? null,
      status: call.status ?? null,
      headers: headerMap(call.headers),
      body: call.body,
      messages: messages.map(({ value }) => value),
      response: responseTo(asked, messages),
      events: eventsOf(call).map(({ data, event, id }) => ({ data, event, id })),
      exit: null,
    };
  }

  async #lookUp({ step, select, expression }: Reference, from: Step): Promise<Json | undefined> {
    const sent = this.#sent[step] as Sent;
    const value = () => select(this.#answer(sent));
    const settled = () =>
      sent.call.status !== undefined && /\.response\.headers\./.test(expression);
    await sent.call.until(() => value() !== undefined || settled(), this.#timeout(from));
    return value();
  }

  async #fill(segments: readonly Segment[], step: Step): Promise<string> {
    let text = "";
    for (const segment of segments) {
      if (segment.kind === "answer") {
        text += spliced(required(await this.#lookUp(segment, step), segment, step.line), text);
      } else if (segment.kind !== "flush") text += segment.text;
    }
    return text;
  }

  async #headers(planned: PlannedStep["headers"], step: Step): Promise<Header[]> {
    const headers: Header[] = [];
    for (const [name, value] of planned) {
      const [only] = value;
      // A server need not issue a session, and then a client sends none.
      if (sameName(name, HEADER.session) && value.length === 1 && only?.kind === "answer") {
        if ((await this.#lookUp(only, step)) === undefined) continue;
      }
      const text = await this.#fill(value, step);
      headers.push([name, sameName(name, "authorization") ? withEncodedLogin(text) : text]);
    }
    return headers;
  }

  #allowed(text: string, { line }: Step): string {
    const url = URL.canParse(text, this.#link.url.href) ? new URL(text, this.#link.url) : undefined;
    if (url && this.origins.has(url.origin)) {
      url.username = url.password = url.hash = "";
      return url.href;
    }
    throw new Stop(
      "inconclusive",
      `The request on line ${line} goes to ${url?.origin ?? "no URL"}, which is not the server that was named.`,
      "Write that address in the file, and run it without --against.",
    );
  }
}

/** Both editors take `Basic user password` and `Basic user:password`, and encode them. */
function withEncodedLogin(value: string): string {
  const [, user, password] = /^Basic +([^\s:]+)(?::| +)(.+)$/.exec(value) ?? [];
  return user ? `Basic ${Buffer.from(`${user}:${password}`).toString("base64")}` : value;
}
