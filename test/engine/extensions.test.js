// An area for an extension needs no change to an engine.
import { expect, test } from "vitest";
import { catalogueOf } from "../../src/engine/catalogue.ts";
import { held } from "../../src/engine/outcome.ts";
import { runChecks } from "../../src/engine/runner/run.ts";
import { defineClauses } from "../../src/spec/define.ts";
import { META } from "../../src/spec/names.ts";
import { placesIn } from "../../src/spec/sentence-index.ts";
import { demoUrl } from "../support/demo.js";
import { Traffic } from "../support/traffic.js";

const MODERN = "2026-07-28";
const DECLARED = { extensions: { "io.modelcontextprotocol/tasks": {} } };
const [at] = [...placesIn("documents")].find(
  ([, { page, level }]) => page === "ext-tasks" && level === "MUST",
);
const clauses = defineClauses("test", {
  usual: { binds: "server", at, summary: "Any." },
  oneSided: { binds: "server", at, summary: "Any.", declaredBy: ["server"] },
});
const check = {
  id: "test/any",
  title: "Any",
  party: "server",
  fix: "None.",
  clause: clauses.usual,
};

test.each([
  ["usual", DECLARED, DECLARED, "fail"],
  ["usual", {}, DECLARED, "skip"],
  ["usual", DECLARED, {}, "skip"],
  ["oneSided", {}, DECLARED, "fail"],
])(
  "a rule on the %s clause, with client %j and server %j, gives %s",
  (name, client, server, verdict) => {
    const traffic = new Traffic();
    const session = traffic.stdio(MODERN);
    session.ask(
      "server/discover",
      {},
      { result: { supportedVersions: [MODERN], capabilities: server } },
    );
    const _meta = { [META.version]: MODERN, [META.clientCapabilities]: client };
    session.send({ jsonrpc: "2.0", id: "a", method: "tasks/get", params: { _meta } });
    session.receive({ jsonrpc: "2.0", id: "a", result: {} });
    const watch = (tally) => ({
      message: (event) =>
        event.answers?.method === "tasks/get" && tally.saw(event, { message: "No." }),
    });
    expect(traffic.judge([{ ...check, clause: clauses[name], watch }])).toMatchObject([
      { verdict, clause: { document: expect.stringContaining("Tasks extension") } },
    ]);
  },
);

test.each([
  [DECLARED, [`pass ${MODERN}`]],
  [{}, []],
])("an experiment on a server that declares %j gives %j", async (declared, expected) => {
  const setup = ({ capabilities }) => void Object.assign(capabilities, declared);
  const url = await demoUrl({ modules: [{ name: "declares", summary: "", setup }] });
  const catalogue = catalogueOf([{ checks: [{ ...check, run: async () => held("Yes.") }] }]);
  const { results } = await runChecks(catalogue, url);
  expect(results.map(({ verdict, revision }) => `${verdict} ${revision}`)).toEqual(expected);
});
