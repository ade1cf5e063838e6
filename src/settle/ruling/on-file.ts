/** What the file alone can settle. */
import type { Result } from "../../results/result.ts";
import { plural } from "../../report/outline.ts";
import { sessionClauses } from "../../checks/sessions/clauses.ts";
import { answerType, typeBreach } from "../../checks/http/answer-type.ts";
import { broken, resultOf } from "../../engine/outcome.ts";
import type { Revision } from "../../spec/revisions.ts";
import { exchangesOf } from "./evidence.ts";
import { HEADER } from "../../spec/names.ts";
import { header, mediaType } from "../../wire/headers.ts";
import { SessionVariants } from "../reduce/variants.ts";
import { distinct, explains, type PlacedBreach } from "../read/breaches.ts";
import type { SessionFile } from "../read/session-file.ts";
import type { Difference } from "../reduce/difference.ts";
import type { Dispute } from "../outcome/dispute.ts";
import { issuedBy } from "../outcome/session.ts";
import { casesOfBreach, recordedCase, toolsListedIn } from "./repro-case.ts";
import { capitalized, type Ruling } from "./ruling.ts";
import type { ReplayScript } from "../play/script.ts";
import { symptomOf } from "../outcome/symptom.ts";
import type { Turn } from "../read/turns.ts";

const SUSPECTS_SHOWN = 12;

const breaks = ({ party, clause, message }: Result) =>
  `The ${party} breaks a MUST (${clause.document}): ${message}`;
const fails = (breaches: PlacedBreach[]) =>
  distinct(breaches).filter(({ verdict }) => verdict === "fail");

/** The client met a 404 for its session, and carried on as if it had not. */
export function ignoredNotFound(
  { symptom }: Dispute,
  { breaches }: SessionFile,
): Ruling | undefined {
  const result = fails(breaches).find(
    ({ clause }) => clause.id === sessionClauses.restartedAfter404.id,
  );
  if (!result || symptom.status !== 404) return undefined;
  return {
    party: "client",
    results: [result],
    sentences: ["A server may end a session.", breaks(result)],
  };
}

/** The server's checks whose breach would make this client lose or mangle a session id. */
function spoilers({ step }: Turn): string[] {
  if (header(step.headers, HEADER.session) !== undefined)
    return ["http/header-not-repeated", "sessions/id-characters"];
  return header(step.headers, "origin") === undefined ? [] : ["sessions/id-exposed-to-pages"];
}

/** A client cannot send back a session id that the server issued in a form it could not take. */
export function excused(ruling: Ruling, dispute: Dispute, file: SessionFile): Ruling {
  const aboutId = ruling.differences?.every(({ description }) =>
    /mcp-session-id/i.test(description),
  );
  const opener = dispute.session.findLast((turn) => issuedBy(turn) !== undefined);
  const marred = file.breaches.find(
    ({ result, turn }) =>
      turn === opener && result.party === "server" && spoilers(dispute.turn).includes(result.check),
  );
  if (ruling.party !== "client" || !aboutId || !marred) return ruling;
  const { result } = marred;
  return {
    party: "server",
    sentences: [
      "The client does not send the session id back as it should, and the way in which the server issued it is why.",
      result.message,
    ],
    differences: ruling.differences?.map(({ description }) => ({
      description,
      party: "server",
      clause: result.clause,
    })),
    results: [result],
    attempts: ruling.attempts,
    cases: casesOfBreach(result, file),
  };
}

/**
 * The rules judge no server that never names a revision, but all revisions ask for the same two
 * types. A web page points to a wrong address, and 202 to HTTP+SSE, so those prove nothing.
 */
function wrongType({ turn, symptom }: Dispute, file: SessionFile, revision: Revision): Result[] {
  const { head, sent, stream } = turn;
  const request = sent.find((message) => message.kind === "request");
  if (symptom.kind !== "no-response" || !head || !request || stream) return [];
  const elsewhere = head.status === 202 || mediaType(head.headers) === "text/html";
  const breach = typeBreach(head, request);
  if (!breach || elsewhere || file.header.blind.includes("headers")) return [];
  const { message, marks, assertion } = breach;
  const evidence = { trial: exchangesOf([turn]), marks, assertion };
  return [
    resultOf(answerType, revision, broken(message, { evidence, attempts: { made: 1, failed: 1 } })),
  ];
}

export function onFile(file: SessionFile, dispute: Dispute, script: ReplayScript): Ruling {
  const { breaches } = file;
  const { session, turn, symptom } = dispute;
  const served = (other: Turn | undefined) =>
    other?.responses[0]?.message.kind === "result" && !symptomOf(other);
  const tolerated = new Set(
    breaches.filter((breach) => served(breach.turn)).map(({ result }) => result.check),
  );
  const here = breaches.filter((breach) => breach.turn && session.includes(breach.turn));
  const client = fails(
    here.filter(({ result }) => result.party === "client" && !tolerated.has(result.check)),
  );
  const server = fails(
    here.filter((breach) => breach.result.party === "server" && breach.turn === turn),
  ).filter((result) => explains(result, turn, symptom));
  if (server.length === 0) server.push(...wrongType(dispute, file, script.revision));
  const results = [...client, ...server];
  const [first] = results;

  const tools = toolsListedIn(file);
  const variants = new SessionVariants(script, {
    revision: script.revision,
    spelling: "usual",
    tools,
    own: [],
  });
  const suspects = variants.differences.filter(
    ({ within, kind }) =>
      !within && !(kind === "header-case" && file.header.blind.includes("header-case")),
  );
  const repro = recordedCase(file, dispute);
  const writes = !repro && !turn.step.bodyUnknown;
  const common = {
    cases: repro ? [{ ...repro, result: first }] : [],
    liveRunWouldAdd: `With --against URL or -- COMMAND, replays would show which of the ${plural(variants.differences.length, "difference")} from the by-hand exchange cause the failure, and whether it goes away once they are repaired.`,
    notes: writes
      ? ["The failing request may write, so the bundle holds no script that sends it."]
      : [],
  };
  if (first) {
    const differences = results.map(({ message, party, clause }) => ({
      description: message,
      party,
      clause,
    }));
    const caveat =
      first.party === "client" ? ["The file cannot show that this is why the server refuses."] : [];
    const also = first.party === "client" && server.length > 0 ? (["server"] as const) : [];
    return {
      ...common,
      party: first.party,
      also: [...also],
      results,
      differences,
      sentences: [...results.map(breaks), ...caveat],
    };
  }
  const ignored = ignoredNotFound(dispute, file);
  if (ignored) return { ...common, ...ignored };
  return {
    ...common,
    party: "undetermined",
    differences: likeliest(suspects).map(({ description }) => ({ description })),
    sentences: [
      "No broken MUST in the file explains that.",
      ...(suspects.length > 0
        ? ["The differences from the by-hand exchange are suspects, none of them tested."]
        : []),
    ].map(capitalized),
    problem: {
      cause: "The file alone does not settle it.",
      next: "Add --against URL, or -- followed by the server's command.",
    },
  };
}

/** What concerns MCP itself comes before what every HTTP client adds. */
function likeliest(suspects: Difference[]): Difference[] {
  const common = ({ kind, subject = "" }: Difference) =>
    Number(/^(header-|key-order)/.test(kind) && !subject.startsWith("mcp-"));
  return suspects.toSorted((a, b) => common(a) - common(b)).slice(0, SUSPECTS_SHOWN);
}
