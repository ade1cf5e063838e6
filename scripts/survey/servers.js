// What the survey runs. `args` and `env` start a server over stdio; `http` and `sse` add to them
// to make it listen on PORT, and give the endpoint's path.
import { join } from "node:path";

export const PORT = 3917;
/** Takes the place of a vendor's API. Nothing listens there. */
const NOWHERE = "http://127.0.0.1:9";
const SDK = "@modelcontextprotocol/sdk";
const SDK_2 = "@modelcontextprotocol/server";

/**
 * - `on` is the package that it is built on, and `built` says so where there is no such package.
 * - `file` is the program, where it is not the package's first `bin`.
 * - `native` says that the file is a program of its own, which needs no Node.
 * - `conda` names the packages from conda-forge, for a server that is not on npm. The first is the
 *   server, and `file` is in their `bin`.
 * - `own` is a small server of ours, for a framework that ships none.
 * - `calls: false` is for servers whose read-only tools would start a browser or contact a service
 *   that no setting points elsewhere.
 */
export const SERVERS = [
  {
    name: "@modelcontextprotocol/server-everything",
    on: SDK,
    http: { args: ["streamableHttp"], path: "/mcp" },
    sse: { args: ["sse"], path: "/sse" },
  },
  { name: "@modelcontextprotocol/server-filesystem", on: SDK, args: ["."] },
  { name: "@modelcontextprotocol/server-memory", on: SDK },
  { name: "@modelcontextprotocol/server-sequential-thinking", on: SDK },
  { name: "@modelcontextprotocol/server-github", on: SDK },
  { name: "@modelcontextprotocol/server-postgres", on: SDK, args: ["postgres://127.0.0.1:9/none"] },
  {
    name: "@modelcontextprotocol/server-basic-vanillajs",
    on: SDK_2,
    stdio: { args: ["--stdio"] },
    http: { path: "/mcp" },
  },
  {
    name: "@antv/mcp-server-chart",
    on: SDK,
    env: { VIS_REQUEST_SERVER: NOWHERE },
    http: { args: ["--transport", "streamable", "--port", PORT], path: "/mcp" },
    sse: { args: ["--transport", "sse", "--port", PORT], path: "/sse" },
  },
  {
    name: "@cyanheads/git-mcp-server",
    built: "SDK 1.x, bundled",
    env: { LOGS_DIR: "$HOME/logs" },
    http: { env: { MCP_TRANSPORT_TYPE: "http", MCP_HTTP_PORT: PORT }, path: "/mcp" },
  },
  {
    name: "@drawio/mcp",
    on: SDK,
    env: Object.fromEntries(
      ["BASE", "ELK", "ICON_SERVICE", "SHAPE_INDEX"].map((part) => [`DRAWIO_${part}_URL`, NOWHERE]),
    ),
    calls: false,
  },
  { name: "@eslint/mcp", on: SDK },
  { name: "@mantine/mcp-server", built: "its own", env: { MANTINE_MCP_DATA_URL: NOWHERE } },
  {
    name: "@notionhq/notion-mcp-server",
    built: "SDK 1.x, bundled",
    env: { BASE_URL: NOWHERE },
    http: { args: ["--transport", "http", "--port", PORT, "--unsafe-disable-auth"], path: "/mcp" },
  },
  {
    name: "@playwright/mcp",
    built: "SDK 1.x, bundled",
    calls: false,
    http: { args: ["--port", PORT], path: "/mcp" },
    sse: { args: ["--port", PORT], path: "/sse" },
  },
  { name: "@remotion/mcp", on: SDK, calls: false },
  {
    name: "@upstash/context7-mcp",
    on: SDK_2,
    env: { CONTEXT7_API_URL: NOWHERE },
    http: { args: ["--transport", "http", "--port", PORT], path: "/mcp" },
  },
  {
    name: "chrome-devtools-mcp",
    built: "SDK, bundled",
    env: { CHROME_DEVTOOLS_MCP_NO_UPDATE_CHECKS: 1, CHROME_DEVTOOLS_MCP_NO_USAGE_STATISTICS: 1 },
    calls: false,
  },
  {
    name: "firecrawl-mcp",
    on: "fastmcp",
    env: { FIRECRAWL_API_URL: NOWHERE },
    http: { env: { HTTP_STREAMABLE_SERVER: true }, path: "/mcp" },
  },
  { name: "mcp-hello-world", on: SDK, sse: { file: "build/http.js", path: "/sse" } },
  { name: "mcp-memory-libsql", on: "tmcp" },
  { name: "mcp-obsidian", on: SDK, args: ["."] },
  { name: "mcp-sequentialthinking-tools", on: SDK },
  { name: "stock-sdk", built: "its own", args: ["mcp"], calls: false },
  {
    name: "fastmcp",
    own: "fastmcp.js",
    http: { args: ["http"], path: "/mcp" },
    sse: { args: ["http"], path: "/sse" },
  },
  {
    name: "mcp-framework",
    own: "mcp-framework/index.js",
    http: { args: ["http-stream"], path: "/mcp" },
    sse: { args: ["sse"], path: "/sse" },
  },
  { name: "mcp-lite", own: "mcp-lite.js", stdio: false, http: { path: "/mcp" } },
  {
    name: "kubernetes-mcp-server-linux-amd64",
    built: "Go SDK 1.8.0",
    native: true,
    file: "bin/kubernetes-mcp-server-linux-amd64",
    env: { KUBECONFIG: join(import.meta.dirname, "kubeconfig.yaml") },
    http: { args: ["--port", PORT], path: "/mcp" },
  },
  {
    name: "mcp-cron-linux-amd64",
    built: "Go SDK 1.4.1",
    native: true,
    file: "bin/mcp-cron",
    stdio: { args: ["-transport", "stdio"] },
    http: { args: ["-transport", "http", "-port", PORT], path: "/mcp" },
  },
  {
    name: "mcp-time-linux-x64",
    built: "mcp-go 0.33.0",
    native: true,
    file: "bin/mcp-time",
    http: { args: ["-t", "stream", "--address", `http://localhost:${PORT}/mcp`], path: "/mcp" },
  },
  {
    name: "gopls",
    built: "Go, its own",
    conda: ["gopls=0.20.0", "go-nocgo=1.26.3"],
    file: "gopls",
    args: ["mcp"],
    sse: { args: [`-listen=localhost:${PORT}`], path: "/" },
  },
  {
    name: "@temporal-cortex/cortex-mcp-linux-x64",
    built: "Rust SDK 1.1.1",
    native: true,
    file: "bin/cortex-mcp",
    calls: false,
  },
  {
    name: "@onshape-mcp/linux-x64",
    built: "Rust SDK 2.2.0",
    native: true,
    file: "bin/onshape-mcp",
    calls: false,
  },
  {
    name: "biomcp",
    built: "Rust SDK 1.1.1",
    conda: ["biomcp=0.8.20"],
    file: "biomcp",
    calls: false,
    stdio: { args: ["mcp"] },
    http: { args: ["serve-http", "--host", "127.0.0.1", "--port", PORT], path: "/mcp" },
  },
  {
    name: "@azure/mcp-linux-x64",
    built: "C# SDK 1.0.0",
    native: true,
    file: "dist/azmcp",
    args: ["server", "start"],
    env: { AZURE_MCP_COLLECT_TELEMETRY: false },
    calls: false,
  },
  {
    name: "mcp-server-fetch",
    built: "Python SDK 1.28.1",
    conda: ["mcp-server-fetch=2025.4.7", "mcp=1.28.1"],
    file: "mcp-server-fetch",
    calls: false,
  },
  {
    name: "fastmcp (Python)",
    built: "Python SDK 1.28.1",
    conda: ["fastmcp=3.1.0", "mcp=1.28.1"],
    file: "python",
    own: "on_fastmcp.py",
    env: { FASTMCP_CHECK_FOR_UPDATES: "off" },
    http: { args: ["http"], path: "/mcp" },
    sse: { args: ["sse"], path: "/sse" },
  },
];

/** One run of `check` for each transport of each server. */
export const RUNS = SERVERS.flatMap((server) =>
  ["stdio", "http", "sse"]
    .filter((transport) => server[transport] ?? transport === "stdio")
    .map((transport) => {
      const { args = [], env, ...rest } = server[transport] ?? {};
      return {
        ...server,
        ...rest,
        id: `${server.name.match(/\w+/g).join("-")}.${transport}`,
        transport,
        args: [...(server.args ?? []), ...args].map(String),
        env: { PORT, ...server.env, ...env },
      };
    }),
);
