// A client on the tasks extension of the TypeScript SDK 2.x. Usage: sdk-tasks.js <url> [tool]
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { TasksClientExtension } from "@modelcontextprotocol/client/ext/tasks";

const [url, name = "probe_hello"] = process.argv.slice(2);
const tasks = new TasksClientExtension();
const client = new Client(
  { name: "sdk-tasks", version: "1.0.0" },
  { capabilities: { elicitation: {} }, extensions: [tasks], versionNegotiation: { mode: "auto" } },
);
await client.connect(new StreamableHTTPClientTransport(new URL(url)));
await client.listTools();
const { task } = await tasks.callTool({ name, arguments: {} });
const { result } = await tasks.waitFor(task.taskId, {
  async onUpdate({ inputRequests = {} }) {
    for (const key of Object.keys(inputRequests))
      await tasks.update(task.taskId, { [key]: { action: "decline" } });
  },
});
console.log(result.content[0].text);
await client.close();
