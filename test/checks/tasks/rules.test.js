import { expect, it } from "vitest";
import { META } from "../../../src/spec/names.ts";
import { WITH_TASKS } from "../../../src/spec/tasks.ts";
import { notification, request, result, Traffic } from "../../support/traffic.js";
import { tasksRules } from "../sets.js";

const taskId = "0b6f1c52-7a55-4a0e-9d1e-3f6f2a8c9b10";
const NOW = "2025-11-25T10:30:00Z";
const task = (status, more) => ({
  taskId,
  status,
  createdAt: NOW,
  lastUpdatedAt: NOW,
  ttl: null,
  pollInterval: 1000,
  ...more,
});
const _meta = { [META.relatedTask]: { taskId } };
const refusal = (code) => ({ error: { code, message: "No." } });
const tasks = (requests) => ({ tasks: { list: {}, cancel: {}, requests } });
const tools = ["optional", "required", "forbidden"].map((name) => ({
  name,
  execution: { taskSupport: name },
}));

function open(t, transport = "stdio", server = tasks({ tools: { call: {} } })) {
  const session = t[transport]("2025-11-25", {
    server,
    client: tasks({ sampling: { createMessage: {} } }),
  });
  session.ask("tools/list", {}, { result: { tools } });
  return session;
}

/** One side runs tasks, and the other asks about them. */
function runner(t, side, transport) {
  const session = open(t, transport);
  let id = 100;
  const ask =
    side === "server"
      ? session.ask.bind(session)
      : (method, params, answer) => {
          session.receive(request(++id, method, params));
          session.send({ jsonrpc: "2.0", id, ...answer });
        };
  const method = side === "server" ? "tools/call" : "sampling/createMessage";
  return {
    session,
    tell: (message) => session[side === "server" ? "receive" : "send"](message),
    create: (answer = { task: task("working") }) =>
      ask(method, { name: "optional", task: {}, _meta: { progressToken: 1 } }, { result: answer }),
    get: (status, more) => ask("tasks/get", { taskId }, { result: task(status, more) }),
    on: (name, answer) => ask(`tasks/${name}`, { taskId }, answer),
  };
}

const OF_EITHER_SIDE = [
  ["created fail", (r) => r.create({ content: [] })],
  ["ids fail", (r) => (r.create(), r.create())],
  ["ids fail", (r) => r.create({ task: task("working", { taskId: 7 }) })],
  ["times fail", (r) => r.get("working", { lastUpdatedAt: 1764066600 })],
  ["times fail", (r) => r.get("working", { ttl: undefined })],
  ["statuses warn", (r) => r.create({ task: task("completed") })],
  ["statuses fail", (r) => (r.get("failed"), r.get("working"))],
  ["cancellation fail", (r) => r.on("cancel", { result: task("working") })],
  ["cancellation fail", (r) => (r.get("completed"), r.on("cancel", refusal(-32600)))],
  ["cancellation warn", (r) => (r.get("completed"), r.on("cancel", refusal(-32000)))],
  ["cancellation fail", (r) => (r.on("cancel", refusal(-32602)), r.get("working"))],
  ["result fail", (r) => (r.get("completed"), r.on("result", refusal(-32600)))],
  ["result warn", (r) => (r.get("completed"), r.on("result", refusal(-32603)))],
  ["result warn", (r) => (r.on("result", refusal(-32000)), r.get("working"))],
  ["result fail", (r) => (r.on("result", refusal(-32602)), r.get("completed"))],
  ["result fail", (r) => (r.on("result", { result: { _meta } }), r.get("working"))],
  [
    "result fail",
    (r) => (
      r.create(),
      r.get("completed"),
      r.on("result", { result: task("completed", { _meta }) })
    ),
  ],
  ["related fail", (r) => r.on("result", { result: {} })],
  [
    "progress-stops fail",
    (r) => (
      r.create(),
      r.get("completed"),
      r.tell(notification("notifications/progress", { progressToken: 1 }))
    ),
  ],
];

const call = (name, more, server) => (t) =>
  open(t, "stdio", server).ask("tools/call", { name, ...more }, refusal(-32601));

