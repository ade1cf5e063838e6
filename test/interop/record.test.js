import { once } from "node:events";
import { readFileSync } from "node:fs";
import http from "node:http";
import net from "node:net";
import { join } from "node:path";
import tls from "node:tls";
import { build } from "esbuild";
import { describe, expect, onTestFinished, test } from "vitest";
import { readCapture } from "../../src/capture/open.ts";
import { startDemo } from "../../src/api/demo.ts";
import { intercept } from "../../src/server/demo/wrap.ts";
import { openChromium } from "../support/browser.js";
import { exchangesIn, fileOf } from "../support/captures.js";
import { PYTHON_CLIENT } from "../support/clients/index.js";
import { expectNoAccusation, worksThroughRecord } from "../support/clients/suite.js";
import { root, run, scratch, witness, witnessListening } from "../support/command.js";

async function demoWith(options) {
  const demo = await startDemo(options);
  onTestFinished(() => demo.close());
  return demo;
}

async function portOf(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return server.address().port;
}

describe("the Python SDK works through record", () =>
  worksThroughRecord(PYTHON_CLIENT, "2025-11-25"));

test.each([
  [
    "Streamable HTTP",
    "new StreamableHTTPClientTransport(new URL('/mcp', location))",
    {},
    "2025-11-25",
  ],
  [
    "the modern era",
    "new StreamableHTTPClientTransport(new URL('/mcp', location))",
    { versionNegotiation: { mode: "auto" } },
    "2026-07-28",
  ],
  ["HTTP+SSE", "new SSEClientTransport(new URL('/sse', location))", {}, undefined],
])(
  "a HAR of the SDK in Chromium, over %s, accuses nobody",
  async (_, transport, options, revision) => {
    const contents = `
    import { Client, SSEClientTransport, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
    const client = new Client({ name: "in-a-page", version: "1" }, ${JSON.stringify(options)});
    await Promise.all([client.connect(${transport}), fetch("/unrelated.png")]);
    await client.listTools();
    await Promise.all([
      client.callTool({ name: "export_orders", arguments: { duration_ms: 100 } }, { onprogress() {} }),
      client.callTool({ name: "get_order", arguments: { order_id: "A-1004" } }),
    ]);
    document.title = "done";`;
    const { outputFiles } = await build({
      stdin: { contents, resolveDir: root },
      bundle: true,
      format: "esm",
      write: false,
    });
    const files = new Map([
      ["/", ["text/html", '<meta charset="utf-8"><script type="module" src="/app.js"></script>']],
      ["/app.js", ["text/javascript", outputFiles[0].text]],
    ]);
    const site = intercept(({ url }) => {
      const [type, body] = files.get(url.pathname) ?? [];
      return type && { status: 200, headers: [["Content-Type", type]], body };
    });
    const demo = await demoWith({ modules: [site] });
    const path = join(scratch(), "chromium.har");
    const context = await (await openChromium()).newContext({ recordHar: { path } });
    const page = await context.newPage();
    await page.goto(new URL("/", demo.url).href);
    await page.waitForFunction("document.title === 'done'");
    await context.close();
    const [report] = await expectNoAccusation(path);
    if (revision) expect(report.client.revisions).toContain(revision);
  },
);

test.each([["-v"], ["-sv"], ["-v --trace-time"], ["-i"]])(
  "real output of curl %s is read, with its command",
  async (flags) => {
    const { url } = await demoWith({ revision: "2025-06-18" });
    const params = {
      protocolVersion: "2025-06-18",
      capabilities: {},
      clientInfo: { name: "c", version: "1" },
    };
    const sent = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "initialize", params });
    const line = `curl ${flags} --noproxy '*' ${url} \\\n -H 'Content-Type: application/json' -H 'Accept: application/json, text/event-stream' -d '${sent}'`;
    const { stdout } = await run("sh", ["-c", `${line} 2>&1`]);
    const [exchange, ...others] = exchangesIn(await readCapture(fileOf(`$ ${line}\n${stdout}$ `)));
    expect([exchange, others]).toMatchObject([{ url, sent, status: 200, how: "complete" }, []]);
    expect(JSON.parse(exchange.body).result.serverInfo.name).toBe("orders");
  },
);

test("a server behind TLS is reached with --ca, also through a proxy, and not without", async () => {
  const demo = await demoWith({});
  const [key, cert] = ["key.pem", "cert.pem"].map((name) => join(scratch(), name));
  const subject = ["-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1"];
  await run("openssl", [
    "req",
    "-x509",
    "-newkey",
    "rsa:2048",
    "-nodes",
    "-keyout",
    key,
    "-out",
    cert,
    ...subject,
  ]);
  const splice = (socket, port) => {
    const onward = net.connect(port, "127.0.0.1").on("error", () => socket.destroy());
    socket
      .on("error", () => onward.destroy())
      .pipe(onward)
      .pipe(socket);
  };
  const secure = await portOf(
    tls.createServer({ key: readFileSync(key), cert: readFileSync(cert) }, (socket) =>
      splice(socket, new URL(demo.url).port),
    ),
  );
  const tunnels = [];
  const office = await portOf(
    http.createServer().on("connect", ({ url }, socket) => {
      tunnels.push(url);
      socket.write("HTTP/1.1 200 OK\r\n\r\n");
      splice(socket, secure);
    }),
  );
  const through = async (flags, proxy = "") => {
    const env = { https_proxy: proxy, HTTPS_PROXY: proxy, no_proxy: "", NO_PROXY: "" };
    const words = [
      "record",
      "--out",
      join(scratch(), "c"),
      ...flags,
      `https://127.0.0.1:${secure}/mcp`,
    ];
    const recorder = await witnessListening(words, { env });
    const { code } = await witness([
      "call",
      "--tool",
      "list_holds",
      "--retries",
      "0",
      recorder.url,
    ]);
    return { code, said: (await recorder.stop()).stderr };
  };
  expect(await through([])).toMatchObject({ code: 3, said: expect.stringContaining("--ca FILE") });
  expect(await through(["--ca", cert])).toMatchObject({ code: 0 });
  expect(tunnels).toEqual([]);
  expect(await through(["--ca", cert], `http://127.0.0.1:${office}`)).toMatchObject({ code: 0 });
  expect(tunnels).toContain(`127.0.0.1:${secure}`);
});
