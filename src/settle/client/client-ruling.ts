/** From the smallest answer that a client fails on, to whose fault that is. */
import type { Exchange } from "../../capture/exchange.ts";
import type { Frame } from "../../capture/frames.ts";
import { Transcript } from "../../capture/transcript.ts";
import { httpClauses } from "../../checks/http/clauses.ts";
import { answerAccepted } from "../../checks/settle/answer-accepted.ts";
import { jsonSchemaClauses } from "../../checks/tools/json-schema-clauses.ts";
import { broken, resultOf } from "../../engine/outcome.ts";
import { holdsPlaceholder } from "../../placeholders.ts";
import type { Result } from "../../results/result.ts";
import type { Clause } from "../../spec/clause.ts";
import type { Revision } from "../../spec/revisions.ts";
import { casesOfResult } from "../ruling/repro-case.ts";
import type { Ruling } from "../ruling/ruling.ts";
import type { ClientRun } from "./client-run.ts";
import { keyOf, labelOf } from "./recorded.ts";
import { complaintIn } from "./same-failure.ts";
import type { Cause, TrialOutcome } from "./trial.ts";

/** What the trial showed where it cannot name a party. The recording is then settled as a file. */
export interface Referral {
  found: string[];
  differences?: Ruling["differences"];
}

const KEPT_OF_OUTPUT = 2000;

/** Completes "The client …". */
export function failureText({ failure, output }: ClientRun): string {
  const line = complaintIn(output);
  const quoted = line && line.length > 200 ? `${line.slice(0, 199)}…` : line;
  return `${failure?.how ?? "worked"}${quoted ? ` (${quoted})` : ""}`;
}

function describe({ answer, feature, count, limit }: Cause, bytes: number): string {
  const where = `the answer to ${labelOf(answer)} has`;
  if (count !== undefined) {
    const list =
      feature.kind === "group" && feature.phrase.startsWith(".") ? ` in ${feature.phrase}` : "";
    return `${where} ${count} entries${list}, at a size of ${bytes} bytes (with one fewer it works)`;
  }
  if (!limit) return `${where} ${feature.phrase}`;
  const unit = feature.amount?.unit;
  const what = unit === "ms" ? feature.phrase : `a long string at ${feature.path}`;
  return `${where} ${what} (it fails at ${limit.fails} ${unit} and not at ${limit.works})`;
}

/** The handshake, and the last exchange of this kind. */
function exchangesTo(label: string, frames: Frame[]): Exchange[] {
  let found: Exchange[] = [];
  const transcript = new Transcript({ source: "record" }, (event) => {
    const isAsked =
      event.type === "message"
        ? event.from === "client" && labelOf(keyOf(event.message)) === label
        : event.type === "request" && event.exchange.request.method === label;
    if (isAsked) found = [...new Set([...event.session.opening, event.exchange])];
  });
  for (const frame of frames) transcript.push(frame);
  transcript.end();
  return found;
}

/** A MUST that obliges the client to take what it failed on, if there is one. */
function dutyFor(causes: Cause[], smallest: string): Clause | undefined {
  const [first] = causes;
  if (causes.some(({ count, limit, answer }) => count || limit || answer !== first?.answer))
    return undefined;
  const overHttp = first?.answer.head !== undefined;
  if (overHttp && causes.every(({ feature }) => feature.kind === "framing"))
    return httpClauses.bothAnswersRead;
  // A client may refuse another dialect, a reference to elsewhere, and an unusable header annotation.
  // Regular expressions differ between languages, and JSON Schema only recommends one flavour.
  const mayRefuse = /"\$schema"|"\$ref":"[^#]|"x-mcp-header"|"pattern(Properties)?":/.test(
    smallest,
  );
  const inSchema = causes.every(({ feature }) => feature.kind === "schema");
  return inSchema && !mayRefuse ? jsonSchemaClauses.defaultSupported : undefined;
}

export interface JudgedRecording {
  frames: Frame[];
  revision: Revision | undefined;
  /** What the rules find against the server in the recording. */
  breaches: Result[];
}

