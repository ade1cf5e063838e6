// Faults that show in one place only, on a server that shares no code with ours.
import { once } from "node:events";
import { describe, test } from "vitest";
import { check } from "../support/built.js";
import { FAULTS } from "./places/faults.js";
import { FILE, HEADERS, httpServer } from "./places/server.js";

async function failuresOf(fault) {
  const { name, era, transport, guarded } = fault;
  // Each silence costs a few whole waits.
  const options = { quick: true, timeoutMs: fault.check?.includes("keeps") ? 3000 : undefined };
  const server = transport === "http" && httpServer(era, fault).listen(0, "127.0.0.1");
  if (server) await once(server, "listening");
  const target = server
    ? { url: `http://127.0.0.1:${server.address().port}/mcp`, headers: guarded ? HEADERS : [] }
    : { command: [process.execPath, FILE, era, name] };
  try {
    const { results, problem } = await check(target, options);
    // The guarded server publishes no OAuth metadata.
    const own = results.filter(({ check }) => check !== "auth/resource-metadata");
    return { problem, failures: own.filter(({ verdict }) => verdict === "fail") };
  } finally {
    if (server) server.close().closeAllConnections();
  }
}

const CLEAN = [
  { era: "legacy", transport: "http", slow: true },
  { era: "legacy", transport: "http", guarded: true },
  { era: "modern", transport: "http", slow: true },
  { era: "legacy", transport: "stdio" },
  { era: "modern", transport: "stdio" },
];

describe.concurrent("local faults", () => {
  test.for(CLEAN)(
    "none is found on the clean $era server over $transport",
    async (clean, { expect }) => {
      expect(await failuresOf({ name: "clean", ...clean })).toEqual({ failures: [] });
    },
  );

  const named = (faults) => faults.map((fault) => [fault.name, fault]);
  const limit = { timeout: 120_000 };

  test.for(named(FAULTS.filter(({ missed }) => !missed)))(
    "%s",
    limit,
    async ([, fault], { expect }) => {
      const { failures } = await failuresOf(fault);
      const told = failures.map(({ check, message }) => `${check}: ${message}`).join("\n");
      const ids = failures
        .map(({ check }) => check)
        .filter((id) => !fault.spreads || id === fault.check);
      expect(ids, told).toEqual([fault.check]);
    },
  );

  // The manual counts these as misses, so catching one calls for a new figure there.
  test.for(named(FAULTS.filter(({ missed }) => missed)))(
    "still missed: %s",
    limit,
    async ([, fault], { expect }) => {
      expect((await failuresOf(fault)).failures).toEqual([]);
    },
  );
});
