export { EXIT, WitnessError, type ExitCode } from "./errors.ts";
export { REVISIONS, type Era, type Revision, type Transport } from "./spec/revisions.ts";
export type { Exchange, HttpExchange, StdioExchange } from "./capture/exchange.ts";
export type { Report } from "./results/report.ts";
export type { Evidence, Party, Result, Verdict } from "./results/result.ts";
export { exitCodeOf } from "./results/summary.ts";
export type { HttpTarget, StdioTarget, Target } from "./client/target.ts";
export { fixtureOf, writeFixtures, type FixtureFiles } from "./report/fixture.ts";
export type { CaptureHeader, Frame } from "./capture/frames.ts";
export { openCapture, readCapture, type Capture, type WholeCapture } from "./capture/open.ts";
export { Redactor } from "./capture/redact.ts";
export { withQuotes } from "./report/quotes.ts";
export { fetchSpec, type FetchSpecOptions } from "./spec/fetch.ts";
export { toHar } from "./capture/har/write.ts";
export { replay } from "./replay/on-demand.ts";
export type { ReplayOptions } from "./replay/replay.ts";
export { FORMATS, renderReport, type Format } from "./report/formats.ts";
export { readReport } from "./report/stored.ts";
export { reproOf, withRepros, type ReproOptions } from "./report/repro.ts";
export { withBaseline, type GateOptions } from "./report/baseline.ts";
export type { Demo, DemoOptions } from "./api/demo.ts";
export { startDemo } from "./server/demo/start.ts";
export { recordHttp, type RecordHttpOptions } from "./record/proxy.ts";
export { recordStdio, type RecordedProcess, type RecordStdioOptions } from "./record/wrapper.ts";
export { diffFiles, type Diff, type DiffOptions, type DiffRow } from "./diff/diff.ts";
export { judge } from "./engine/judge/load.ts";
export type { JudgeCaptureOptions, Recording } from "./api/judge.ts";
export type { Finding } from "./results/findings.ts";
export { coverage, explain, listChecks } from "./api/on-demand.ts";
export type { CheckEntry, ClauseEntry, Coverage } from "./engine/coverage.ts";
export { matrixOf, renderMatrix, type MatrixFormat, type MatrixOptions } from "./report/matrix.ts";
export type { Matrix } from "./report/matrix/format.ts";
export { addWorkaround, checkWorkarounds } from "./workarounds/on-demand.ts";
export type { EntryFields } from "./workarounds/add.ts";
export type { EntryAudit, LedgerAudit } from "./workarounds/audit.ts";
export type { LedgerEntry } from "./workarounds/format.ts";
export { check } from "./api/check.ts";
export type { CheckOptions, Progress } from "./engine/runner/options.ts";
export { settle } from "./settle/load.ts";
export type { SettleOptions } from "./settle/options.ts";
export type { Settlement } from "./results/settlement.ts";
export { checkFleet, mergeReports } from "./fleet/on-demand.ts";
export type { FleetOptions, FleetProgress } from "./fleet/fleet.ts";
export { assertConforms, type AssertOptions } from "./assert/assert.ts";
export { Caller, type CallerOptions } from "./client/call/caller.ts";
export type { CallOptions, SentCall } from "./client/call/send.ts";
export type { CallAttempt, CallOutcome } from "./client/call/outcome.ts";
export { Watcher, type WatcherOptions } from "./client/watch/watcher.ts";
export type { WatchCounts, WatchEvent } from "./client/watch/events.ts";
export { stageRebinding, type RebindingStage, type Visit } from "./server/demo/rebinding/stage.ts";
export {
  probeClient,
  startProbe,
  type ClientCommand,
  type Probe,
  type ProbeClientOptions,
  type StartProbeOptions,
} from "./engine/probe/index.ts";
