/** Sends steps to a server as one session, over Streamable HTTP, HTTP+SSE or stdio. */
import { messagesSent } from "../capture/pairing.ts";
import type { Answer } from "../client/answer.ts";
import { ENDLESS, MAX_UNASKED, timedOut, type Failure } from "../client/failure.ts";
import { HttpLink } from "../client/http.ts";
import { sleep, type LinkOptions } from "../client/link.ts";
import { StdioLink } from "../client/stdio.ts";
import { isHttp, type Target } from "../client/target.ts";
import { HttpWire } from "../client/wires/http-wire.ts";
import { PipedWire } from "../client/wires/piped.ts";
import { header } from "../wire/headers.ts";
import { isResponse, type Message } from "../wire/jsonrpc.ts";
import type { Line } from "../wire/lines.ts";
import { withSlots } from "./carry.ts";
import { endingDraft, redirected, replyDraft, resumingDraft } from "./chores.ts";
import { SlotValues, Unplayable, type Played } from "./fill.ts";
import { hasSlot } from "./slots.ts";
import { BRIEF_WAIT_MS, ONE_WRITE, writesOf, type Step } from "./step.ts";

export interface PlayerOptions extends LinkOptions {
  /** The origins that steps may go to. The target's alone, unless given. */
  origins?: ReadonlySet<string>;
  /**
   * Also does what no step says but a client must: it replies to the server's requests, resumes a
   * stream that was closed early, and ends the session.
   */
  doesChores?: boolean;
}

export interface Patience {
  /** The wait for each answer. */
  answerMs: number;
  /** What is added to it for a command's first answer. */
  startMs: number;
  /** How long the command was seen to take before it reads. */
  bootMs: number;
  /** Follows redirects as `fetch` does, but only to the origins that are allowed. */
  followRedirects?: boolean;
  /** How long a stream may take to end after its response. */
  lingerMs?: number;
  /** Hears of each request or line once it has left, and again if it is sent again. */
  onSent?: (index: number) => void;
}

/** Long enough for the server to read one write before the next, or the pipe would join them. */
const GAP_MS = 30;
/** How long an error without an id may still turn out to have been meant for a notification. */
const DOUBT_MS = 900;
const MAX_RESENDS = 5;

/** Plays once. On stdio the process starts as soon as the player is made. */
export class Player {
  readonly played: Played[] = [];
  /** The server has sent a JSON-RPC message. */
  heard = false;
  readonly #wire: HttpWire | PipedWire;
  /** What a process wrote before the first step. */
  readonly #early: Line[] = [];

  constructor(
    target: Target,
    private readonly options: PlayerOptions = {},
  ) {
    const wire = isHttp(target)
      ? new HttpWire(new HttpLink(target, options))
      : new PipedWire(new StdioLink(target, options));
    wire.onMessage = (message) => this.#hear(message);
    if (wire instanceof PipedWire) wire.onStray = (line) => this.#keep(line, wire.link);
    this.#wire = wire;
  }

  /** On stdio. */
  get process(): StdioLink | undefined {
    return this.#wire instanceof PipedWire ? this.#wire.link : undefined;
  }

  /** Why the process is gone, or why the last HTTP request came to nothing. */
  get failure(): Failure | undefined {
    return this.process ? this.process.failure : this.played.at(-1)?.answer.call?.failure;
  }

