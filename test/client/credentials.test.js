import { expect, test } from "vitest";
import { Credentials } from "../../src/client/credentials.ts";

const MINE = "http://127.0.0.1:3000/mcp?tenant=a";
const login = { url: MINE, token: "token" };
const sendsToken = (target, to = target) =>
  new Credentials({ url: target, login }, new URL(target), {}).headersFor(new URL(to)).length > 0;

test("a token goes to no other tenant or path of its origin", () => {
  const other = MINE.replace("=a", "=b");
  expect(sendsToken(MINE)).toBe(true);
  expect(sendsToken(other)).toBe(false);
  expect(sendsToken(MINE, other)).toBe(false);
  expect(sendsToken(MINE, MINE.replace("/mcp", "/b/mcp"))).toBe(false);
});
