import { expect, it } from "vitest";
import { META } from "../../../src/spec/names.ts";
import { WITH_TASKS } from "../../../src/spec/tasks.ts";
import { notification, Traffic } from "../../support/traffic.js";
import { taskExtensionRules } from "../sets.js";

const taskId = "0b6f1c52-7a55-4a0e-9d1e-3f6f2a8c9b10";
const NOW = "2026-07-28T10:30:00Z";
const times = { createdAt: NOW, lastUpdatedAt: NOW, ttlMs: 60_000 };
const task = (status, more) => ({ taskId, status, ...times, ...more });
const DONE = { result: { content: [] } };
const FAILED = { error: { code: -32603, message: "No." } };
const UNKNOWN = { error: { code: -32602, message: "No such task." } };
const UNDECLARED = { _meta: { [META.clientCapabilities]: {} } };
const requestedSchema = { type: "object", properties: { age: { type: "number" } } };
const asking = (message = "Age?") => ({
  inputRequests: { age: { method: "elicitation/create", params: { message, requestedSchema } } },
});

function driver(traffic, transport, options) {
  const client = { ...WITH_TASKS, elicitation: {} };
  const server = { ...WITH_TASKS, tools: {} };
  const session = traffic[transport]("2026-07-28", { client, server, ...options });
  const on = (name, answer, params, how) =>
    session.ask(`tasks/${name}`, { taskId, ...params }, answer, how);
  return {
    session,
    on,
    wait: (ms) => (traffic.now += ms),
    create: (more, params) =>
      session.ask(
        "tools/call",
        { name: "slow", ...params },
        { result: { resultType: "task", ...task("working", more) } },
      ),
    get: (status, more) => on("get", { result: task(status, more) }),
    answer: (age = 7, answer = { result: {} }) =>
      on("update", answer, { inputResponses: { age: { action: "accept", content: { age } } } }),
    hear(taskIds, method, params) {
      const { id } = session.request("none");
      const _meta = { [META.subscriptionId]: id + 1 };
      const before = [notification(method, { ...params, _meta })];
      session.ask("subscriptions/listen", { notifications: { taskIds } }, undefined, { before });
    },
  };
}

function breaches(play, transport = "stdio", options) {
  const traffic = new Traffic();
  play(driver(traffic, transport, options));
  return traffic.breaches(taskExtensionRules).map(({ check, verdict }) => `${check} ${verdict}`);
}