  /** Yields each step once the next may be sent. Throws `Unplayable` at one that cannot be. */
  async *play(steps: readonly Step[], patience: Patience): AsyncGenerator<Played> {
    const unknown = steps.findIndex(({ bodyUnknown }) => bodyUnknown);
    if (unknown !== -1) throw new Unplayable(unknown, { kind: "unknown-body" });
    for (const [index, step] of withSlots(steps).entries()) {
      if (step.pauseMs > 0) await sleep(step.pauseMs, this.options.signal);
      const values = new SlotValues(this.played, index, step.timeoutMs ?? patience.answerMs);
      const wire = this.#wire;
      const turn = { step, index, next: steps[index + 1], values, patience };
      yield await (wire instanceof HttpWire ? this.#request(wire, turn) : this.#write(wire, turn));
    }
  }

  async close(): Promise<void> {
    const wire = this.#wire;
    if (wire instanceof PipedWire) {
      wire.onStray = () => {};
      return wire.close();
    }
    const gone = this.failure?.unsent || this.options.signal?.aborted;
    const ending = this.options.doesChores && !gone && endingDraft(this.played);
    if (ending) await wire.send(ending, {}).call?.head(BRIEF_WAIT_MS);
    await wire.close();
    wire.link.close();
  }

  /** Sends a step, and again after a redirect or with a renewed token. */
  async #request(wire: HttpWire, turn: StepInPlay, resends = 0): Promise<Played> {
    const { step, index, next, values, patience } = turn;
    const { credentials } = wire.link;
    const address = await values.text(step.url ?? "");
    const url = this.#allowed(address, wire.link.url);
    if (!url) {
      const origin = URL.canParse(address) ? new URL(address).origin : undefined;
      throw new Unplayable(index, { kind: "other-origin", origin });
    }
    const text = step.body && (await values.text(step.body));
    await credentials.ready();
    const headers = await values.headers(step.headers, url, credentials.headersFor(url));
    const asked = requestsIn(text);
    const { verb, anonymous } = step;
    const { doesChores } = this.options;
    const message = asked.at(-1)?.value;
    const answer = wire.send(
      { verb, url: url.href, headers, spell: asIs, message, text, anonymous },
      {
        staysOpen: true,
        // An idle connection may have been closed before the request reached the server.
        resend: (doesChores || step.pauseMs > 0) && !text?.includes('"tools/call"'),
        resume: doesChores && message ? (id) => resumingDraft(this.played, id) : undefined,
      },
    );
    const played = (this.played[index] = { step, answer });
    if (step.pauseMs > 0) answer.exchange.pauseMs = step.pauseMs;
    patience.onSent?.(index);
    const { call } = answer;
    if (!call || next?.early) return played;
    if (step.open) call.exchange.keptOpen = true;
    if (step.open && next) await call.head(BRIEF_WAIT_MS);
    else await this.#awaitHttp(played, asked, patience);

    if (resends === MAX_RESENDS) return played;
    if (await credentials.renew(call.exchange)) return this.#request(wire, turn, resends + 1);
    const location = patience.followRedirects && header(call.headers, "location");
    const moved = location && this.#allowed(location, url)?.href;
    const onward = moved && redirected({ ...step, url: moved }, call.exchange);
    return onward ? this.#request(wire, { ...turn, step: onward }, resends + 1) : played;
  }

