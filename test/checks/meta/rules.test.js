import { describe } from "vitest";
import { META } from "../../../src/spec/names.ts";
import { cases } from "../cases.js";
import { answered } from "../message-cases.js";

const withMeta = (_meta) => answered({ result: { _meta: { [META.serverInfo]: {}, ..._meta } } });

const extending = (key) => (s) =>
  s.ask("tools/list", { _meta: { [META.clientCapabilities]: { extensions: { [key]: {} } } } });

describe("_meta", () =>
  cases([
    [
      "keys that are allowed",
      "stdio",
      withMeta({ "vendor/a.b_c-d": 1, plain: 1, "com.example/": 1, "io.dev/x": 1 }),
      [],
    ],
    ["two slashes", "stdio", withMeta({ "a/b/c": 1 }), ["fail meta/key-format"]],
    [
      "a key on a listed tool",
      "stdio",
      answered({ result: { tools: [{ _meta: { _own: 1 } }] } }),
      ["fail meta/key-format"],
    ],
    [
      "_meta in a tool's own data",
      "stdio",
      answered({ result: { structuredContent: { _meta: { _own: 1 } } } }),
      [],
    ],
    ["any key before the format was laid down", "stdio 2025-03-26", withMeta({ _own: 1 }), []],
    ["a forward domain", "stdio", withMeta({ "example.com/x": 1 }), ["warn meta/key-format"]],
    ["the same before that was asked", "stdio 2025-06-18", withMeta({ "example.com/x": 1 }), []],
    [
      "a client's key",
      "stdio",
      (s) => s.ask("ping", { _meta: { "-x": 1 } }),
      ["fail client/meta-key-format"],
    ],
    [
      "a client's extension without a prefix",
      "stdio 2026-07-28",
      extending("ui"),
      ["fail client/extension-keys"],
    ],
    [
      "one with a forward domain",
      "stdio 2026-07-28",
      extending("example.com/ui"),
      ["warn client/extension-keys"],
    ],
    [
      "a sound traceparent",
      "stdio 2026-07-28",
      withMeta({ traceparent: `00-${"a".repeat(32)}-${"b".repeat(16)}-01`, baggage: "a=1, b=2;p" }),
      [],
    ],
    [
      "a client's baggage as an object",
      "stdio 2026-07-28",
      (s) => s.ask("tools/list", { _meta: { baggage: {} } }),
      ["fail client/trace-context"],
    ],
  ]));
