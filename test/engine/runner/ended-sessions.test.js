// A legacy server may end a session at any time.
import { randomUUID } from "node:crypto";
import { expect, test } from "vitest";
import { check } from "../../../src/api/check.ts";
import { fails, verdicts } from "../../support/demo.js";
import { plainHandler, serving } from "../../support/plain-server.js";

/** Ends a session after `life` requests, and the oldest when it has more than `room`. */
function forgetful({ life = Infinity, room = Infinity, refuses = () => false }) {
  const left = new Map();
  const first = (message, response, request) => {
    const id = request.headers["mcp-session-id"];
    const { origin, "mcp-protocol-version": version = "2025" } = request.headers;
    if (origin || !version.startsWith("2025")) return undefined;
    if (message?.method === "initialize") {
      const issued = randomUUID();
      left.set(issued, life);
      if (left.size > room) left.delete(left.keys().next().value);
      return void response.setHeader("mcp-session-id", issued);
    }
    if (!id) return response.writeHead(400).end();
    if (!(left.get(id) > 0) || refuses(message)) return response.writeHead(404).end();
    left.set(id, left.get(id) - 1);
    return request.method === "DELETE" && left.delete(id) && response.writeHead(200).end();
  };
  return serving(plainHandler({ first }));
}

test.for([{ life: 7 }, { life: 12 }, { life: 20 }, { room: 2 }])(
  "a server with %o is not accused",
  async (habit) => {
    const steady = await check(await forgetful({}), { quick: true });
    const report = await check(await forgetful(habit), { quick: true });
    expect(verdicts(report)).toEqual(verdicts(steady));
    expect(report.problem).toBeUndefined();
    expect(report.notes.join()).toMatch(/ended sessions that were in use/);
    expect(report.summary.verdicts.pass).toBeGreaterThan(0.8 * steady.summary.verdicts.pass);
  },
);

test("a 404 that leaves the session alive is about the trial", async () => {
  const refuses = (message) => typeof message?.id === "string";
  const report = await check(await forgetful({ refuses }), { quick: true });
  expect(fails(report)).toEqual(["fail jsonrpc/id-types"]);
  expect(report.notes.join()).not.toMatch(/ended sessions/);
});