  async #awaitHttp({ step, answer }: Played, asked: Message[], patience: Patience): Promise<void> {
    const { call } = answer;
    if (!call) return;
    const ms = step.timeoutMs ?? patience.answerMs;
    const { closeAfter } = step;
    const events = () => call.items.filter(({ kind }) => kind === "event").length;
    const enough = () =>
      closeAfter === undefined
        ? (call.isStream || asked.length > 0) && isAnswered(answer, asked)
        : call.status !== undefined && events() >= closeAfter;
    await this.#await(answer, enough, ms);
    if (closeAfter !== undefined) answer.close();
    else if (step.verb === "GET") call.exchange.keptOpen ||= call.isStream || undefined;
    // Over HTTP+SSE the response may overtake the status of its POST.
    else if (call.status === undefined && answer.response) await call.done(ms);
    else if (patience.lingerMs && !step.open) await call.done(patience.lingerMs);
  }

  async #write(wire: PipedWire, turn: StepInPlay): Promise<Played> {
    const { step, index, next, values, patience } = turn;
    const { link } = wire;
    const { line = ONE_WRITE, body: template } = step;
    const text = await values.text(template ?? "");
    // A value may be longer or shorter than its slot, and moves the cuts that follow it.
    const moved = async (cut: number) =>
      Buffer.byteLength(await values.text(Buffer.from(template ?? "").toString("utf8", 0, cut)));
    const cuts = hasSlot(template ?? "") ? await Promise.all(line.cuts.map(moved)) : line.cuts;
    const writes = () => writesOf({ body: text, line: { ...line, cuts } });
    const asked = requestsIn(text);
    const joinsNext = next?.line?.joined;
    const slack = this.heard ? 0 : 2 * patience.bootMs;
    const answer = wire.send(
      {
        verb: "POST",
        headers: [],
        spell: asIs,
        message: asked.at(-1)?.value,
        text,
        writes,
        joinsNext,
      },
      { gapMs: GAP_MS + slack },
    );
    const played = { step, answer };
    this.played.push(played);
    if (step.pauseMs > 0) answer.exchange.pauseMs = step.pauseMs;
    for (const early of this.#early.splice(0)) this.#keep(early, link);
    await wire.written();
    patience.onSent?.(index);
    const firstMs = this.heard ? undefined : patience.answerMs + patience.startMs;
    const ms = firstMs ?? step.timeoutMs ?? patience.answerMs;
    const briefMs = BRIEF_WAIT_MS + 2 * patience.bootMs;
    if (joinsNext) return played;
    if (next && (next.early || asked.length === 0)) await link.until(() => false, GAP_MS + slack);
    // What is no request draws at most a complaint.
    else if (asked.length === 0) await link.until(() => answer.response, briefMs);
    else if (next && step.open) await answer.until(() => isAnswered(answer, asked), briefMs);
    else await this.#await(answer, () => isAnswered(answer, asked), ms);
    if (step.endsInput) {
      link.endInput();
      await link.until(() => false, step.timeoutMs ?? patience.answerMs);
    }
    return played;
  }

  /** An answer that is late gets a `failure`, but is still heard if it comes. */
  async #await(answer: Answer, enough: () => boolean, ms: number): Promise<void> {
    await answer.until(() => enough() || answer.doubtful, ms);
    if (answer.doubtful && !(await answer.until(enough, DOUBT_MS))) {
      answer.response ??= answer.doubtful;
      answer.finish();
    }
    if (!answer.over && !enough()) answer.failure = answer.call?.stalled ?? timedOut(ms);
  }

  #allowed(address: string, base: URL): URL | undefined {
    if (!URL.canParse(address, base.href)) return undefined;
    const url = new URL(address, base);
    url.username = url.password = url.hash = "";
    const own = this.#wire instanceof HttpWire && this.#wire.link.url.origin === url.origin;
    return (this.options.origins?.has(url.origin) ?? own) ? url : undefined;
  }

  #hear(message: Message): void {
    this.heard = true;
    if (message.kind !== "request" || !this.options.doesChores) return;
    const wire = this.#wire;
    const url = wire instanceof HttpWire ? wire.endpoint?.href : undefined;
    wire.send({ ...replyDraft(this.played, message), url }, {});
  }

  /** A line that no request waits for belongs to the latest step. */
  #keep(line: Line, link: StdioLink): void {
    const answer = this.played.at(-1)?.answer;
    const lines = answer?.exchange.transport === "stdio" ? answer.exchange.lines : undefined;
    if ((lines?.push(line.text) ?? this.#early.push(line)) > MAX_UNASKED) void link.close(ENDLESS);
    for (const message of line.messages) answer?.take(message, !answer.request);
  }
}

interface StepInPlay {
  step: Step;
  index: number;
  next: Step | undefined;
  values: SlotValues;
  patience: Patience;
}

const asIs = (name: string) => name;

const requestsIn = (text = "") => messagesSent(text).filter(({ kind }) => kind === "request");

function isAnswered(answer: Answer, asked: Message[]): boolean {
  // A subscription's response comes only when it ends.
  if (answer.request?.method === "subscriptions/listen") return answer.messages.length > 0;
  if (asked.length === 1) return answer.response !== undefined;
  return answer.messages.filter(isResponse).length >= asked.length;
}
