// What `check` says of a conforming server on the official SDK that is deployed badly.
import { expect, test } from "vitest";
import { check, exitCodeOf } from "../../src/index.ts";
import { balancer, sdkOne, sdkOnOldTransport } from "../support/disputes/deployments.js";

const answering = (status, when = () => true) => ({
  before: (request, response) =>
    when(request) && request.resume().on("end", () => response.writeHead(status).end()),
});

/** One request in `turns` goes to an instance that is not the usual one. */
const twoInstances = (turns) => async () =>
  balancer([...Array(turns - 1).fill(await sdkOne()), await sdkOne()]);

test.for([
  ["two instances in turn", twoInstances(2), /several instances.*all requests of a session/],
  ["an instance that is seldom reached", twoInstances(7), /several instances/],
  ["a limit on the body", () => sdkOne(answering(413)), /size limit.*Raise the limit/],
  [
    "a host that is not allowed",
    () => sdkOne({ transport: { enableDnsRebindingProtection: true, allowedHosts: ["shop"] } }),
    /does not allow this Host.*allowedHosts/,
  ],
  [
    "an endpoint that is not routed",
    () => sdkOnOldTransport(answering(404, ({ url }) => url.startsWith("/messages"))),
    /endpoint that leads nowhere.*public path/,
  ],
  ["a gateway's timeout", () => sdkOne(answering(504)), /timeout ran out.*Raise the idle/],
])("check names %s, with the setting", async ([, deploy, named]) => {
  const report = await check(await deploy(), { quick: true });
  expect(`${report.problem?.cause} ${report.problem?.next}`).toMatch(named);
  expect(exitCodeOf(report)).not.toBe(0);
  const complaints = report.results.filter(({ verdict }) => /fail|warn/.test(verdict));
  expect(complaints.filter(({ message }) => /\b404\b/.test(message))).toEqual([]);
  expect(report.notes.join()).not.toMatch(/one session at a time|ended sessions/);
});

test("a server that ends each session after a few requests is not taken for several", async () => {
  const counts = new Map();
  const spent = ({ headers: { "mcp-session-id": id } }) =>
    id !== undefined && counts.set(id, (counts.get(id) ?? 0) + 1).get(id) > 8;
  const report = await check(await sdkOne(answering(404, spent)), { quick: true });
  expect(report.problem?.cause ?? "").not.toMatch(/several instances/);
  expect(report.notes.join()).toMatch(/ended sessions/);
});
