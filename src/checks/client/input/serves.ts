/** Whether a client provides the roots, sampling and elicitation that it declares. */
import type { Check } from "../../../engine/check.ts";
import { clientExperiment } from "../../../engine/probe/client-experiment.ts";
import { pending } from "../../../engine/probe/observation.ts";
import { broken, inconclusive, skipped, held, type Outcome } from "../../../engine/outcome.ts";
import type { ClientConnection } from "../../../engine/probe/connection.ts";
import type { Call } from "../../../server/kit/call.ts";
import { textResult } from "../../../server/kit/definition.ts";
import { canAsk, earlierAnswers, inputRequired } from "../../../server/kit/input.ts";
import { ERROR } from "../../../spec/names.ts";
import { revisionsWith } from "../../../spec/revisions.ts";
import { at, isObject, objectAt, type JsonObject } from "../../../wire/json.ts";
import type { Response } from "../../../wire/jsonrpc.ts";
import { lifecycleClauses } from "../../lifecycle/clauses.ts";
import { roundTripClauses } from "../../round-trips/clauses.ts";

export const QUESTIONS = {
  roots: { method: "roots/list", params: {} },
  sampling: {
    method: "sampling/createMessage",
    params: {
      messages: [{ role: "user", content: { type: "text", text: 'Reply with the word "ok".' } }],
      maxTokens: 16,
    },
  },
  elicitation: {
    method: "elicitation/create",
    params: {
      message: "The probe is testing forms. Any answer will do.",
      requestedSchema: { type: "object", properties: { word: { type: "string", default: "ok" } } },
    },
  },
} as const;
type Feature = keyof typeof QUESTIONS;
const FEATURES = Object.keys(QUESTIONS) as Feature[];

export const INPUT_TOOL = "probe_input";

const request = (feature: Feature) =>
  QUESTIONS[feature] as unknown as { method: string; params: JsonObject };
const declaredBy = (asker: Pick<Call, "client" | "revision">) =>
  FEATURES.filter((feature) => canAsk(asker, QUESTIONS[feature].method));

export async function measureInput(connection: ClientConnection): Promise<void> {
  const { scripted, windowMs } = connection.scenarioRun.settings;
  const declared = declaredBy(connection);
  for (const feature of FEATURES) {
    if (connection.outcomes.has(SERVES[feature])) continue;
    const named = objectAt(connection.client.capabilities, feature) !== undefined;
    connection.note(
      SERVES[feature],
      declared.includes(feature)
        ? { ...skipped(`This takes a call of the tool ${INPUT_TOOL}.`), declared: true }
        : { ...skipped(`The client declares no ${feature} that we may ask for.`), declared: named },
    );
  }
  if (
    !connection.session ||
    !(await connection.until(() => connection.path(), scripted ? windowMs : undefined))
  ) {
    return;
  }
  // The other two put a dialog in front of a person, who should have asked for it.
  const unprompted = declared.filter((feature) => scripted || feature === "roots");
  await Promise.all(
    unprompted.map((feature) =>
      connection.scenarioRun.inBackground(() =>
        askLegacy(connection, feature, connection.request(request(feature), 2 * windowMs)),
      ),
    ),
  );
}

async function askLegacy(
  connection: ClientConnection,
  feature: Feature,
  asked: Promise<Response | undefined>,
): Promise<void> {
  const { method } = QUESTIONS[feature];
  const note = (outcome: Outcome) => noteUnlessKnown(connection, feature, outcome);
  const details = () => ({
    declared: true,
    measures: { path: "request" },
    evidence: connection.evidence(new RegExp(`^${method}$`)),
  });
  note(pending(`The client had not answered ${method}.`, details()));
  const response = await asked;
  if (response?.kind === "result") note(held(`The client answered ${method}.`, details()));
  else if (response?.code === ERROR.methodNotFound) {
    note(broken(`The client declares ${feature}, but does not know ${method}.`, details()));
  } else if (response) {
    const message = `The client refused ${method} with error ${response.code}, as a user or a setting may.`;
    note(inconclusive(message, details()));
  }
}

function noteUnlessKnown(connection: ClientConnection, feature: Feature, outcome: Outcome): void {
  if (connection.outcomes.get(SERVES[feature])?.kind !== "held")
    connection.note(SERVES[feature], outcome);
}

/** The work of the tool: one question for each feature that the client declares. */
export async function askForInput(connection: ClientConnection, call: Call): Promise<JsonObject> {
  const features = declaredBy(call);
  const { session, context, signal } = call;
  if (session) {
    const { scripted, windowMs } = connection.scenarioRun.settings;
    const patience = scripted ? AbortSignal.timeout(2 * windowMs) : signal;
    for (const feature of features) {
      const asked = session.request((message) => context.send(message), request(feature), patience);
      await askLegacy(connection, feature, asked);
    }
  } else if (features.length > 0) roundTrip(connection, call, features);
  return textResult(`Asked for: ${features.join(", ") || "nothing"}. Do not call this tool again.`);
}

function roundTrip(connection: ClientConnection, call: Call, features: Feature[]): void {
  const retried =
    call.params.requestState !== undefined || call.params.inputResponses !== undefined;
  const askedTwice = earlierAnswers(call).again === true;
  const missing = features.filter((one) => !isObject(at(call.params, "inputResponses", one)));
  const details = {
    declared: true,
    measures: { path: "multi round-trip" },
    evidence: connection.evidence(/^tools\/call$/),
  };
  for (const feature of features) {
    const outcome = !missing.includes(feature)
      ? held(`The client came back with the ${feature} that a result asked for.`, details)
      : askedTwice
        ? broken(`The client declares ${feature}, but came back twice without it.`, details)
        : pending(`The client had not come back with the ${feature} asked for.`, details);
    noteUnlessKnown(connection, feature, outcome);
  }
  if (missing.length === 0 || askedTwice) return;
  const questions = Object.fromEntries(missing.map((feature) => [feature, request(feature)]));
  throw inputRequired(call, questions, { again: retried });
}

const serves = (id: string, capability: string, revisions?: Check["revisions"]) =>
  clientExperiment({
    id,
    title: `A client that declares ${capability} provides it`,
    headline: `The client declares ${capability} but does not provide it`,
    feature: capability,
    clause: [lifecycleClauses.capabilitiesRespected, roundTripClauses.inputsSupplied],
    revisions,
    atMost: "warn",
    takesCall: true,
    explainedBy: ["client/round-trip-retry"],
    fix: `Handle requests for ${capability}, or do not declare it.`,
  });

export const servesRoots = serves("client/serves-roots", "roots");

export const servesSampling = serves("client/serves-sampling", "sampling");

export const servesElicitation = serves(
  "client/serves-elicitation",
  "elicitation",
  revisionsWith("elicitation"),
);

export const SERVES = {
  roots: servesRoots,
  sampling: servesSampling,
  elicitation: servesElicitation,
};
