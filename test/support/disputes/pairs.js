// Real clients against real servers, with the ruling that each pair has to get.
import { expect } from "vitest";
import { settle } from "../../../src/index.ts";
import { scratch } from "../command.js";
import { recorded } from "./client.js";
import { balancer, sdkOne, sdkOnOldTransport, sdkTwo } from "./deployments.js";
import { CLIENTS } from "./real-clients.js";

/** `deploy` gives `url`, and perhaps the server's `direct` URL and another to settle `against`. */
export async function settlePair(client, { deploy, job, starts = 1 }) {
  const { url, direct, against = url } = await deploy();
  let failed = false;
  const file = await recorded(url, async (through) => {
    for (let start = 0; start < starts; start++) {
      await CLIENTS[client](through, job).catch(() => (failed = true));
    }
  });
  const out = scratch();
  const options = { against: { url: against }, upstream: direct && { url: direct }, out };
  return { failed, file, out, url, direct, report: await settle(file, options) };
}

export async function expectRuling(client, pair) {
  const settled = await settlePair(client, pair);
  const { party, alsoAtFault, failure, ruling } = settled.report.settlement;
  expect({ failed: settled.failed, party, alsoAtFault, kind: failure?.kind }, ruling).toEqual({
    failed: pair.kind !== undefined,
    party: pair.party,
    kind: pair.kind,
  });
  expect(ruling).toMatch(pair.cause);
  if (pair.check) expect(settled.report.results[0].check).toBe(pair.check);
  return settled;
}

export const at = (start) => async () => ({ url: await start() });
export const works = (deploy) => ({ deploy, party: "none", cause: /got that far/ });
const prices = (...items) => items.map((item) => ["price", { item }]);
const refuse = (status, when) => (request, response) =>
  when(request) && request.resume().on("end", () => response.writeHead(status).end());

async function threeInstances() {
  const urls = [await sdkOne(), await sdkOne(), await sdkOne()];
  return { url: await balancer(urls), direct: urls[0] };
}

/** Those that need only Node. */
export const PAIRS = {
  "a header that middleware refuses": {
    deploy: at(() => sdkOne({ before: refuse(400, ({ headers }) => headers["accept-encoding"]) })),
    kind: "no-message",
    party: "server",
    cause: /accept-encoding header is present/i,
  },
  "a header that middleware refuses on HTTP+SSE": {
    deploy: at(() =>
      sdkOnOldTransport({
        before: refuse(
          400,
          ({ method, headers }) => method === "POST" && headers["accept-language"],
        ),
      }),
    ),
    kind: "no-message",
    party: "server",
    cause: /accept-language header is present/i,
  },
  "a session header that is read in one spelling": {
    deploy: at(() =>
      sdkOne({ before: refuse(400, ({ rawHeaders }) => rawHeaders.includes("mcp-session-id")) }),
    ),
    kind: "error",
    party: "server",
    cause: /spelled mcp-session-id/,
  },
  "a null cursor": {
    deploy: at(() => sdkOne({ edit: (result) => result.tools && (result.nextCursor = null) })),
    kind: "stopped",
    party: "server",
    cause: /nextCursor is null/,
  },
  "a tool without an inputSchema": {
    deploy: at(() => sdkOne({ edit: ({ tools }) => delete tools?.[0].inputSchema })),
    kind: "stopped",
    party: "server",
    cause: /inputSchema/,
  },
  "a handshake without a version, again and again": {
    deploy: at(() => sdkOne({ edit: ({ serverInfo }) => delete serverInfo?.version })),
    starts: 3,
    kind: "restarts",
    party: "server",
    cause: /starts 3 sessions.*serverInfo/,
  },
  "a timeout that is shorter than the call": {
    deploy: at(sdkOne),
    job: { calls: [["stocktake", {}]], timeout: 1000 },
    kind: "wait",
    check: "settle/client-timeout",
    party: "client",
    cause: /client's own timeout/,
  },
  "a tool that fails beyond ASCII": {
    deploy: at(sdkOne),
    job: { calls: prices("tea", "茶", "rice", "米", "salt") },
    kind: "tool-errors",
    check: "settle/tool-works",
    party: "server",
    cause: /beyond ASCII.*fails 3 of 3 times, and another 0 of 3/,
  },
  "an argument of the wrong type": {
    deploy: at(sdkTwo),
    job: { calls: prices(7) },
    kind: "tool-errors",
    check: "settle/tool-arguments",
    party: "client",
    cause: /do not fit the inputSchema.*item/,
  },
  "instances without affinity": {
    deploy: threeInstances,
    kind: "error",
    check: "settle/session-affinity",
    party: "intermediary",
    cause: /several instances/,
  },
  "a host that is not allowed": {
    deploy: at(() =>
      sdkOne({ transport: { enableDnsRebindingProtection: true, allowedHosts: ["localhost"] } }),
    ),
    kind: "no-message",
    check: "settle/host-allowed",
    party: "server",
    cause: /Host header.*allowedHosts/,
  },
  "a wrong path": {
    deploy: () => sdkOne().then((url) => ({ url: url.replace("/mcp", "/api"), against: url })),
    kind: "no-message",
    check: "settle/client-address",
    party: "client",
    cause: /set to the path \/api/,
  },
  "a server on Streamable HTTP": {
    deploy: at(sdkOne),
    kind: "no-message",
    party: "client",
    cause: /set to the HTTP\+SSE transport/,
  },
  "a server on HTTP+SSE": {
    deploy: at(sdkOnOldTransport),
    kind: "no-message",
    party: "client",
    cause: /only the HTTP\+SSE transport/,
  },
};
