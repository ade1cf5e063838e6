/** The standard headers of 2026-07-28, each in turn missing, wrong, or in Base64. */
import type { Answer } from "../../client/answer.ts";
import { valueFor } from "../../client/arguments.ts";
import { dropHeader, setHeader, type Edit } from "../../client/draft.ts";
import { gist } from "../../client/gist.ts";
import { aResult } from "../../engine/expectations.ts";
import type { Experiment, ExperimentContext } from "../../engine/experiment.ts";
import { held, skipped, working, type Outcome } from "../../engine/outcome.ts";
import { obligation } from "../../engine/obligation.ts";
import { compare, together, usualControl } from "../../engine/trial.ts";
import { ERROR, HEADER } from "../../spec/names.ts";
import { LATEST } from "../../spec/revisions.ts";
import { arrayAt, at, stringAt } from "../../wire/json.ts";
import { toBase64Form } from "../../wire/mirrored.ts";
import { servesHeaderless } from "../http/version-header.ts";
import { headerClauses } from "./clauses.ts";
import { common, MISMATCH, onlyFlaw } from "./refusals.ts";

export const mismatchOwed = obligation({
  ...common,
  id: "headers/mismatch-refused",
  title: "A header that contradicts the body is refused",
  headline: "A header that contradicts the body is not refused as it should be",
  clause: headerClauses.mismatchRefused,
  covers: [headerClauses.versionMismatchRefused],
  fix: "Compare MCP-Protocol-Version, Mcp-Method and Mcp-Name with the body, and answer 400 with error -32020 when one differs.",
  arises: onlyFlaw("different", false),
});

export const missingOwed = obligation({
  ...common,
  id: "headers/missing-refused",
  title: "A request without a required header is refused",
  headline: "A request without a required header is not refused as it should be",
  clause: headerClauses.missingRefused,
  covers: [headerClauses.missingVersionRefused],
  explainedBy: [mismatchOwed.id],
  fix: "Answer 400 with error -32020 when MCP-Protocol-Version, Mcp-Method or Mcp-Name is missing.",
  arises: onlyFlaw("missing", false),
});

/** A server that goes by the header must find nothing under this name. */
const OTHER_NAME = "mcp-witness-other";

/** A request that has an `Mcp-Name`, and works. */
interface Named {
  name: string;
  control: Answer;
  send(edit?: Edit): Promise<Answer>;
}

function named(context: ExperimentContext): Promise<Named | undefined> {
  return context.once("a named request", async () => {
    for await (const { name, send } of candidates(context)) {
      const control = await send();
      if (control.ok) return { name, control, send };
    }
    return undefined;
  });
}

/** A prompt or a resource serves as well as a tool, and costs no call. */
async function* candidates(context: ExperimentContext): AsyncGenerator<Omit<Named, "control">> {
  const [prompt] = (await context.list("prompts")).items;
  if (typeof prompt?.name === "string") {
    const names = arrayAt(prompt, "arguments")
      .filter((argument) => at(argument, "required") === true)
      .map((argument) => stringAt(argument, "name") ?? "");
    const given = Object.fromEntries(names.map((name) => [name, valueFor({}, name)]));
    const params = { name: prompt.name, arguments: given };
    yield {
      name: prompt.name,
      send: (edit) => context.session.request("prompts/get", params, { edit }),
    };
  }
  const uri = stringAt((await context.list("resources")).items[0], "uri");
  if (uri !== undefined) {
    yield {
      name: uri,
      send: (edit) => context.session.request("resources/read", { uri }, { edit }),
    };
  }
  const [tool] = context.calls.callable((await context.list("tools")).items).reverse();
  if (tool) {
    const send = (edit?: Edit) =>
      context.calls.call(context.session, tool, { edit, purpose: "names" });
    yield { name: tool.name, send };
  }
}

/** Spoils each standard header in turn. */
async function spoilEach(
  context: ExperimentContext,
  spoil: (name: string, other: string) => { what: string; edit: Edit; mark?: string },
  excused: (answer: Answer) => Promise<boolean> | boolean,
): Promise<Outcome[]> {
  const { session } = context;
  const control = await working(usualControl(context));
  const send = (edit: Edit) => session.request(session.usual, {}, { edit });
  const otherMethod = session.usual === "server/discover" ? "tools/list" : "server/discover";
  const withName = await named(context);
  const trials = [
    { name: HEADER.method, other: otherMethod, control, send },
    { name: HEADER.version, other: LATEST.legacy, control, send },
    ...(withName ? [{ ...withName, name: HEADER.name, other: OTHER_NAME }] : []),
  ];
  const findings: Outcome[] = [];
  for (const trial of trials) {
    const { what, edit, mark } = spoil(trial.name, trial.other);
    const answer = await trial.send(edit);
    const finding = compare({ what, mark, expect: MISMATCH }, answer, trial.control);
    const pardon = finding.kind === "broken" && trial.name === HEADER.version;
    findings.push(
      pardon && (await excused(answer)) ? held(`${what} got ${gist(answer)}.`) : finding,
    );
  }
  return findings;
}

const triedWith = (findings: Outcome[]) =>
  [HEADER.method, HEADER.version, HEADER.name].slice(0, findings.length).join(", ");

export const mismatchRefused: Experiment = {
  ...mismatchOwed,
  async run(context) {
    const listed = arrayAt(context.session.greeting?.result, "supportedVersions");
    const findings = await spoilEach(
      context,
      (name, other) => ({
        what: `A request whose ${name} disagrees with its body`,
        edit: setHeader(name, other),
        mark: `${name}: ${other}`,
      }),
      // If the server lacks the version in the header, the request has two faults.
      ({ code, status }) =>
        status === 400 && code === ERROR.unsupportedVersion && !listed.includes(LATEST.legacy),
    );
    return together(findings, `A wrong value is refused in ${triedWith(findings)}.`);
  },
};

export const missingRefused: Experiment = {
  ...missingOwed,
  async run(context) {
    const findings = await spoilEach(
      context,
      (name) => ({ what: `A request without ${name}`, edit: dropHeader(name) }),
      ({ status = 500 }) => status < 500 && servesHeaderless(context),
    );
    return together(findings, `The absence of each is handled: ${triedWith(findings)}.`);
  },
};

export const nameDecoded: Experiment = {
  id: "headers/name-base64",
  title: "An Mcp-Name in Base64 is decoded",
  headline: "An Mcp-Name in Base64 is not decoded",
  party: "server",
  clause: headerClauses.decoded,
  transports: ["http"],
  fix: "Decode a value of the form =?base64?…?= before you compare it with the body.",
  async run(context) {
    const request = await named(context);
    if (!request) return skipped("No prompt, resource or read-only tool answered us.");
    const value = toBase64Form(request.name);
    const answer = await request.send(setHeader(HEADER.name, value));
    const what = `A request with its ${HEADER.name} in Base64`;
    return compare({ what, expect: [aResult], mark: value }, answer, request.control);
  },
};