const BREACHES = [
  ...OF_EITHER_SIDE.map(([line, play]) => [`tasks/${line}`, (t) => play(runner(t, "server"))]),
  ...OF_EITHER_SIDE.map(([line, play]) => [
    `client/task-${line}`,
    (t) => play(runner(t, "client")),
  ]),
  [
    "tasks/ids warn",
    (t) => runner(t, "server", "http").create({ task: task("working", { taskId: "task-1" }) }),
  ],
  [
    "tasks/asked-as-declared warn",
    (t) => open(t).receive(request(1, "elicitation/create", { task: {} })),
  ],
  ["client/task-asked-as-declared fail", call("forbidden", { task: {} })],
  ["client/task-asked-as-declared fail", call("required")],
  ["client/task-asked-as-declared fail", call("optional", { task: {} }, { tools: {} })],
  [
    "client/task-related fail",
    (t) => {
      const session = open(t);
      session.receive(request(1, "elicitation/create", { _meta }));
      session.send(result(1, { action: "decline" }));
    },
  ],
  [
    "client/task-cancelled-by-request fail",
    (t) => {
      const { create, session } = runner(t, "server");
      const { id } = create();
      t.now += 1000;
      session.send(notification("notifications/cancelled", { requestId: id }));
    },
  ],
  [
    "client/task-polling warn",
    (t) =>
      Array(4)
        .fill(runner(t, "server"))
        .forEach((r) => r.get("working")),
  ],
  [
    "client/task-cursors warn",
    (t) => {
      const session = open(t);
      session.ask("tasks/list", {}, { result: { tasks: [], nextCursor: "a=" } });
      session.ask("tasks/list", { cursor: "a" }, refusal(-32602));
    },
  ],
];

function breachesOf(play) {
  const traffic = new Traffic();
  play(traffic);
  return traffic.breaches(tasksRules).map(({ check, verdict }) => `${check} ${verdict}`);
}

it.each(BREACHES)("%s (%#)", (expected, play) => {
  expect(breachesOf(play)).toEqual([expected]);
});

it("has a breach for every rule", () => {
  expect(new Set(BREACHES.map(([line]) => line.split(" ")[0]))).toEqual(
    new Set(tasksRules.map(({ id }) => id)),
  );
});

it.each(["server", "client"])("accuses no %s that runs a task well", (side) => {
  const play = (t) => {
    const r = runner(t, side);
    r.create();
    for (const status of ["working", "input_required", "working", "working", "completed"]) {
      t.now += 1000;
      r.get(status);
    }
    const sampled = { role: "assistant", model: "m", content: { type: "text", text: "" } };
    r.on("result", { result: { _meta, ...(side === "server" ? { content: [] } : sampled) } });
    r.on("cancel", refusal(-32602));
    r.on("result", refusal(-32602));
  };
  expect(breachesOf(play)).toEqual([]);
});

it("allows for an answer that crossed the end of its task", () => {
  const play = (t) => {
    const session = open(t);
    session.send(request(50, "tasks/get", { taskId }));
    session.receive(notification("notifications/tasks/status", task("completed")));
    session.receive(result(50, task("working")));
  };
  expect(breachesOf(play)).toEqual([]);
});

it("takes an error for a tasks/result that was cancelled", () => {
  const traffic = new Traffic();
  const session = open(traffic);
  session.ask("tools/call", { name: "optional", task: {} }, { result: { task: task("working") } });
  session.send(request(70, "tasks/result", { taskId }));
  session.send(notification("notifications/cancelled", { requestId: 70 }));
  session.receive({ jsonrpc: "2.0", id: 70, ...refusal(0) });
  session.ask("tasks/get", { taskId }, { result: task("working") });
  expect(traffic.breaches(tasksRules)).toEqual([]);
});

it("takes a cancellation that was refused because the task had just ended", () => {
  const play = (t) => {
    const r = runner(t, "server");
    r.on("cancel", refusal(-32602));
    r.get("completed");
  };
  expect(breachesOf(play)).toEqual([]);
});

it.each([
  [[], ["tasks/statuses", "tasks/cancellation"]],
  [["timing"], []],
])("places an announced end only if the file has times (blind to %j)", (blind, expected) => {
  const traffic = new Traffic({ blind });
  const r = runner(traffic, "server");
  r.tell(notification("notifications/tasks/status", task("cancelled")));
  r.get("working");
  r.on("cancel", { result: task("cancelled") });
  const found = traffic.breaches(tasksRules).map(({ check }) => check);
  expect(found.sort()).toEqual(expected.sort());
});

it("lets the answer that makes a task of a task's request name the new one", () => {
  const play = (t) => {
    const session = open(t);
    const outer = { [META.relatedTask]: { taskId: "outer" } };
    session.receive(request(1, "sampling/createMessage", { task: {}, _meta: outer }));
    session.send(result(1, { task: task("working"), _meta }));
  };
  expect(breachesOf(play)).toEqual([]);
});

it.each([
  [false, ["client/task-cancelled-by-request"]],
  [true, []],
])("follows the id of a call that became a task until it is used again (%s)", (again, expected) => {
  const traffic = new Traffic();
  const session = traffic.stdio("2026-07-28", { client: WITH_TASKS, server: WITH_TASKS });
  const made = { ...task("working"), resultType: "task", ttlMs: null };
  const { id } = session.ask("tools/call", { name: "optional" }, { result: made });
  if (again) session.send({ ...session.request("tools/list"), id });
  session.send(notification("notifications/cancelled", { requestId: id }));
  const rule = tasksRules.filter((one) => one.id === "client/task-cancelled-by-request");
  expect(traffic.breaches(rule).map(({ check }) => check)).toEqual(expected);
});
