export { EXIT, WitnessError, type ExitCode } from "./errors.ts";
export { REVISIONS, type Era, type Revision, type Transport } from "./spec/revisions.ts";
export type { Exchange, HttpExchange, StdioExchange } from "./capture/exchange.ts";
export type { Report } from "./judge/format/report.ts";
export type { Evidence, Party, Result, Verdict } from "./judge/format/result.ts";
export { exitCodeOf } from "./judge/summary.ts";
export type { HttpTarget, StdioTarget, Target } from "./client/target.ts";
export { fixtureOf, writeFixtures, type FixtureFiles } from "./report/fixture.ts";
