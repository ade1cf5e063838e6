import { describe, expect, it } from "vitest";
import { request } from "../../support/traffic.js";
import { found } from "../feature-cases.js";

describe("sampling", () => {
  const use = (id) => ({ type: "tool_use", id, name: "t", input: {} });
  const result = (toolUseId) => ({ type: "tool_result", toolUseId, content: [] });
  const text = { type: "text", text: "x" };
  const after =
    (...content) =>
    (session) => {
      const messages = [
        { role: "assistant", content: [text, use("a"), use("b")] },
        { role: "user", content },
      ];
      session.receive(request(1, "sampling/createMessage", { messages, maxTokens: 9 }));
    };
  const clauseFor = (play) =>
    found(play, "2025-11-25", { client: { sampling: {} } }).first?.clause.id;

  it("pairs tool uses with their results, in any order", () => {
    expect(clauseFor(after(result("b"), result("a")))).toBeUndefined();
    expect(clauseFor(after(result("a")))).toBe("sampling.uses-answered");
    expect(clauseFor(after(result("a"), result("b"), result("c")))).toBe("sampling.uses-answered");
    expect(clauseFor(after(result("a"), result("b"), text))).toBe("sampling.results-alone");
  });
});
