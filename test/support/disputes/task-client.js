// A client that calls a tool and polls its task. `change` edits each poll; false leaves it unsent.
import { setTimeout as sleep } from "node:timers/promises";

const KEY = "io.modelcontextprotocol/";
const REVISION = "2026-07-28";

export async function followTask(url, change = () => {}) {
  let id = 0;
  async function ask(method, params, edit) {
    const _meta = {
      [`${KEY}protocolVersion`]: REVISION,
      [`${KEY}clientInfo`]: { name: "till", version: "4.2.0" },
      [`${KEY}clientCapabilities`]: { extensions: { [`${KEY}tasks`]: {} } },
    };
    const headers = {
      Accept: "application/json, text/event-stream",
      "Content-Type": "application/json",
      "MCP-Protocol-Version": REVISION,
      "Mcp-Method": method,
      ...((params.name ?? params.taskId) && { "Mcp-Name": params.name ?? params.taskId }),
    };
    if (edit?.({ headers, _meta }) === false) return undefined;
    const body = JSON.stringify({ jsonrpc: "2.0", id: ++id, method, params: { ...params, _meta } });
    return (await (await fetch(url, { method: "POST", headers, body })).json()).result;
  }
  await ask("server/discover", {});
  await ask("tools/list", {});
  let task = await ask("tools/call", { name: "count_orders", arguments: {} });
  while (task?.status === "working") {
    await sleep(task.pollIntervalMs);
    task = await ask("tasks/get", { taskId: task.taskId }, change);
  }
}
