// The official SDKs' clients, as programs that list tools, call one, and leave.
import { join } from "node:path";
import { root, run } from "../command.js";
import { python } from "../outside.js";

const folder = join(root, "test/support/clients");
const typescript = (sdk) => [process.execPath, join(folder, "typescript.js"), sdk];

export const NODE_CLIENTS = {
  "TypeScript 1.x": typescript("1"),
  "TypeScript 2.x": typescript("2"),
  "TypeScript 2.x, auto": typescript("2-auto"),
};
export const PYTHON_CLIENT = [python, join(folder, "python.py")];

/** `target` is a URL or a command. Resolves with `{ tools, text }`, and throws if the client fails. */
export async function runClient([program, ...start], target, tool, args = {}) {
  const words = [...start, tool, JSON.stringify(args), ...[target].flat()];
  const { code, stdout, stderr } = await run(program, words);
  if (code !== 0) throw new Error(`The client exited with ${code}: ${stderr}`);
  return JSON.parse(stdout);
}
