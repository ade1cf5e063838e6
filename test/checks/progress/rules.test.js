import { describe } from "vitest";
import { error, notification, request, result } from "../../support/traffic.js";
import { cases } from "../cases.js";
import { ping, said } from "../message-cases.js";

const working = (id, progressToken = "t") =>
  request(id, "tools/call", { _meta: { progressToken } });
const progress = (value, progressToken = "t") =>
  notification("notifications/progress", { progressToken, progress: value });
const cancel = (requestId) => notification("notifications/cancelled", { requestId });

describe("progress and cancellation", () =>
  cases([
    [
      "fractions that rise",
      "stdio",
      said([">", working(7)], ["<", progress(0)], ["<", progress(0.5)], ["<", result(7)]),
      [],
    ],
    [
      "a token used again after its request",
      "stdio",
      said(
        [">", working(7)],
        ["<", progress(5)],
        ["<", result(7)],
        [">", working(8)],
        ["<", progress(1)],
      ),
      [],
    ],
    [
      "a token that changed its type",
      "stdio",
      said([">", working(7, 1)], ["<", progress(1, "1")]),
      ["fail progress/known-token"],
    ],
    [
      "progress after the response",
      "stdio",
      said([">", working(7)], ["<", result(7)], ["<", progress(1)]),
      ["fail progress/known-token"],
    ],
    [
      "the same on another stream, which may have lagged",
      "http",
      (s) => (s.post(working(7), { body: result(7) }), s.receive(progress(1))),
      ["warn streams/get-unrelated"],
    ],
    [
      "a task's progress after its creation",
      "stdio",
      said([">", working(7)], ["<", result(7, { task: {} })], ["<", progress(1)]),
      [],
    ],
    [
      "a client's progress for nothing",
      "stdio",
      said([">", progress(1)]),
      ["fail client/progress-known-token"],
    ],
    [
      "a client's progress that falls",
      "stdio",
      said(["<", working(7)], [">", progress(2)], [">", progress(1)]),
      ["fail client/progress-increases"],
    ],
    [
      "one token for two requests",
      "stdio",
      said([">", working(7)], [">", working(8)]),
      ["fail client/progress-tokens"],
    ],
    [
      "a token freed by cancellation",
      "stdio",
      said([">", working(7)], [">", cancel(7)], [">", working(8)]),
      [],
    ],
    [
      "a cancellation that crossed the response",
      "stdio",
      said([">", ping(7)], ["<", result(7)], [">", cancel(7)]),
      [],
    ],
    [
      "a cancellation that overtook its request",
      "http",
      (s) => (s.send(cancel(7)), s.post(ping(7), { body: result(7) })),
      [],
    ],
    [
      "one whose request never came",
      "http",
      said([">", cancel(7)]),
      ["fail client/cancels-own-request"],
    ],
    [
      "a client that cancels what it never sent",
      "stdio",
      said([">", cancel(99)]),
      ["fail client/cancels-own-request"],
    ],
    [
      "a modern response that crossed the cancellation",
      "stdio 2026-07-28",
      (s) => {
        const sent = s.request("tools/call");
        said([">", sent], [">", cancel(sent.id)], ["<", error(sent.id, -32603)])(s);
        s.ask("tools/list");
      },
      [],
    ],
  ]));
