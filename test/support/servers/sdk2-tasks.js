// A server on the tasks extension of the TypeScript SDK 2.x. Usage: sdk2-tasks.js stdio | http
import { localhostOriginValidation, toNodeHandler } from "@modelcontextprotocol/node";
import { createMcpHandler, McpServer } from "@modelcontextprotocol/server";
import { InMemoryTaskStore, TasksExtension } from "@modelcontextprotocol/server/ext/tasks";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { createServer } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { announce } from "./tools.js";

const store = new InMemoryTaskStore();
const text = (words) => ({ content: [{ type: "text", text: words }] });
const NAME = {
  method: "elicitation/create",
  params: {
    message: "What is your name?",
    requestedSchema: { type: "object", properties: { name: { type: "string" } } },
  },
};

const WORK = {
  slow: () => sleep(300, text("Done.")),
  greet: async (task) => text(`Hello, ${(await task.requireInput({ NAME })).NAME.content?.name}.`),
  refuse: () => sleep(100, { ...text("No."), isError: true }),
};

function make() {
  const tasks = new TasksExtension(store, { defaultPollIntervalMs: 100, defaultTtlMs: 60_000 });
  const server = new McpServer({ name: "sdk2-tasks", version: "1.0.0" }, { extensions: [tasks] });
  for (const [name, work] of Object.entries(WORK)) {
    server.registerTool(name, { annotations: { readOnlyHint: true } }, async (context) => {
      const created = await tasks.create(context);
      const task = store.handle(created.taskId);
      work(task)
        .then((result) => task.complete(result))
        .catch(({ message }) => task.fail({ code: -32603, message }).catch(() => {}));
      return created;
    });
  }
  return server;
}

if (process.argv[2] === "stdio") serveStdio(make);
else {
  const handle = toNodeHandler(createMcpHandler(make));
  const allowed = localhostOriginValidation();
  announce(
    createServer((request, response) => allowed(request, response) && handle(request, response)),
  );
}
