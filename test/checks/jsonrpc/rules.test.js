import { describe } from "vitest";
import { ENDPOINT, error, request, result } from "../../support/traffic.js";
import { cases } from "../cases.js";
import { ping, said, answered, failing } from "../message-cases.js";

const posted = (body, answer) => (s) => s.post(body, answer);

describe("the envelope", () =>
  cases([
    ["a sound exchange", "stdio", answered(), []],
    [
      "a result of null",
      "http",
      posted(ping(7), { body: result(7, null) }),
      ["fail jsonrpc/envelope"],
    ],
    [
      "a response with neither member",
      "http",
      posted(ping(7), { body: { jsonrpc: "2.0", id: 7 } }),
      ["fail jsonrpc/envelope"],
    ],
    ["an error code as a string", "stdio", answered(failing("E_NO")), ["fail jsonrpc/envelope"]],
    [
      "an error without a message",
      "stdio",
      answered({ error: { code: 1 } }),
      ["fail jsonrpc/envelope"],
    ],
    [
      "a notification with a null id",
      "stdio",
      said(["<", request(null, "notifications/message", {})]),
      ["fail jsonrpc/envelope"],
    ],
    [
      "a client's params as an array",
      "stdio",
      said([">", request(7, "ping", [])]),
      ["fail client/envelope"],
    ],
    ["a client's fractional id", "stdio", said([">", ping(1.5)]), ["fail client/envelope"]],
    [
      "a gateway's error that has an id",
      "http",
      posted(ping(7), { status: 404, body: { id: "a1", error: "Not found" } }),
      [],
    ],
    [
      "a batch in its own revision",
      "stdio 2025-03-26",
      said([">", [ping(7)]], ["<", [result(7)]]),
      [],
    ],
    [
      "a batch in a later one",
      "stdio",
      said([">", ping(7)], ["<", [result(7)]]),
      ["fail jsonrpc/no-batches-sent"],
    ],
  ]));

describe("ids", () =>
  cases([
    [
      "a string that comes back as a number",
      "http",
      posted(ping("7"), { body: result(7) }),
      ["fail jsonrpc/id-echoed"],
    ],
    [
      "the same on stdio, among other requests",
      "stdio",
      said([">", ping("7")], [">", ping(8)], ["<", result(7)], ["<", result(8)]),
      ["fail jsonrpc/id-echoed"],
    ],
    [
      "answers out of order",
      "stdio",
      said([">", ping(7)], [">", ping(8)], ["<", result(8)], ["<", result(7)]),
      [],
    ],
    [
      "an invented id on a refusal",
      "http",
      posted(ping(7), { status: 400, body: error("server-error", -32600) }),
      ["fail jsonrpc/id-echoed"],
    ],
    [
      "an invented id for unreadable input",
      "http",
      posted("{", { status: 400, body: error(0, -32700) }),
      ["fail jsonrpc/id-echoed"],
    ],
    [
      "a null id on a refusal",
      "http",
      posted(ping(7), { status: 400, body: error(null, -32000) }),
      [],
    ],
    [
      "the same over HTTP+SSE",
      "sse",
      (s, traffic) =>
        traffic.exchange(
          { url: new URL(s.path, ENDPOINT).href, body: ping(7) },
          { status: 403, body: error(undefined, -32600) },
        ),
      [],
    ],
    [
      "a null id on an ordinary error",
      "http",
      posted(ping(7), { body: error(null, -32601) }),
      ["fail jsonrpc/id-echoed"],
    ],
    [
      "the same on stdio",
      "stdio",
      said([">", ping(7)], ["<", error(null, -32601)]),
      ["fail jsonrpc/id-echoed"],
    ],
    [
      "a null id for a line that is no JSON",
      "stdio",
      said([">", "{oops"], ["<", error(null, -32700)]),
      ["fail client/stdin-only-messages"],
    ],
    [
      "the id of a malformed request",
      "stdio",
      said([">", '{"jsonrpc":"2.0","id":9}'], ["<", error(9, -32600)]),
      ["fail client/stdin-only-messages"],
    ],
    [
      "an answer to a notification, ahead of a request's",
      "stdio",
      said([">", ping(7)], ["<", error(null, -32601)], ["<", result(7)]),
      ["fail jsonrpc/no-stray-response"],
    ],
    [
      "a second response",
      "stdio",
      said([">", ping(7)], ["<", result(7)], ["<", result(7)]),
      ["fail jsonrpc/no-stray-response"],
    ],
    [
      "a client that changes an id's type",
      "http",
      said(["<", ping(5)], [">", result("5")]),
      ["fail client/id-echoed"],
    ],
    [
      "a client that answers twice",
      "stdio",
      said(["<", ping(5)], [">", result(5)], [">", result(5)]),
      ["fail client/no-stray-response"],
    ],
    [
      "both sides using the same id",
      "stdio",
      said([">", ping(5)], ["<", ping(5)], [">", result(5)], ["<", result(5)]),
      [],
    ],
    ["a request met with 202", "http", posted(ping(7), {}), ["fail http/answer-type"]],
    [
      "a body that the client cut off",
      "http",
      posted(ping(7), { body: '{"jsonrpc', how: "client-closed" }),
      [],
    ],
    [
      "a crash with a request open",
      "stdio",
      (s) => (s.send(ping(7)), s.exit({ code: 1, eof: false })),
      ["warn jsonrpc/request-answered"],
    ],
    ["an exit after the input's end", "stdio", (s) => (s.send(ping(7)), s.exit()), []],
  ]));
