// The official clients as hosts. Each takes `listens` or `deaf`, and then a URL or a command.
import { fileURLToPath } from "node:url";

const path = (relative) => fileURLToPath(new URL(relative, import.meta.url));
const typescript = (sdk) => [process.execPath, path("clients/host.js"), sdk];
const environment = process.env.MCP_WITNESS_INTEROP ?? path("../../.interop");

export const NODE_HOSTS = {
  "TypeScript 1.x": typescript("1"),
  "TypeScript 2.x": typescript("2"),
  "TypeScript 2.x, auto": typescript("2-auto"),
};
export const PYTHON_HOST = [`${environment}/bin/python`, path("clients/host.py")];