export function ruleOn(outcome: TrialOutcome, recorded: JudgedRecording): Ruling | Referral {
  const { smallest, causes, control, mended, attempts, controlAttempts } = outcome;
  const [first] = causes;
  if (!first || !control) {
    return {
      found: [
        "It also fails when every answer is made as plain as it can be, so no part of an answer was found to be the cause.",
      ],
    };
  }
  const label = labelOf(first.answer);
  const served = smallest.script.answers.filter((answer) => labelOf(answer) === label);
  const text = served.flatMap(({ parts }) => parts.map((part) => part.text)).join("");
  const described = causes.map((cause) => describe(cause, Buffer.byteLength(text)));
  const when = described.join(", and ");
  const found = `It fails in the same way when ${when}, with all else made plain.`;
  const controlled = `Without that it ${control.likeness === "works" ? "works" : "gets further"}.`;
  const undetermined = (cause: string, next: string): Ruling => ({
    party: "undetermined",
    sentences: [found, cause],
    attempts,
    problem: { cause, next },
  });

  if (attempts.failed < attempts.made || controlAttempts.failed > 0) {
    return undetermined(
      `That did not hold when repeated: the client failed ${attempts.failed} of ${attempts.made} times with it, and ${controlAttempts.failed} of ${controlAttempts.made} without.`,
      "Make the client fail the same way each time, or raise --timeout if it is slow.",
    );
  }
  const referral = {
    found: [found, controlled],
    differences: described.map((description) => ({ description })),
  };
  // A client is free to give up on an error, and to set its own deadline.
  if (causes.some(({ feature }) => feature.kind === "no-result" || feature.kind === "delay"))
    return referral;
  if (causes.some(({ feature }) => holdsPlaceholder(feature.phrase))) {
    return undetermined(
      "That value is a placeholder for a secret, and not what the server sent.",
      "Try the server with test data that holds no secret.",
    );
  }
  const { revision } = recorded;
  if (!revision) {
    return undetermined(
      "The session is in no revision that we know, so we cannot say whether that answer conforms.",
      "Record it from the start, in a revision that `mcp-witness list` knows.",
    );
  }

  const decisive = smallest.breaches.filter(({ check }) =>
    causes.some(({ lacking }) => lacking.breaches.every((other) => other.check !== check)),
  );
  const asRecorded = decisive.flatMap(
    ({ check }) =>
      [...recorded.breaches, ...outcome.completedBreaches].find(
        (result) => result.check === check,
      ) ?? [],
  );
  const faults = asRecorded.filter(({ verdict }) => verdict === "fail");
  const notes =
    mended && mended.likeness !== "works" && mended.likeness !== "further"
      ? [
          `With only that removed from the recorded answers, the client still fails: it ${failureText(mended)}. Mend this cause, and settle again.`,
        ]
      : [];
  const [fault] = faults;
  if (fault) {
    return {
      party: "server",
      sentences: [
        found,
        controlled,
        `That answer breaks a MUST, so the server is at fault: ${fault.message}`,
      ],
      differences: described.map((description) => ({
        description,
        party: "server",
        clause: fault.clause,
      })),
      results: faults.map((result) => ({ ...result, attempts })),
      attempts,
      cases: faults.flatMap(casesOfResult),
      notes,
    };
  }
  if (decisive.some(({ verdict }) => verdict === "fail")) {
    return undetermined(
      "That answer breaks a rule as we played it, but not in the recording.",
      "Run `mcp-witness judge` on the recording, and settle it without --client.",
    );
  }

  if (causes.some(({ feature }) => feature.flawed)) {
    // What is left of a flawed answer may break no rule, where the whole of it does.
    if (recorded.breaches.some(({ verdict }) => verdict === "fail")) return referral;
    return undetermined(
      "The specification does not provide for such an answer, so the client need not accept it. No rule of ours reports it.",
      "Change the server's answer, and run the client again.",
    );
  }

  const paths = causes.map(({ feature }) => feature.path ?? "");
  const isFormat = (path: string) => /\.outputSchema\b.*\.format$/.test(path);
  if (paths.some(isFormat) && paths.some((path) => path.includes(".structuredContent"))) {
    return undetermined(
      "The server's value does not have the format that its own outputSchema names. JSON Schema lets a validator enforce a format or not, so neither side breaks a MUST.",
      "Have the server send a value in that format, or drop `format` from the outputSchema.",
    );
  }

  const evidence = {
    trial: exchangesTo(label, smallest.frames),
    control: exchangesTo(label, control.frames),
    contrast: {
      works: `without it → ${control.likeness === "works" ? "works" : "gets further"}`,
      fails: `${first.feature.phrase} → ${smallest.failure?.how}`,
    },
    path: first.feature.path,
    stderr: smallest.output.slice(-KEPT_OF_OUTPUT) || undefined,
  };
  const message = `The client ${smallest.failure?.how} when ${when}.`;
  const atMost = smallest.failure?.by === "hang" ? "warn" : undefined;
  const clause = dutyFor(causes, text);
  const result = resultOf(
    answerAccepted,
    revision,
    broken(message, { evidence, attempts, clause, atMost }),
  );
  const discouraged = asRecorded.map(
    ({ message }) => `The server also breaks a SHOULD here: ${message}`,
  );
  return {
    party: "client",
    sentences: [
      found,
      controlled,
      "That answer breaks no MUST, and what a server may send a client has to accept, so the client is at fault.",
      ...discouraged,
    ],
    differences: described.map((description) => ({
      description,
      party: "client",
      clause: result.clause,
    })),
    results: [result, ...asRecorded],
    attempts,
    cases: avoidance(first, exchangesTo(label, recorded.frames), result),
    notes,
  };
}

/** A case that is red for as long as the server still sends the member that the client fails on. */
function avoidance({ feature: { path, mark } }: Cause, trial: Exchange[], result: Result) {
  if (path === undefined || mark === undefined) return [];
  const assertion = `all(.messages[]; (try ${path} catch null) != ${mark})`;
  return casesOfResult({ ...result, evidence: { trial, assertion, marks: [mark] } });
}
