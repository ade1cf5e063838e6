// Where the tests that need more than Node find it.
import { join } from "node:path";
import { root } from "./command.js";

/** The conda-forge environment that `.ci/run` creates: the Python SDK and a recent Node. */
const environment = process.env.MCP_WITNESS_INTEROP ?? join(root, ".interop");
export const python = join(environment, "bin/python");
export const recentNode = join(environment, "bin/node");

const shared = process.env.MCP_WITNESS_SHARED ?? join(root, "../shared");
export const specDir = process.env.MCP_WITNESS_SPEC_DIR ?? join(shared, "spec");
export const harDir = join(shared, "captures/har");

/** Packages that only interop tests use: Jest, and those that carry the JUnit and SARIF schemas. */
export const interopModules = join(environment, "npm/node_modules");
