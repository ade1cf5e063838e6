import { describe, expect, test } from "vitest";
import { matrixOf, renderMatrix } from "../../src/report/matrix.ts";
import { widthOf } from "../../src/report/terminal/page.ts";
import { scratch, witness } from "../support/command.js";
import {
  caseFailure,
  fleetReport,
  HOSTILE,
  report,
  reportHolding,
  result,
  stored,
} from "../support/reports.js";

const CHANGED = "client/tools-list-changed";
const VERDICTS = {
  yes: "pass",
  no: "advisory",
  inconclusive: "inconclusive",
  "not tested": "skip",
};

function probed(name, observed, peer, more) {
  return report([result(CHANGED, VERDICTS[observed], { party: "client" })], {
    command: "probe",
    method: "probe",
    server: undefined,
    client: { name, revisions: ["2025-11-25"], transport: "http", ...peer },
    observations: [{ check: CHANGED, feature: "re-reads tools", declared: true, observed }],
    ...more,
  });
}

const checked = (results, peer) =>
  report(results, { server: { name: "orders", revisions: ["2025-11-25"], ...peer } });

describe("the table", () => {
  const clients = Object.keys(VERDICTS).map((observed, n) => probed(`client ${n}`, observed));

  test.each(["terminal", "markdown", "html"])("in %s, only a no looks like one", async (format) => {
    const text = await renderMatrix(matrixOf(clients), format);
    expect(text).toMatch(/yes 3\/3[^]*no 3\/3[^]*inconclusive \(3\)[^]*not tested/);
    expect(text.match(/\bno \d/g)).toHaveLength(1);
    expect(text).toContain("probe · 2026-03-04");
  });

  test("a cell has its attempts, date, method and conditions", () => {
    const { rows } = matrixOf([probed("a", "no", {}, { conditions: ["restricted mode"] })]);
    expect(rows[0].cells).toMatchObject([
      {
        value: "no",
        declared: true,
        attempts: { made: 3, failed: 3 },
        date: "2026-03-04",
        method: "probe",
        conditions: ["restricted mode"],
      },
    ]);
  });

  test("a fault of one revision is not watered down by the passes of another", async () => {
    const modern = result("http/header-name-case", "pass", { revision: "2026-07-28" });
    const text = await renderMatrix(matrixOf([checked([caseFailure(), modern])]), "markdown");
    expect(text).toContain("no 3/3, in 2025-11-25");
  });

  test("what a report does not mention is not tested", () => {
    const bare = probed("b", "yes", {}, { observations: [], results: [] });
    expect(matrixOf([probed("a", "no"), bare]).rows[0].cells.map(({ value }) => value)).toEqual([
      "no",
      "not tested",
    ]);
  });

  test("runs of one client add up, unless their conditions differ", () => {
    const restricted = probed("a", "inconclusive", {}, { conditions: ["restricted"] });
    const { rows, witnesses } = matrixOf([probed("a", "yes"), probed("a", "no"), restricted]);
    expect(rows[0].cells).toMatchObject([
      { value: "mixed", attempts: { made: 6, failed: 3 } },
      { value: "inconclusive" },
    ]);
    expect(witnesses).toHaveLength(1);
  });

  test("clients that share an SDK stand together, as one witness", async () => {
    const sdk = "some SDK";
    const matrix = matrixOf([
      probed("a", "yes", { sdk }),
      probed("b", "no"),
      probed("c", "yes", { sdk }),
      probed("d", "no"),
    ]);
    expect(matrix.subjects.map(({ name }) => name).join("")).toBe("acbd");
    expect(await renderMatrix(matrix, "terminal")).toMatch(
      /4 clients, 3 witnesses[^]*A, B share the some SDK/,
    );
  });

  test("a fleet gives a column for each server, and --all adds what everyone passes", () => {
    const fleet = fleetReport({
      a: [caseFailure(), result("x/y", "pass")],
      b: { cause: "Refused.", next: "" },
    });
    const { rows, subjects } = matrixOf([fleet]);
    expect(rows.map(({ cells }) => cells.map(({ value }) => value))).toEqual([
      ["no", "not tested"],
    ]);
    expect(subjects[1].problem).toBe("Refused.");
    expect(matrixOf([fleet], { all: true }).rows).toHaveLength(2);
  });

  test("many columns and hostile names still fit the terminal", async () => {
    const many = Array.from({ length: 30 }, (_, n) => probed(`${HOSTILE} ${n}`, "inconclusive"));
    const text = await renderMatrix(matrixOf([...many, reportHolding(HOSTILE)]), "terminal");
    expect(text.split("\n").filter((line) => widthOf(line) > 80 || /\p{Cc}/u.test(line))).toEqual(
      [],
    );
    expect(text).toContain(" AD");
  });
});

