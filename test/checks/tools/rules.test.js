import { describe, expect, it } from "vitest";
import { notification } from "../../support/traffic.js";
import { MODERN, found, tool, listing } from "../feature-cases.js";

describe("tool schemas", () => {
  const tuple = tool({ inputSchema: { type: "object", properties: { a: { items: [{}] } } } });

  it("take 2020-12 as the default only where the revision does", () => {
    expect(found(listing(tuple), "2025-06-18")).toEqual([]);
    expect(found(listing(tuple)).first.evidence.path).toBe(
      ".result.tools[0].inputSchema.properties.a.items",
    );
  });

  it.each([null, undefined, {}, { type: "array" }])(
    "refuse the input schema %j once",
    (inputSchema) => {
      expect(found(listing(tool({ inputSchema })))).toEqual(["fail tools/schema-valid"]);
    },
  );

  it.each([
    [{ type: "string", "x-mcp-header": "" }, "name"],
    [{ type: "string", "x-mcp-header": "A B" }, "name"],
    [{ type: "string", "x-mcp-header": "A\r\n" }, "name"],
    [{ type: "string", "x-mcp-header": 1 }, "name"],
    [{ type: "string", "x-mcp-header": "REGION" }, "unique"],
    [{ type: "number", "x-mcp-header": "A" }, "type"],
    [{ items: { type: "string", "x-mcp-header": "A" } }, "reachable"],
  ])("cite the constraint that %j breaks", (b, constraint) => {
    const properties = { a: { type: "string", "x-mcp-header": "Region" }, b };
    const { first } = found(listing(tool({ inputSchema: { type: "object", properties } })), MODERN);
    expect([first.verdict, first.clause.id]).toEqual(["fail", `headers.annotation-${constraint}`]);
  });
});

describe("structured content", () => {
  const counting = listing(tool({ outputSchema: { type: "object", required: ["n"] } }));
  const calling = (result, between) => (session) => {
    counting(session);
    if (between) session.receive(between);
    session.ask("tools/call", { name: "t" }, { result: { content: [], ...result } });
  };

  it("is due unless the call failed", () => {
    expect(found(calling({}))).toEqual(["fail tools/structured-content"]);
    expect(found(calling({ isError: true }))).toEqual([]);
  });

  it("is not held to a schema that may have changed", () => {
    expect(found(calling({}, notification("notifications/tools/list_changed")))).toEqual([]);
  });
});
