/** Exchanges as `.http` files with `.jq` assertions, which `replay` runs. */
import type { Exchange } from "../../capture/exchange.ts";
import { printable } from "../../printable.ts";
import type { Result } from "../../results/result.ts";
import { recordedSteps } from "../recorded.ts";
import { stepText } from "./requests.ts";
import { comment, FIXTURE_FORMAT, spell } from "./text.ts";

/** The two files of a fixture. They share a name, and end in `.http` and `.jq`. */
export interface FixtureFiles {
  http: string;
  jq: string;
}

/** What the fixture is about. A whole `Result` will do. */
export type FixtureSubject = Partial<
  Pick<Result, "check" | "title" | "verdict" | "party" | "revision" | "message" | "clause">
>;

/**
 * `assertion` is a jq filter that is true when the server behaves. It reads the answer to the last
 * step as `{ status, headers, body, messages, response }`, and every step's under `.answers`.
 */
export function fixtureOf(
  exchanges: readonly Exchange[],
  assertion: string,
  subject: FixtureSubject = {},
): FixtureFiles {
  const requests = exchanges.flatMap((step) => (step.transport === "http" ? [step.request] : []));
  const endpoint = requests[0]?.url;
  const recorded = recordedSteps(exchanges);
  const setting = { steps: recorded, endpoint, expectsChallenge: /== *401\b/.test(assertion) };
  const steps = recorded.map((step, index) => stepText(step, index, setting)).join("\n\n");
  const transport = endpoint === undefined ? "stdio" : readsHttp(assertion) ? "http" : undefined;
  const head = [...describe(subject), ...directives(subject, transport)].join("\n");
  const parts = [head, variables(endpoint, steps), steps].filter(Boolean);
  const title = subject.title === undefined ? "" : `${comment("True when", subject.title)}\n`;
  return { http: `${parts.join("\n\n")}\n`, jq: `${title}${assertion.trim()}\n` };
}

const readsHttp = (assertion: string) => /\.(status|headers)\b/.test(assertion);

function describe({ title, message, verdict }: FixtureSubject): string[] {
  return [
    title && comment("Expected", title),
    message && verdict !== "pass" && comment("Seen", message),
    "# Run it with: mcp-witness replay FILE, and --against URL or -- COMMAND",
  ].filter((line) => typeof line === "string" && line !== "") as string[];
}

function directives(subject: FixtureSubject, transport: string | undefined): string[] {
  const { check, revision, clause, verdict, party } = subject;
  const values = {
    format: String(FIXTURE_FORMAT),
    check,
    revision,
    clause: clause && `${clause.level} ${clause.url} ${clause.document}`,
    summary: clause?.summary,
    party: party === "intermediary" ? party : undefined,
    severity: verdict === "warn" || verdict === "advisory" ? verdict : undefined,
    transport,
  };
  return Object.entries(values).flatMap(([name, value]) =>
    value ? [`# @${name} ${printable(value)}`] : [],
  );
}

function variables(endpoint: string | undefined, steps: string): string {
  if (endpoint === undefined) return "";
  const { origin = "", host = "" } = URL.canParse(endpoint) ? new URL(endpoint) : {};
  return Object.entries({ url: endpoint, origin, host })
    .filter(([name]) => steps.includes(`{{${name}}}`))
    .map(([name, value]) => `@${name} = ${spell([value])}`)
    .join("\n");
}
