import { expect, test } from "vitest";
import { check } from "../../../src/index.ts";
import { plainCommand, plainHandler, serving } from "../../support/plain-server.js";

async function faultsOf(target) {
  const { results } = await check(target, {
    quick: true,
    revision: "2025-11-25",
    only: ["jsonrpc/*"],
  });
  return results
    .filter(({ check, verdict }) => verdict === "fail" || check === "jsonrpc/malformed-survived")
    .map(({ check, verdict }) => `${verdict} ${check}`);
}

const onBadLine = (code) => ({
  command: plainCommand({
    start: `const parse = tryParse;
      tryParse = (line) => { const value = parse(line); if (value === undefined) { ${code} } return value; };`,
  }),
});
const PARSE_ERROR = '{"jsonrpc":"2.0","id":null,"error":{"code":-32700,"message":"Parse error"}}';

test("a server that answers -32700 and then shuts down gets a warning", async () => {
  const server = onBadLine(`fs.writeSync(1, '${PARSE_ERROR}\\n'); process.exit(0);`);
  expect(await faultsOf(server)).toEqual(["warn jsonrpc/malformed-survived"]);
});

test("a server that crashes without an answer fails", async () => {
  expect(await faultsOf(onBadLine("process.exit(1);"))).toEqual([
    "fail jsonrpc/malformed-survived",
  ]);
});

test("a server that answers with a 500 page and carries on gets a warning", async () => {
  const first = (message, response, { method }) =>
    method === "POST" &&
    message === undefined &&
    response.writeHead(500, { "content-type": "text/html" }).end("<h1>Error</h1>");
  const url = await serving(plainHandler({ first }));
  expect(await faultsOf(url)).toEqual(["warn jsonrpc/malformed-survived"]);
});
