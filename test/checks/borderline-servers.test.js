// Live servers that are easy to misjudge.
import { expect, test } from "vitest";
import { check } from "../../src/api/check.ts";
import { intercept, jsonAnswer } from "../../src/server/demo/wrap.ts";
import { parseJson } from "../../src/wire/json.ts";
import { checkDemo, resultOf } from "../support/demo.js";
import { plainHandler, respond, serving } from "../support/plain-server.js";

const tool = (more) => ({
  name: "find",
  annotations: { readOnlyHint: true },
  inputSchema: {
    type: "object",
    properties: { q: { type: "string" }, limit: { type: "integer" } },
    required: ["q"],
    additionalProperties: false,
  },
  ...more,
});

/** The plain server, where `reply` may give the result or the error for a request. */
function answering(reply, tools) {
  const first = (message, response) => {
    const part = message?.id !== undefined && reply(message);
    if (!part) return undefined;
    const body = JSON.stringify({ jsonrpc: "2.0", id: message.id, ...part });
    return response.writeHead(200, { "content-type": "application/json" }).end(body);
  };
  return serving(plainHandler({ tools, first }));
}

async function verdictOn(id, target, options) {
  return resultOf(await check(target, { only: [id], quick: true, ...options }), id).verdict;
}

const brokenList = ({ method }) =>
  method === "tools/list" && { error: { code: -32603, message: "The database is down." } };

test.for([
  ["", "warn"],
  ["<html>Traceback</html>", "warn"],
])("a 500 with the body %j for malformed input", async ([body, verdict]) => {
  const first = (message, response, { method }) =>
    method === "POST" && typeof message?.method !== "string" && response.writeHead(500).end(body);
  const url = await serving(plainHandler({ first }));
  expect(await verdictOn("jsonrpc/malformed-survived", url)).toBe(verdict);
});

test("a task-only tool that refuses our arguments is not accused", async () => {
  const capabilities = { tools: {}, tasks: { requests: { tools: { call: {} } } } };
  const reply = (message) =>
    ({
      initialize: { result: { ...respond(message).result, capabilities } },
      "tools/call": { error: { code: -32602, message: "q names no dataset." } },
    })[message.method];
  const url = await answering(reply, [tool({ execution: { taskSupport: "required" } })]);
  expect(await verdictOn("tasks/required-refused", url)).toBe("inconclusive");
});

test("a task member that draws a tool error was not overlooked", async () => {
  const reply = ({ params }) => params?.task && { result: { content: [], isError: true } };
  expect(await verdictOn("tasks/undeclared-ignored", await answering(reply, [tool()]))).toBe(
    "warn",
  );
});

test("an argument that the schema forbids has to be refused", async () => {
  const url = await answering(() => undefined, [tool()]);
  expect(await verdictOn("tools/misspelt-argument", url)).toBe("warn");
});

test("a list that fails for everyone is no sign of authorization", async () => {
  const target = { url: await answering(brokenList), headers: { "X-Trace": "1" } };
  expect(await verdictOn("auth/oauth", target)).toBe("inconclusive");
});

test("a list that fails by itself is no fault of a combination", async () => {
  const options = { explore: 5, seed: 1 };
  const url = await answering(brokenList);
  expect(await verdictOn("explore/combinations", url, options)).not.toBe("fail");
});

/** The demo in 2026-07-28, where `refuses` may have a request turned down with an error. */
function verdictWhenRefusing(id, refuses) {
  const layer = intercept(({ body }) => {
    const message = parseJson(body).value ?? {};
    const error = { code: -31029, message: "That is used up." };
    const text = JSON.stringify({ jsonrpc: "2.0", id: message.id, error });
    return refuses(message) && jsonAnswer(200, text);
  });
  const options = { only: [id], quick: true, revision: "2026-07-28" };
  return checkDemo("http", { modules: [layer] }, options).then((r) => resultOf(r, id).verdict);
}

test("a limit that sets in after the control is not blamed on Base64", async () => {
  let count = 0;
  const limited = ({ method }) => method === "prompts/get" && ++count > 1;
  expect(await verdictWhenRefusing("headers/name-base64", limited)).toBe("inconclusive");
});

test("a state that is refused as used shows nothing about malformed responses", async () => {
  const seen = new Set();
  const used = ({ params: { requestState: state } = {} }) =>
    state !== undefined && (seen.has(state) || !seen.add(state));
  expect(await verdictWhenRefusing("round-trips/responses-validated", used)).toBe("inconclusive");
});
