import { describe, expect, test } from "vitest";
import { result, Traffic } from "../../support/traffic.js";
import { cases } from "../cases.js";
import { protocolRules } from "../sets.js";
import { ping, said } from "../message-cases.js";

describe("stdio lines", () => {
  cases([
    [
      "a client's pretty-printed message",
      "stdio",
      said([">", JSON.stringify(ping(7), null, 2)]),
      ["fail client/one-line"],
    ],
    [
      "a client's Latin-1",
      "stdio",
      (s) =>
        s.add({
          kind: "stdin",
          base64: Buffer.from(`${JSON.stringify(ping("é"))}\n`, "latin1").toString("base64"),
        }),
      ["fail client/utf-8"],
    ],
    ["CRLF", "stdio", said([">", ping(7)], ["<", `${JSON.stringify(result(7))}\r`]), []],
    ["a blank line", "stdio", said(["<", ""]), ["advisory stdio/no-blank-lines"]],
    [
      "a response without jsonrpc, which is one cause",
      "stdio",
      said([">", ping(7)], ["<", { id: 7, result: {} }]),
      ["fail stdio/stdout-only-messages"],
    ],
  ]);

  test.each([
    ["Server ready", /stderr/],
    ['{"level":"info"}', /point the logger/],
    ['{"jsonrpc":"2.0","id":1}', /undefined result/],
    ["Content-Length: 40\r", /Language Server/],
    [`Working…${JSON.stringify(result(1))}`, /End each message/],
  ])("the line %s gets advice of its own", (line, advice) => {
    const traffic = new Traffic();
    traffic.stdio().receive(line);
    const found = traffic
      .breaches(protocolRules)
      .find(({ check }) => check === "stdio/stdout-only-messages");
    expect(found).toMatchObject({ verdict: "fail", fix: expect.stringMatching(advice) });
  });
});
