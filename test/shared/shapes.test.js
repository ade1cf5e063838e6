// Holds our shapes against each revision's published schema.json, and against its examples.
import Ajv from "ajv";
import Ajv2020 from "ajv/dist/2020.js";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { REVISIONS } from "../../src/spec/revisions.ts";
import { inspect } from "../../src/spec/shapes/inspect.ts";
import { inspectParams, inspectResult, isDefined } from "../../src/spec/shapes/messages.ts";
import { METHODS } from "../../src/spec/shapes/methods.ts";
import * as features from "../../src/spec/shapes/client-features.ts";
import * as common from "../../src/spec/shapes/common.ts";
import { specDir } from "../support/outside.js";

const read = (...path) => JSON.parse(readFileSync(join(specDir, "schema", ...path), "utf8"));

function published(revision) {
  const document = read(revision, "schema.json");
  const key = document.$defs ? "$defs" : "definitions";
  const ajv = new (document.$defs ? Ajv2020 : Ajv)({ strict: false, validateFormats: false });
  ajv.addSchema(document, "mcp");
  const definitions = document[key];
  const resolve = (schema) => (schema.$ref ? definitions[schema.$ref.split("/").pop()] : schema);
  const members = (name) =>
    definitions[name]?.anyOf?.map(({ $ref }) => $ref.split("/").pop()) ??
    (definitions[name] ? [name] : []);
  const calls = (side) =>
    [...members(`${side}Request`), ...members(`${side}Notification`)].map((name) => ({
      from: side.toLowerCase(),
      name,
      method: definitions[name].properties.method.const,
    }));
  return {
    definitions,
    resolve,
    calls: [...calls("Client"), ...calls("Server")],
    accepts: (name, value) => ajv.getSchema(`mcp#/${key}/${name}`)(value),
  };
}

/** Values that between them hold every member and take every branch of a schema. */
function samplesOf(schema, resolve) {
  if (schema.$ref?.endsWith("JSONValue")) return ["text"];
  if (schema.$ref) return samplesOf(resolve(schema), resolve);
  if (schema.anyOf) return schema.anyOf.flatMap((branch) => samplesOf(branch, resolve));
  if (schema.allOf)
    return [Object.assign({}, ...schema.allOf.map((s) => samplesOf(s, resolve)[0]))];
  if ("const" in schema) return [schema.const];
  if (schema.enum) return schema.enum;
  if (schema.type === "array") return samplesOf(schema.items, resolve).map((item) => [item]);
  if (schema.type !== "object") {
    const byType = { string: "text", integer: 1, number: 0.5, boolean: true, null: null };
    return [schema.type ?? "string"].flat().map((type) => byType[type]);
  }
  const rest = schema.additionalProperties;
  const members = Object.entries({
    ...schema.properties,
    ...(Object.keys(rest ?? {}).length > 0 && { key: rest }),
  }).map(([name, member]) => [
    name,
    name === "resultType" ? ["complete"] : samplesOf(member, resolve),
  ]);
  const count = Math.max(1, ...members.map(([, samples]) => samples.length));
  return Array.from({ length: count }, (_, index) =>
    Object.fromEntries(members.map(([name, samples]) => [name, samples[index % samples.length]])),
  );
}

const REPLACEMENTS = [undefined, null, "other", -7, 2.5, false, [], {}];

/** The sample with one value removed or replaced, in every way. */
function* mutantsOf(sample, path = []) {
  if (typeof sample !== "object" || sample === null) return;
  for (const [key, member] of Object.entries(sample)) {
    const put = (value) =>
      Array.isArray(sample)
        ? [value].filter((item) => item !== undefined)
        : Object.fromEntries(
            Object.entries({ ...sample, [key]: value }).filter(([, item]) => item !== undefined),
          );
    for (const value of REPLACEMENTS) {
      yield { value: put(value), change: `${[...path, key].join(".")}=${JSON.stringify(value)}` };
    }
    for (const { value, change } of mutantsOf(member, [...path, key])) {
      yield { value: put(value), change };
    }
  }
}

/** Changes that schema.json refuses and the shapes let pass, and why. */
const LOOSER = {
  "other checks ask for these": /^(resultType=|_meta=(undefined|\{\})|_meta\.io\.[^=]*=undefined)/,
  "the subscription checks judge this": /^_meta\.io\.modelcontextprotocol\/subscriptionId=/,
  "true and false are schemas": /putSchema\.properties\.key=false$/,
  "a form may ask for a fraction": /content\.key=2\.5$/,
  "JSONValue leaves out null and fractions": /\.key=(null|2\.5)$/,
};

/** Changes that schema.json lets pass, because another branch of a union happens to fit. */
const STRICTER = {
  "a choice is no free text": /requestedSchema\.properties\.key\.(enum|enumNames|oneOf)\b/,
};

