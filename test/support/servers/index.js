// The command lines of real servers. Those for HTTP print their URL first.
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const here = (name) => fileURLToPath(new URL(name, import.meta.url));
const official = (name) =>
  join(here("../../../node_modules/@modelcontextprotocol"), name, "dist/index.js");
const node = process.execPath;

export const SERVERS = {
  everything: (transport) =>
    transport === "stdio"
      ? [node, official("server-everything"), "stdio"]
      : [node, here("everything.js"), transport],
  filesystem: (folder) => [node, official("server-filesystem"), folder],
  memory: () => [node, official("server-memory")],
  sdk1: (transport) => [node, here("sdk1.js"), transport],
  sdk2: (transport) => [node, here("sdk2.js"), transport],
  sdk2Tasks: (transport) => [node, here("sdk2-tasks.js"), transport],
  python: (transport, python) => [python, here("python.py"), transport],
};
