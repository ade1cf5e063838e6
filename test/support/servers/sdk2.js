// A small server on the TypeScript SDK 2.x, in both eras. Usage: sdk2.js stdio | http [mended]
import { localhostOriginValidation, toNodeHandler } from "@modelcontextprotocol/node";
import { createMcpHandler, McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { createServer } from "node:http";
import { z } from "zod";
import { announce, furnish, mended } from "./tools.js";

const make = () =>
  furnish(new McpServer({ name: "sdk2", version: "1.0.0" }), mended ? z.strictObject : z.object);

function serveHttp() {
  const handle = toNodeHandler(createMcpHandler(make));
  const allowed = mended ? localhostOriginValidation() : () => true;
  announce(
    createServer((request, response) => allowed(request, response) && handle(request, response)),
  );
}

if (process.argv[2] === "stdio") serveStdio(make);
else serveHttp();
