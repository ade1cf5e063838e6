import { describe, expect, it } from "vitest";
import { META } from "../../../src/spec/names.ts";
import { notification, request } from "../../support/traffic.js";
import { MODERN, found } from "../feature-cases.js";

const log = (level, data = "x") => notification("notifications/message", { level, data });

describe("logs", () => {
  const asking =
    (level, ...before) =>
    (session) =>
      session.ask(
        "prompts/get",
        { name: "p", _meta: { [META.logLevel]: level } },
        { result: { messages: [] } },
        { before },
      );

  it.each(["stdio", "http"])("follow the level of a modern request over %s", (transport) => {
    expect(found(asking("info", log("error")), MODERN, { transport })).toEqual([]);
    expect(found(asking("info", log("debug")), MODERN, { transport })).toEqual([
      "warn logging/level-respected",
    ]);
    expect(found(asking(undefined, log("error")), MODERN, { transport })).toEqual([
      "fail logging/request-scoped",
    ]);
  });

  it("that are undeclared only warn once the client has written a line that is no message", () => {
    const after = (line) => (session) => {
      session.send(line);
      session.receive(log("error"));
    };
    expect(found(after(request(9, "ping")), "2025-11-25", { server: {} })).toEqual([
      "fail logging/declared",
    ]);
    expect(found(after("{not json"), "2025-11-25", { server: {} })).toEqual([
      "warn logging/declared",
    ]);
  });

  it("are free until the new level is acknowledged", () => {
    const setting = (session) => {
      session.ask("logging/setLevel", { level: "error" });
      session.ask(
        "logging/setLevel",
        { level: "debug" },
        { result: {} },
        { before: [log("debug")] },
      );
    };
    expect(found(setting)).toEqual([]);
  });

  it("hold no token, and a longer placeholder is another secret", () => {
    const logging = (data) => (session) =>
      session.ask(
        "ping",
        {},
        { result: {} },
        { before: [log("info", data)], headers: { Authorization: "Bearer REDACTED-1" } },
      );
    const over = (data) => found(logging(data), "2025-11-25", { transport: "http" });
    expect(over("got REDACTED-1")).toEqual(["fail logging/no-credentials"]);
    expect(over("got REDACTED-12")).toEqual([]);
  });
});
