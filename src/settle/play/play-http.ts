import type { Failure } from "../../client/failure.ts";
import type { HttpCall } from "../../client/http-call.ts";
import { HttpLink } from "../../client/http.ts";
import { sleep, type LinkOptions } from "../../client/link.ts";
import { basicLogin } from "../../client/route.ts";
import { headersOf, type HttpTarget } from "../../client/target.ts";
import { HEADER, MEDIA } from "../../spec/names.ts";
import { header, type Header } from "../../wire/headers.ts";
import { stringAt, type JsonObject } from "../../wire/json.ts";
import { splitCredential } from "../reduce/by-hand.ts";
import { issuedBy } from "../outcome/dispute.ts";
import type { Patience, Player } from "./play.ts";
import { hasSlot, SLOT } from "../../script/slots.ts";
import { BRIEF_WAIT_MS, INITIALIZE, methodOf, type Step } from "../../script/step.ts";
import { isWaiting, type Turn, type TurnReader } from "../read/turns.ts";

const MOST_RESUMPTIONS = 5;

/** The user's headers, with the login that the URL may hold. */
export function ownHeaders(target: HttpTarget): Header[] {
  const given = headersOf(target);
  const login = header(given, "authorization") ? undefined : basicLogin(new URL(target.url));
  return login ? [...given, ["Authorization", login]] : given;
}

export class HttpPlayer implements Player {
  failure: Failure | undefined;
  readonly #link: HttpLink;
  readonly #sent: { step: Step; call: HttpCall; turn: Turn }[] = [];

  constructor(
    private readonly target: HttpTarget,
    private readonly options: LinkOptions,
    private readonly reader: TurnReader,
  ) {
    this.#link = new HttpLink(target, options);
  }

  async send(steps: Step[], patience: Patience): Promise<Turn[]> {
    for (const [index, step] of steps.entries()) {
      if (step.pauseMs > 0) await sleep(step.pauseMs, this.options.signal);
      const headers = step.headers.flatMap((line) => this.#filled(line));
      // A tool is never called twice for one step; anything else may meet a stale connection.
      const resend = methodOf(step) !== "tools/call";
      const call = this.#link.send({
        method: step.verb,
        headers,
        body: step.body,
        anonymous: true,
        resend,
      });
      const turn = this.reader.turns.at(-1) as Turn;
      turn.step.pauseMs = step.pauseMs;
      this.#sent.push({ step, call, turn });
      const next = steps[index + 1];
      const briefly = next && (step.open || step.verb === "GET");
      if (!next?.early) await this.#await(call, turn, briefly ? BRIEF_WAIT_MS : patience.answerMs);
      this.failure = call.failure;
      if (call.failure?.unsent) break;
    }
    return this.#sent.map(({ turn }) => turn);
  }

  async #await(call: HttpCall, turn: Turn, ms: number): Promise<void> {
    const listens = methodOf(turn.step) === "subscriptions/listen";
    await call.until(() => call.isStream && (listens || !isWaiting(turn)), ms);
    // A server may close a stream early, and leave the client to ask for the rest.
    let stream = call;
    for (let count = 0; count < MOST_RESUMPTIONS && stream.over && isWaiting(turn); count++) {
      const event = stream.items.findLast((item) => item.kind === "event" && item.id);
      if (event?.kind !== "event" || stream.messages.some((one) => !("method" in one))) return;
      const retry = stream.items.findLast((item) => item.kind === "retry");
      await sleep(Math.min(retry?.ms ?? 0, ms), this.options.signal);
      stream = this.#aside("GET", [
        ["Accept", MEDIA.sse],
        [HEADER.lastEventId, event.id ?? ""],
      ]);
      await stream.until(() => !isWaiting(turn), ms);
    }
  }

  reply(message: JsonObject): void {
    const headers: Header[] = [
      ["Content-Type", MEDIA.json],
      ["Accept", `${MEDIA.json}, ${MEDIA.sse}`],
    ];
    this.#aside("POST", headers, JSON.stringify(message));
  }

  /** A request that is no step of the session, but that a well-behaved client makes. */
  #aside(method: string, given: Header[], body?: string): HttpCall {
    const session: Header[] = [
      [HEADER.session, SLOT.session],
      [HEADER.version, SLOT.version],
    ];
    const headers = [...given, ...session.flatMap((line) => this.#filled(line))];
    return this.#link.send({ method, headers, body });
  }

  async close(): Promise<void> {
    const gone = this.failure?.unsent || this.options.signal?.aborted;
    if (!gone && this.#session().id !== undefined)
      await this.#aside("DELETE", []).head(BRIEF_WAIT_MS);
    this.#link.close();
  }

  #session(): { id?: string; version?: string } {
    const opened = this.#sent
      .filter(({ step }) => methodOf(step) === INITIALIZE)
      .map(({ turn }) => turn);
    const versions = opened.map(({ responses }) =>
      stringAt(responses[0]?.message.value, "result", "protocolVersion"),
    );
    return { id: opened.map(issuedBy).findLast(Boolean), version: versions.findLast(Boolean) };
  }

  /** A header that needs what this session lacks, such as a session id, is left out. */
  #filled([name, template]: Header): Header[] {
    if (!hasSlot(template)) return [[name, template]];
    const { id, version } = this.#session();
    const own = header(ownHeaders(this.target), name);
    const values: [string, string | undefined][] = [
      [SLOT.session, id],
      [SLOT.lowerSession, id?.toLowerCase()],
      [SLOT.upperSession, id?.toUpperCase()],
      [SLOT.version, version],
      [SLOT.credential, own && splitCredential(own)[1]],
      [SLOT.host, this.#link.url.host],
      [SLOT.length, "0"],
    ];
    const value = values.reduce(
      (text, [slot, live]) => (live === undefined ? text : text.split(slot).join(live)),
      template,
    );
    return hasSlot(value) ? [] : [[name, value]];
  }
}
