/** The server that the user has named, with the sessions that may be sent to it. */
import { DEFAULT_START_TIMEOUT_MS, DEFAULT_TIMEOUT_MS } from "../../client/link.ts";
import { isHttp, type Target } from "../../client/target.ts";
import { WitnessError } from "../../errors.ts";
import type { Problem } from "../../results/run.ts";
import { DISCOVER, INITIALIZE, INITIALIZED, type Step } from "../../script/step.ts";
import { eraOf, type Revision } from "../../spec/revisions.ts";
import type { Header } from "../../wire/headers.ts";
import type { JsonObject } from "../../wire/json.ts";
import type { SettleOptions } from "../options.ts";
import { waitedMs, type Dispute } from "../outcome/dispute.ts";
import type { SessionFile } from "../read/session-file.ts";
import { pathOf } from "../read/turns.ts";
import { handMessage, handStep, handStream, type ByHandStyle } from "../reduce/by-hand.ts";
import { SessionVariants } from "../reduce/variants.ts";
import { liveTools, whyDown } from "./live-tools.ts";
import { ownHeaders } from "./play.ts";
import { Replays } from "./replays.ts";
import { madeSafe, type SafeScript } from "./safety.ts";
import { addressed, scriptOf, type ReplayScript } from "./script.ts";

/** Where the file shows no answer, we wait as long as the client did, but no less than this. */
const LEAST_WAIT_MS = 2000;

export class LiveServer {
  /** The address that the user gave with `--against`, or the command. */
  readonly front: Replays;
  /** The same server without its proxy. */
  readonly direct?: Replays;
  readonly script: ReplayScript;
  /** Long enough to tell a slow answer from none. */
  readonly longWaitMs: number;
  readonly #own: Header[];
  #tools?: Promise<Map<string, JsonObject>>;

  constructor(
    readonly target: Target,
    private readonly file: SessionFile,
    dispute: Dispute,
    readonly options: SettleOptions,
    /** The server has had the client's tool calls, so even those that only read are left out. */
    readonly callsMade = false,
  ) {
    assertSameTransport(target, dispute);
    const { upstream, timeoutMs, signal, onProgress } = options;
    this.#own = isHttp(target) ? ownHeaders(target) : [];
    this.script = this.scriptFor(dispute);
    const waited = waitedMs(dispute.turn, file);
    const silent = dispute.symptom.kind === "silence";
    const usualMs = Math.max(LEAST_WAIT_MS, silent ? waited : Infinity);
    const answerMs = timeoutMs ?? Math.min(DEFAULT_TIMEOUT_MS, usualMs);
    this.longWaitMs = timeoutMs ?? Math.max(DEFAULT_TIMEOUT_MS, 2 * waited);
    const startMs = options.startTimeoutMs ?? DEFAULT_START_TIMEOUT_MS;
    const replaysTo = (side: Target) =>
      new Replays(side, { answerMs, startMs, bootMs: 0 }, signal, () => onProgress?.(this.replays));
    this.front = replaysTo(target);
    this.direct = typeof upstream === "object" ? replaysTo(upstream) : undefined;
  }

  get replays(): number {
    return this.front.count + (this.direct?.count ?? 0);
  }

  get calls(): { tool: string; times: number }[] {
    const times = new Map(this.front.calls);
    for (const [tool, count] of this.direct?.calls ?? [])
      times.set(tool, (times.get(tool) ?? 0) + count);
    return [...times].map(([tool, count]) => ({ tool, times: count }));
  }

  /** The path of the URL that the user gave. */
  get path(): string | undefined {
    return isHttp(this.target) ? pathOf(this.target.url) : undefined;
  }

