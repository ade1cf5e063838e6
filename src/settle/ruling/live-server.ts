/** Prepares a live reducer, and says what became of one that could not be held. */
import { DEFAULT_START_TIMEOUT_MS, DEFAULT_TIMEOUT_MS } from "../../client/link.ts";
import { isHttp, type Target } from "../../client/target.ts";
import { WitnessError } from "../../errors.ts";
import type { Problem } from "../../results/run.ts";
import { plural } from "../../report/outline.ts";
import { header, type Header } from "../../wire/headers.ts";
import type { PlacedBreach } from "../read/breaches.ts";
import type { SessionFile } from "../read/session-file.ts";
import { usesHttpSse, type Dispute } from "../outcome/dispute.ts";
import { hear } from "./by-reduction.ts";
import type { SettleOptions } from "../options.ts";
import { ownHeaders } from "../play/play.ts";
import { ReplaysStopped, Replays } from "../play/replays.ts";
import type { Ruling } from "./ruling.ts";
import { madeSafe, safetyNotes } from "../play/safety.ts";
import type { ReplayScript } from "../play/script.ts";
import { liveTools } from "../play/live-tools.ts";
import { capabilitiesIn } from "../read/turns.ts";

/** Where the file shows no answer, we wait as long as the client did, but no less than this. */
const LEAST_PATIENCE_MS = 2000;

export class LiveServer {
  readonly own: Header[];
  readonly #sides: Replays[] = [];

  constructor(
    readonly target: Target,
    private readonly dispute: Dispute,
    private readonly options: SettleOptions,
  ) {
    this.own = isHttp(target) ? ownHeaders(target) : [];
    if (isHttp(target) === (dispute.turn.url !== undefined)) return;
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

  get replays(): number {
    return this.#sides.reduce((sum, { count }) => sum + count, 0);
  }

  get calls(): { tool: string; times: number }[] {
    const times = new Map<string, number>();
    for (const [tool, count] of this.#sides.flatMap(({ calls }) => [...calls]))
      times.set(tool, (times.get(tool) ?? 0) + count);
    return [...times].map(([tool, count]) => ({ tool, times: count }));
  }

  /** `filed` is the ruling on the file alone, which stands where no replay can be made. */
  async hear(
    file: SessionFile,
    recorded: ReplayScript,
    breaches: PlacedBreach[],
    filed: Ruling,
  ): Promise<Ruling> {
    const unheard = (problem: Problem): Ruling => ({
      ...filed,
      problem,
      liveRunWouldAdd: undefined,
      sentences: [
        "No replay shows the failure, so this is a ruling on the file alone.",
        ...filed.sentences,
      ],
    });
    if (usesHttpSse(this.dispute, file.turns)) {
      return unheard({
        cause:
          "The session uses the HTTP+SSE transport of 2024-11-05, which settle does not replay.",
        next: "Test the server with `mcp-witness check`.",
      });
    }
    const last = recorded.steps.at(-1);
    if (last?.verb === "POST" && last.body === undefined && file.header.source !== "record") {
      return unheard({
        cause: "The file lacks the body of the failing request.",
        next: "Export it again with content, or use `mcp-witness record`.",
      });
    }
    const { revision } = recorded;
    const { allowTools: allowed = [], upstream, repeat } = this.options;
    const callsTools = recorded.steps.some(({ body }) => /tools\\?\/call/.test(body ?? ""));
    const surveyed = typeof upstream === "object" ? upstream : this.target;
    const tools = callsTools ? await liveTools(surveyed, revision, this.options) : new Map();
    const safe = madeSafe(recorded, { tools, allowed });
    const flags = safe.barred.map((name) => `--allow-tool ${name}`).join(" ");
    const barred = {
      cause: "The failing request may write, so it was not replayed.",
      next: `If it is safe to send it many times, add ${flags}.`,
    };
    if (!safe.script) return unheard(barred);

    const replays = this.#side(this.target, file);
    try {
      const ruling = await hear({
        replays,
        behind: typeof upstream === "object" ? this.#side(upstream, file) : undefined,
        script: safe.script,
        style: { revision, spelling: "usual", tools, own: this.own },
        recorded: this.dispute.symptom,
        capabilities: capabilitiesIn(this.dispute.session),
        standIn: safe.barred.length > 0,
        broken: breaches
          .filter(({ result }) => result.party === "client")
          .map(({ result }) => result.check),
        caseUnknown: file.header.blind.includes("header-case"),
        repeat,
      });
      if (!ruling && safe.barred.length > 0) return unheard(barred);
      const heard = ruling ?? this.#unreproduced(replays, filed);
      return { ...heard, notes: [...safetyNotes(safe), ...(heard.notes ?? [])] };
    } catch (error) {
      if (error instanceof ReplaysStopped) return unheard(error.problem);
      throw error;
    } finally {
      await replays.close();
    }
  }

  #side(target: Target, { endsAt }: SessionFile): Replays {
    const {
      timeoutMs,
      startTimeoutMs: startMs = DEFAULT_START_TIMEOUT_MS,
      signal,
      onProgress,
    } = this.options;
    const { turn, symptom } = this.dispute;
    const waited = symptom.kind === "silence" ? (turn.endedAt ?? endsAt) - turn.at : Infinity;
    const answerMs = timeoutMs ?? Math.min(DEFAULT_TIMEOUT_MS, Math.max(LEAST_PATIENCE_MS, waited));
    const replays = new Replays(target, { answerMs, startMs, bootMs: 0 }, signal, () =>
      onProgress?.(this.replays),
    );
    this.#sides.push(replays);
    return replays;
  }

  #unreproduced(replays: Replays, filed: Ruling): Ruling {
    const { turn, symptom } = this.dispute;
    const made = replays.latest ? replays.runsOf(replays.latest.steps).length : 0;
    const pathOf = (url: string) => (URL.canParse(url) ? new URL(url).pathname : url);
    const path =
      isHttp(this.target) &&
      turn.url !== undefined &&
      pathOf(turn.url) !== pathOf(this.target.url) &&
      pathOf(turn.url);
    const signedIn = header(turn.step.headers, "authorization") !== undefined;
    const hint =
      [401, 403].includes(symptom.status ?? 0) && signedIn
        ? "The replays use your credentials, so look at the client's."
        : path && symptom.status && symptom.status < 500
          ? `The client used the path ${path}, and the replays used yours. Give --against the client's.`
          : "The server may have been mended, the client may have gone through a proxy, or the failure is rare: try a higher --repeat.";
    const inFile = filed.results?.length ? ["As for the file alone:", ...filed.sentences] : [];
    return {
      party: "undetermined",
      sentences: [
        `The failure does not reproduce: the client's session worked in ${plural(made, "replay")} of ${made}.`,
        ...inFile,
      ],
      attempts: { made, failed: 0 },
      cases: filed.cases?.map((repro) => ({ ...repro, result: undefined })),
      problem: { cause: "The failure does not reproduce against this server.", next: hint },
    };
  }
}