const BROKEN = [
  ["tasks/only-if-declared fail", (d) => d.create({}, UNDECLARED)],
  ["tasks/only-if-declared warn", (d) => d.create(), "stdio", { server: {} }],
  ["tasks/result-type fail", (d) => d.create({ resultType: "complete" })],
  ["tasks/result-type fail", (d) => d.on("cancel", { result: { resultType: "task" } })],
  ["tasks/result-type warn", (d) => d.get("failed", { ...FAILED, resultType: "task" })],
  ["tasks/shape fail", (d) => d.create({ ttlMs: undefined, ttl: 1000 })],
  ["tasks/shape fail", (d) => d.get("done")],
  ["tasks/shape fail", (d) => d.get("input_required")],
  ["tasks/shape fail", (d) => d.get("completed", { result: { content: "Done." } })],
  ["tasks/shape fail", (d) => d.get("failed", { error: "No." })],
  ["tasks/shape fail", (d) => d.hear([taskId], "notifications/tasks", task("completed"))],
  ["tasks/shape warn", (d) => d.create({ ttlMs: 0.5 })],
  [
    "tasks/tool-error-completes fail",
    (d) => d.get("failed", { ...FAILED, result: { content: [], isError: true } }),
  ],
  ["tasks/acknowledged fail", (d) => d.on("cancel", { result: task("cancelled") })],
  ["tasks/durable fail", (d) => (d.create(), d.on("get", UNKNOWN)), "http"],
  ["tasks/kept warn", (d) => (d.create(), d.get("working"), d.on("get", UNKNOWN))],
  [
    "tasks/input-keys fail",
    (d) => (d.get("input_required", asking()), d.get("input_required", asking("Height?"))),
  ],
  [
    "tasks/input-keys warn",
    (d) => (d.get("input_required", asking()), d.get("working"), d.get("input_required", asking())),
  ],
  [
    "tasks/input-declared fail",
    (d) => (d.create(), d.get("input_required", asking())),
    "stdio",
    { client: WITH_TASKS },
  ],
  ["tasks/ids fail", (d) => [1, 2].map((n) => d.create({ taskId: `long-running-task-${n}` }))],
  ["tasks/ids warn", (d) => d.create({ taskId: "a8f3" })],
  ["tasks/times warn", (d) => d.create({ createdAt: "yesterday" })],
  ["tasks/statuses warn", (d) => (d.get("completed", DONE), d.get("working"))],
  ["subscriptions/only-requested fail", (d) => d.hear([taskId], "notifications/progress", {})],
  ["subscriptions/only-requested fail", (d) => d.hear([], "notifications/tasks", task("working"))],
  [
    "client/mirrored-headers fail",
    (d) => (d.create(), d.on("get", UNKNOWN, {}, { headers: { "Mcp-Name": undefined } })),
    "http",
  ],
  ["client/elicitation-answer warn", (d) => (d.get("input_required", asking()), d.answer("old"))],
  ["client/task-extension-declared warn", (d) => (d.create(), d.on("get", UNKNOWN, UNDECLARED))],
  [
    "client/task-extension-declared warn,tasks/declaration-required fail",
    (d) => d.on("get", { result: task("working") }, UNDECLARED),
    "http",
  ],
  ["client/task-input-once warn", (d) => (d.answer(), d.answer())],
  [
    "client/task-polling warn",
    (d) => [1, 2, 3, 4].map(() => d.get("working", { pollIntervalMs: 1000 })),
  ],
  [
    "client/task-cancelled-by-request fail",
    (d) => {
      const { id: requestId } = d.create();
      d.wait(1000);
      d.session.send(notification("notifications/cancelled", { requestId }));
    },
  ],
];

it.for(BROKEN)("reports %s (%#)", ([expected, ...play]) => {
  expect(breaches(...play).sort()).toEqual(expected.split(","));
});

it("has a case for each rule", () => {
  const reported = BROKEN.flatMap(([expected]) => expected.match(/\w+\/[\w-]+/g));
  expect(new Set(reported)).toEqual(new Set(taskExtensionRules.map(({ id }) => id)));
});

it("judges a client that never asked what the server declares", () => {
  const play = (d) => (d.create(), d.get("completed"));
  expect(breaches(play, "http", { handshake: false })).toEqual(["tasks/shape fail"]);
});

const CONFORMING = {
  "a whole task"(d) {
    d.create();
    d.get("input_required", asking());
    d.answer();
    d.get("input_required", asking());
    d.hear([taskId], "notifications/tasks", task("working"));
    d.get("completed", { result: { content: [], isError: true } });
    d.on("cancel", { result: {} });
  },
  "a task that has ended at birth": (d) => d.create({ status: "completed" }),
  "a task that runs on when cancelled": (d) => (d.on("cancel", { result: {} }), d.get("working")),
  "a task that is gone after its time": (d) => (d.create(), d.wait(61_000), d.on("get", UNKNOWN)),
  "a task whose time was shortened"(d) {
    d.create();
    d.get("working", { ttlMs: 10 });
    d.on("get", UNKNOWN);
  },
  "a cancelled task that is gone"(d) {
    d.create();
    d.on("cancel", { result: {} });
    d.on("get", UNKNOWN);
  },
  "a task that fails after its time"(d) {
    d.get("completed", DONE);
    d.get("failed", { ...FAILED, lastUpdatedAt: "2026-07-28T11:00:00Z" });
  },
  "an update that is sent again after an error": (d) => (d.answer(7, FAILED), d.answer()),
};

it.for(Object.keys(CONFORMING))("is quiet about %s", (name) => {
  expect(["stdio", "http"].flatMap((transport) => breaches(CONFORMING[name], transport))).toEqual(
    [],
  );
});