describe("a pair", () => {
  const troubles = (client, server) =>
    matrixOf([client, server]).pairs[0].troubles.map(({ outlook, checks }) =>
      [outlook, ...checks].join(" "),
    );
  const lowerCase = { habits: ["header names in lower case"] };

  test("without a common era will not connect", () => {
    const [pair] = matrixOf([probed("a", "yes"), checked([], { revisions: ["2026-07-28"] })]).pairs;
    expect(pair).toMatchObject({ eras: [], troubles: [{ outlook: "will fail" }] });
    expect(pair.troubles[0].message).toMatch(/only the legacy era .* only the modern era/);
  });

  test("with a side that never spoke is unknown", () => {
    expect(troubles(probed("a", "yes", { revisions: [] }), checked([]))).toEqual(["unknown"]);
  });

  test("will fail where the server refuses this client's habit, and only may for another client", () => {
    const server = checked([caseFailure()]);
    expect(troubles(probed("a", "yes", lowerCase), server)).toEqual([
      "will fail http/header-name-case",
    ]);
    expect(troubles(probed("a", "yes"), server)).toEqual(["may fail http/header-name-case"]);
  });

  test("is not troubled by a fault in an era that it does not use", () => {
    const server = checked([caseFailure()], { revisions: ["2025-11-25", "2026-07-28"] });
    expect(
      troubles(probed("a", "yes", { ...lowerCase, revisions: ["2026-07-28"] }), server),
    ).toEqual([]);
  });

  test("will fail where the client cannot read the server's kind of answer", () => {
    const results = [result("client/reads-sse-answers", "fail", { party: "client" })];
    const client = probed("a", "yes", {}, { results });
    const server = (habit) => checked([], { habits: [habit] });
    expect(troubles(client, server("SSE answers"))).toEqual(["will fail client/reads-sse-answers"]);
    expect(troubles(client, server("JSON answers"))).toEqual([]);
  });

  test("is in doubt without a common revision or transport", () => {
    const old = (transport) => checked([], { revisions: ["2024-11-05"], transport });
    expect(troubles(probed("a", "yes"), old("stdio"))).toEqual(["unknown"]);
    expect(troubles(probed("a", "yes"), old("sse"))).toEqual(["may fail"]);
  });

  test("may fail where the server does what the client overlooks", () => {
    const announcing = checked([], { capabilities: { tools: { listChanged: true } } });
    expect(troubles(probed("a", "no"), announcing)).toEqual([`may fail ${CHANGED}`]);
    expect(troubles(probed("a", "inconclusive"), announcing)).toEqual([]);
    expect(troubles(probed("a", "no"), checked([]))).toEqual([]);
  });
});

test("the command reads stored reports, and refuses what is none", async () => {
  const cwd = scratch();
  const files = [
    stored(cwd, "a.json", probed("a", "no")),
    stored(cwd, "s.json", checked([caseFailure()])),
  ];
  const { code, stdout } = await witness(["matrix", ...files, "--format", "json"]);
  expect([code, JSON.parse(stdout).pairs.length]).toEqual([0, 1]);
  const again = await witness(["matrix", stored(cwd, "m.json", stdout)]);
  expect([again.code, again.stderr]).toEqual([
    2,
    expect.stringContaining("m.json is not a report"),
  ]);
});
