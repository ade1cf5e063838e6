import { describe, expect, it } from "vitest";
import { request } from "../../support/traffic.js";
import { MODERN, found, tool, listing } from "../feature-cases.js";

const answering =
  (method, result, params = {}) =>
  (session) =>
    session.ask(method, params, { result });

describe("shapes", () => {
  it("gives the path and the bytes", () => {
    const { first } = found(listing(tool(), tool({ name: "u", description: null })));
    expect(first.message).toBe(
      "In the tools/list result, .result.tools[1].description is null, but must be a string or left out.",
    );
    expect(first.evidence).toMatchObject({
      path: ".result.tools[1].description",
      marks: ['"description":null'],
    });
  });

  it("judges by the revision in use", () => {
    const link = answering("tools/call", {
      content: [{ type: "resource_link", uri: "a:b", name: "n" }],
    });
    expect(found(link, "2025-06-18")).toEqual([]);
    expect(found(link, "2025-03-26")).toEqual(["fail shape/server-messages"]);
    expect(found(listing(tool({ icons: 7 })), "2025-06-18")).toEqual([]);
  });

  it("leaves extensions alone", () => {
    expect(found(answering("vendor/thing", { content: 7 }))).toEqual([]);
    expect(found(answering("tools/call", { resultType: "task" }), MODERN)).toEqual([]);
    expect(
      found(
        answering("resources/read", { resultType: "input_required", requestState: "s" }),
        MODERN,
      ),
    ).toEqual([]);
  });

  it.each([
    ["file:///a%20b", []],
    ["file:///a b", ["warn resources/uri-syntax"]],
    ["/a", ["fail resources/uri-syntax"]],
  ])("weighs the URI %s", (uri, expected) => {
    expect(found(answering("resources/list", { resources: [{ uri, name: "n" }] }))).toEqual(
      expected,
    );
  });

  it.each(
    [
      ["QQ==", true],
      ["QQ", true],
      ["QUJD\r\nQQ==\n", true],
      ["", true],
      ["A".repeat(20_000_000), true],
      ["Q", false],
      ["a-_b", false],
      ["QQ=Q", false],
    ].map(([blob, fine]) => [blob.slice(0, 12), blob, fine]),
  )("reads %j as Base64 or not", (_, blob, fine) => {
    const read = answering("resources/read", { contents: [{ uri: "a:b", blob }] });
    expect(found(read)).toEqual(fine ? [] : ["fail content/base64"]);
  });

  it("survives any type in any place", () => {
    for (const junk of [null, 7, "x", [null], { constructor: null }]) {
      const tools = [junk, tool({ inputSchema: junk }), tool({ name: junk, outputSchema: junk })];
      const params = {
        messages: [junk, { content: junk }],
        tools: junk,
        requestedSchema: junk,
        url: junk,
      };
      const breaches = found(
        (session) => {
          listing(...tools)(session);
          session.ask(
            "tools/call",
            { name: "t" },
            { result: { content: junk, structuredContent: junk } },
          );
          session.receive(request(8, "sampling/createMessage", params));
          session.receive(request(9, "elicitation/create", params));
        },
        "2025-11-25",
        { client: { sampling: junk, elicitation: junk } },
      );
      expect(breaches).toContain("fail shape/server-messages");
    }
  });
});