/** Topics that schema.json states only in words or as a `format`. */
const IN_WORDS = /base64|media-type|uri|url|timestamp/;

function disagreements(samples, theirs, ours) {
  const found = new Set();
  const passes = (value) =>
    [...(ours(value) ?? [])].every(([topic, flaw]) => !flaw || IN_WORDS.test(topic));
  for (const sample of samples) {
    expect([theirs(sample), ours(sample) && passes(sample)]).toEqual([true, true]);
    for (const { value, change } of mutantsOf(sample)) {
      const passed = passes(value);
      if (passed === theirs(value)) continue;
      const known = Object.values(passed ? LOOSER : STRICTER);
      if (!known.some((pattern) => pattern.test(change))) found.add(`${passed} ${change}`);
    }
  }
  return [...found];
}

describe.each(REVISIONS)("the shapes of %s", (revision) => {
  const { definitions, resolve, calls, accepts } = published(revision);

  it("define the same methods as the schema", () => {
    const ours = Object.entries(METHODS).flatMap(([from, methods]) =>
      [...methods.keys()].filter((m) => isDefined(from, m, revision)).map((m) => `${from} ${m}`),
    );
    expect(ours.sort()).toEqual(calls.map(({ from, method }) => `${from} ${method}`).sort());
  });

  it.each(calls)("agree on the params and the result of $method from a $from", (call) => {
    const { from, name, method } = call;
    expect(
      disagreements(
        samplesOf(definitions[name].properties.params, resolve),
        (params) => accepts(name, { jsonrpc: "2.0", id: 1, method, params }),
        (params) => inspectParams(from, { method, params }, revision),
      ),
    ).toEqual([]);
    if (!name.endsWith("Request")) return;
    const own = name.replace(/Request$/, "Result");
    const result = own in definitions ? own : "Result";
    const answerer = from === "client" ? "server" : "client";
    expect(
      disagreements(
        samplesOf(definitions[result], resolve),
        (value) => accepts(result, value),
        (value) => inspectResult(answerer, { method }, value, revision),
      ),
    ).toEqual([]);
  });

  if (!definitions.InputRequiredResult) return;
  it("agree on a request for input", () => {
    const interim = (value) => ({ ...value, resultType: "input_required" });
    expect(
      disagreements(
        samplesOf(definitions.InputRequiredResult, resolve),
        (value) => accepts("InputRequiredResult", interim(value)),
        (value) => inspectResult("server", { method: "tools/call" }, interim(value), revision),
      ),
    ).toEqual([]);
  });
});

describe("the published examples", () => {
  const revision = "2026-07-28";
  const { calls } = published(revision);
  const part = (shape) => (value) => inspect(value, shape, revision);
  const inspectors = {
    ClientCapabilities: part(common.clientCapabilities),
    ServerCapabilities: part(common.serverCapabilities),
    Tool: part(common.tool),
    Resource: part(common.resource),
    ResourceLink: part(common.contentBlock),
    EmbeddedResource: part(common.contentBlock),
    AudioContent: part(common.contentBlock),
    ImageContent: part(common.contentBlock),
    BlobResourceContents: part(common.resourceContents),
    CreateMessageRequestParams: part(features.samplingParams),
    CreateMessageResult: part(features.samplingResult),
    ElicitRequestFormParams: part(features.elicitationParams),
    ElicitRequestURLParams: part(features.elicitationParams),
    ElicitResult: part(features.elicitationResult),
    ListRootsResult: part(features.rootsResult),
    InputRequests: part(features.inputRequests),
    InputResponses: part(features.inputResponses),
  };
  for (const { from, name, method } of calls) {
    const result = (value) => inspectResult("server", { method }, value, revision);
    inspectors[name] = (value) => inspectParams(from, value, revision);
    inspectors[`${name}Params`] = (params) => inspectParams(from, { method, params }, revision);
    if (!name.endsWith("Request")) continue;
    inspectors[name.replace(/Request$/, "Result")] = result;
    inspectors[name.replace(/Request$/, "ResultResponse")] = (value) => result(value.result);
  }
  const folder = (...path) => readdirSync(join(specDir, "schema", revision, "examples", ...path));
  const examples = folder()
    .filter((name) => name in inspectors)
    .flatMap((name) => folder(name).map((file) => [name, file]));

  // The caching page requires the hints on every read, and this one example has none.
  const flawed = { "read-resource-result-response.json": ["cache-hints"] };

  it.each(examples)("%s/%s is read as the prose has it", (name, file) => {
    const inspection = inspectors[name](read(revision, "examples", name, file));
    expect([...inspection.keys()].filter((topic) => inspection.get(topic))).toEqual(
      flawed[file] ?? [],
    );
  });
});
