// A small server on the TypeScript SDK 2.x, in both eras. Usage: sdk2.js stdio | http
import { toNodeHandler } from "@modelcontextprotocol/node";
import { createMcpHandler, McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { createServer } from "node:http";
import { z } from "zod";
import { announce, furnish } from "./tools.js";

const make = () => furnish(new McpServer({ name: "sdk2", version: "1.0.0" }), z.object);

if (process.argv[2] === "stdio") serveStdio(make);
else announce(createServer(toNodeHandler(createMcpHandler(make))));
