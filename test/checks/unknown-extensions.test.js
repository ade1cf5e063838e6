// What an extension that we do not know may add draws no failure, but only where it is negotiated.
import { describe, expect, test } from "vitest";
import { makeReport } from "../../src/results/summary.ts";
import { notification, Traffic } from "../support/traffic.js";

const MODERN = "2026-07-28";
const extensions = { "com.example/holograms": {} };
const call = (answer, options) => (session) =>
  session.ask("tools/call", { name: "draw", arguments: {} }, answer, options);

const ADDITIONS = [
  ["a type of content", "2025-11-25", call({ result: { content: [{ type: "hologram" }] } })],
  ["a type of content", MODERN, call({ result: { content: [{ type: "hologram" }] } })],
  ["a type of result", MODERN, call({ result: { resultType: "deferred", ticket: 1 } })],
  ["an error code", MODERN, call({ error: { code: -32050, message: "No projector." } })],
  [
    "a kind of input",
    MODERN,
    call({
      result: {
        resultType: "input_required",
        inputRequests: { a: { method: "holo/aim", params: {} } },
      },
    }),
  ],
  [
    "a kind of reference",
    MODERN,
    (session) =>
      session.ask(
        "completion/complete",
        { ref: { type: "ref/hologram" }, argument: { name: "a", value: "" } },
        { result: { completion: { values: [] } } },
      ),
  ],
];

function failures(revision, act, declared) {
  const traffic = new Traffic();
  const server = { tools: {}, completions: {}, ...declared.server };
  act(traffic.http(revision, { client: declared.client, server }));
  return traffic
    .judge()
    .filter(({ verdict }) => verdict === "fail")
    .map(({ check }) => check);
}

const both = { client: { extensions }, server: { extensions } };

describe.each(ADDITIONS)("%s in %s", (_, revision, act) => {
  test("is no failure where both sides declare an extension", () => {
    expect(failures(revision, act, both)).toEqual([]);
  });

  test("is one where neither does", () => {
    expect(failures(revision, act, {})).not.toEqual([]);
  });

  test("is one where the only extension is one that we know", () => {
    const apps = { extensions: { "io.modelcontextprotocol/ui": { mimeTypes: [] } } };
    expect(failures(revision, act, { client: apps, server: apps })).not.toEqual([]);
  });
});

test.each(["2025-11-25", MODERN])(
  "methods, notifications and members of its own, in %s",
  (revision) => {
    const act = (session) => {
      const before = [notification("notifications/holograms/moved", {})];
      session.ask("holograms/list", {}, { result: { holograms: [] } }, { before });
      call({ result: { content: [], depth: 3 } })(session);
    };
    expect(failures(revision, act, both)).toEqual([]);
  },
);

test("an extension excuses no other flaw, even one after its own addition", () => {
  const act = call({ result: { content: [{ type: "hologram" }, { type: "text", text: 7 }] } });
  expect(failures(MODERN, act, both)).toEqual(["shape/server-messages"]);
});

test("the report names it as not judged", () => {
  const known = { "io.modelcontextprotocol/ui": {}, "io.modelcontextprotocol/tasks": {} };
  const peer = (declared) => ({ revisions: [MODERN], capabilities: { extensions: declared } });
  const notesOn = (server) => makeReport({ server, notes: [], results: [] }).notes;
  expect(notesOn(peer({ ...known, ...extensions }))).toEqual([
    expect.stringMatching(/server declares the extension "com.example\/holograms".*not judged/),
  ]);
  expect(notesOn(peer(known))).toEqual([]);
});
