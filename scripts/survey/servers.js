// What the survey runs. `args` and `env` start a server over stdio; `http` and `sse` add to them
// to make it listen on PORT, and give the endpoint's path.

export const PORT = 3917;
/** Takes the place of a vendor's API. Nothing listens there. */
const NOWHERE = "http://127.0.0.1:9";
const SDK = "@modelcontextprotocol/sdk";
const SDK_2 = "@modelcontextprotocol/server";

/**
 * - `on` is the package that it is built on, and `built` says so where there is no such package.
 * - `file` is the program, where it is not the package's first `bin`.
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
        id: `${server.name.replace("@", "").replace("/", "-")}.${transport}`,
        transport,
        args: [...(server.args ?? []), ...args].map(String),
        env: { PORT, ...server.env, ...env },
      };
    }),
);
