import { describe } from "vitest";
import { META } from "../../../src/spec/names.ts";
import { result } from "../../support/traffic.js";
import { cases } from "../cases.js";
import { answered, failing } from "../message-cases.js";

describe("modern results and errors", () =>
  cases([
    [
      "an unknown result type",
      "stdio 2026-07-28",
      answered({ result: { resultType: "later" } }),
      ["fail jsonrpc/result-type"],
    ],
    [
      "one that an extension may have added",
      "stdio 2026-07-28",
      (s) =>
        s.ask(
          "tools/call",
          { _meta: { [META.clientCapabilities]: { extensions: { "com.example/x": {} } } } },
          { result: { resultType: "later" } },
        ),
      [],
    ],
    ["a retired code", "stdio 2026-07-28", answered(failing(-32002)), ["fail jsonrpc/error-codes"]],
    ["the same in its own time", "stdio", answered(failing(-32002)), []],
    ["a legacy code", "stdio 2026-07-28", answered(failing(-32000)), ["warn jsonrpc/error-codes"]],
    ["an application's code", "stdio 2026-07-28", answered(failing(4001)), []],
    [
      "-32021 with status 200",
      "http 2026-07-28",
      answered(failing(-32021, { requiredCapabilities: {} })),
      ["fail meta/missing-capability-error"],
    ],
    [
      "-32021 with status 400",
      "http 2026-07-28",
      answered(failing(-32021, { requiredCapabilities: {} }), { status: 400 }),
      [],
    ],
    [
      "input asked for in a list",
      "stdio 2026-07-28",
      answered({ result: { resultType: "input_required", requestState: "s" } }),
      ["fail round-trips/input-required-form"],
    ],
    [
      "input asked for with nothing",
      "stdio 2026-07-28",
      (s) => s.ask("tools/call", {}, { result: { resultType: "input_required" } }),
      ["fail round-trips/input-required-form"],
    ],
    [
      "a key that stands twice",
      "stdio 2026-07-28",
      (s) => {
        const sent = s.request("tools/call", {
          _meta: { [META.clientCapabilities]: { roots: {} } },
        });
        const inputRequests = { a: { method: "roots/list" }, b: { method: "roots/list" } };
        s.send(sent);
        const asking = {
          resultType: "input_required",
          inputRequests,
          _meta: { [META.serverInfo]: {} },
        };
        s.receive(JSON.stringify(result(sent.id, asking)).replace('"b":', '"a":'));
      },
      ["fail round-trips/input-required-form"],
    ],
  ]));
