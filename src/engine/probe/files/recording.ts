/** One start of the probe: its scenario runs, its capture, and the report that grows with them. */
import { basename } from "node:path";
import type { Frame } from "../../../capture/frames.ts";
import { Redactor } from "../../../capture/redact.ts";
import { Tape, type Channel } from "../../../capture/tape.ts";
import { captureHeader, CaptureWriter } from "../../../capture/writer.ts";
import { WitnessError } from "../../../errors.ts";
import { MIB } from "../../../files.ts";
import type { Report } from "../../../results/report.ts";
import { Habits } from "../../judge/habits.ts";
import type { ProbeOptions, ProbeSetup } from "../options.ts";
import type { Scenario } from "../scenario.ts";
import { ScenarioRun } from "../scenario-run.ts";
import { reportOf, type ProbeState } from "./report.ts";
import { mergeRuns } from "./merge.ts";
import { ReportStore } from "./store.ts";

const WINDOW_MS = 2500;
const SAVE_DELAY_MS = 100;
/** Where a flood stops being recorded. */
const MOST = { frames: 200_000, characters: 256 * MIB };

export class ProbeRecording {
  readonly state: ProbeState;
  readonly #redactor = new Redactor();
  readonly #tape = new Tape((frame) => this.#record(frame));
  readonly #store: ReportStore | undefined;
  readonly #capture: CaptureWriter | undefined;
  readonly #used = { frames: 0, characters: 0 };
  /** The run whose frame is on its way through the tape. */
  #writer: ScenarioRun | undefined;
  #timer: NodeJS.Timeout | undefined;
  #closed = false;

  constructor(
    private readonly setup: ProbeSetup,
    private readonly options: ProbeOptions,
    private readonly scripted: boolean,
  ) {
    const { out, conditions } = options;
    const { startedAt } = this.#tape;
    const scenarioRuns: ScenarioRun[] = [];
    this.state = {
      catalogue: setup.catalogue,
      startedAt,
      method: scripted ? "probe, scripted" : "probe, by hand",
      conditions,
      scenarioRuns,
      others: (name) => scenarioRuns.findLast(({ scenario }) => scenario.name === name),
      unconfirmed: new Set(),
      needless: new Map(),
      habits: new Habits("client"),
      notes: [],
    };
    if (out === undefined) return;
    this.#store = new ReportStore(setup.catalogue, out, scripted);
    const { capturePath } = this.#store;
    const header = captureHeader("probe", { startedAt });
    this.#capture = new CaptureWriter(capturePath, header, this.#redactor);
    this.state.notes.push(`The traffic is in ${basename(capturePath)}.`);
  }

  /** A new run, and the tape for its traffic. */
  scenarioRun(scenario: Scenario): { scenarioRun: ScenarioRun; tape: Pick<Tape, "open"> } {
    const scenarioRun = new ScenarioRun(scenario, {
      scripted: this.scripted,
      rules: this.setup.catalogue.rules,
      windowMs: this.options.windowMs ?? WINDOW_MS,
      habits: this.state.habits,
      onChange: () => this.#saveSoon(),
    });
    this.state.scenarioRuns.push(scenarioRun);
    const open = (): Channel => {
      const channel = this.#tape.open();
      return (frame) => {
        this.#writer = scenarioRun;
        if (!scenarioRun.ending) channel(frame);
      };
    };
    return { scenarioRun, tape: { open } };
  }

  /** Rewrites the report, and returns it. */
  save(finish: (report: Report) => Report = (report) => report): Report {
    const own = this.#redactor.value(reportOf(this.state));
    const report = this.#store?.save(own, finish) ?? finish(mergeRuns(this.setup.catalogue, [own]));
    this.options.onReport?.(report);
    return report;
  }

  close(): Report {
    this.#closed = true;
    clearTimeout(this.#timer);
    for (const scenarioRun of this.state.scenarioRuns) scenarioRun.end("stopped");
    this.#capture?.close();
    return this.save(this.setup.finish);
  }

  #record(frame: Frame): void {
    const used = this.#used;
    used.characters +=
      "text" in frame || "base64" in frame ? (frame.text ?? frame.base64 ?? "").length : 0;
    if (++used.frames > MOST.frames || used.characters > MOST.characters) {
      this.state.notes.push("The client sent more than the probe records, so it stopped there.");
      for (const scenarioRun of this.state.scenarioRuns) scenarioRun.end("limit");
      return;
    }
    if (this.#capture) this.#capture.write(frame);
    else this.#redactor.learn(frame);
    this.#writer?.push(frame);
  }

  #saveSoon(): void {
    if (this.#closed || this.#timer || (!this.#store && !this.options.onReport)) return;
    // Saving takes time from the measurement, which a scripted run has no need to spend.
    this.#timer = setTimeout(
      () => {
        this.#timer = undefined;
        try {
          this.save();
        } catch (error) {
          // A file that cannot be written now may be writable later, and `close` reports it if not.
          if (!(error instanceof WitnessError)) throw error;
        }
      },
      this.scripted ? 10 * SAVE_DELAY_MS : SAVE_DELAY_MS,
    );
  }
}