  scriptFor(dispute: Dispute): ReplayScript {
    const script = scriptOf(dispute, this.file.header, this.#own, this.options.maxPauseMs);
    return { ...script, path: redirectedPath(this.target, this.file, dispute) };
  }

  async style(script = this.script): Promise<ByHandStyle> {
    const { revision, steps } = script;
    const calls = steps.some(({ body }) => /tools\\?\/call/.test(body ?? ""));
    const listed = this.direct?.target ?? this.target;
    const tools = calls
      ? await (this.#tools ??= liveTools(listed, revision, this.options))
      : new Map<string, JsonObject>();
    return { revision, spelling: "usual", tools, own: this.#own };
  }

  async whyDown(): Promise<Problem | undefined> {
    return whyDown(this.target, (await this.style()).revision, this.options);
  }

  /** The script without the steps that may write, or whose body the file lacks. */
  async safe(script = this.script): Promise<SafeScript> {
    const { tools } = await this.style(script);
    const last = script.steps.at(-1);
    if (last?.bodyUnknown) return { script: undefined, skipped: [], barred: [] };
    const steps = script.steps.filter(({ bodyUnknown }) => !bodyUnknown);
    const allowed = this.options.allowTools ?? [];
    return madeSafe({ ...script, steps }, { tools: this.callsMade ? new Map() : tools, allowed });
  }

  /** The client's own steps. Undefined if the last of them may not be sent. */
  async recorded({ pauses = false, script = this.script } = {}): Promise<Step[] | undefined> {
    const safe = await this.safe(script);
    if (!safe.script || safe.barred.length > 0) return undefined;
    const [only] = safe.script.steps;
    if (only?.verb === "GET" && safe.script.steps.length === 1) return [{ ...only, closeAfter: 1 }];
    const variants = new SessionVariants(safe.script, await this.style(script));
    return variants.stepsWith(
      variants.differences.filter(({ kind }) => pauses || kind !== "pause"),
    );
  }

  /** The first request of a session in this revision, on Streamable HTTP or stdio. */
  greeting(revision: Revision = this.script.revision): Step {
    return this.#step(eraOf(revision) === "modern" ? DISCOVER : INITIALIZE, 1, revision);
  }

  /** The GET that opens an HTTP+SSE session, up to its first event. */
  stream(): Step {
    return { ...handStream(this.#plainStyle(this.script.revision)), closeAfter: 1 };
  }

  /** A by-hand session on the client's transport: the handshake, and then these requests. */
  byHand(methods: string[]): Step[] {
    const { revision } = this.script;
    const requests = methods.map((method, at) => this.#step(method, at + 2, revision));
    const handshake = [this.greeting(), this.#step(INITIALIZED, undefined, revision)];
    const steps = eraOf(revision) === "legacy" ? [...handshake, ...requests] : requests;
    return addressed(this.script, steps);
  }

  async close(): Promise<void> {
    await this.front.close();
  }

  #step(method: string, id: number | undefined, revision: Revision): Step {
    const style = this.#plainStyle(revision);
    return handStep(handMessage(method, id, undefined, style), this.script.http, style);
  }

  #plainStyle(revision: Revision): ByHandStyle {
    return { revision, spelling: "usual", tools: new Map(), own: this.#own };
  }
}

/** Where the client went on to, if the user's URL sent it to another path. */
function redirectedPath(target: Target, { turns }: SessionFile, { turn }: Dispute) {
  const given = isHttp(target) ? pathOf(target.url) : undefined;
  const moved = turns.some(
    ({ url, head }) => pathOf(url) === given && (head?.status === 307 || head?.status === 308),
  );
  return moved && !turn.stream && pathOf(turn.url) !== given ? pathOf(turn.url) : undefined;
}

function assertSameTransport(target: Target, { turn }: Dispute): void {
  if (isHttp(target) === (turn.url !== undefined)) return;
  throw isHttp(target)
    ? new WitnessError(
        "The session in the file is on stdio, and the target is a URL.",
        "Put -- and the server's command in place of --against.",
      )
    : new WitnessError(
        "The session in the file is over HTTP, and the target is a command.",
        "Start the server, and give its URL with --against.",
      );
}
