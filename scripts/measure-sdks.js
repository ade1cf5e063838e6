// Checks a bare server on each SDK, and writes the faults that it has to src/report/sdk-faults.json.
// A setting is recorded only if the fault goes away with it. Python comes from `.ci/run`.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { SERVERS } from "../test/support/servers/index.js";
import { importSource, root } from "./source.js";

const { check, answerOf, isFault } = await importSource(
  "api/check.ts",
  "report/sdks.ts",
  "report/outline.ts",
);

const python = `${root}.interop/bin/python`;
const PYTHON_VERSION = "import importlib.metadata as m; print(m.version('mcp'), end='')";
const STRICT = "Give each tool z.strictObject({…}) as its inputSchema.";

const fromNpm = (name) => ({
  package: name,
  version: JSON.parse(readFileSync(`${root}node_modules/${name}/package.json`, "utf8")).version,
});

const SDKS = [
  {
    ...fromNpm("@modelcontextprotocol/sdk"),
    command: SERVERS.sdk1,
    settings: {
      "http/foreign-origin":
        "Give the transport enableDnsRebindingProtection: true and allowedOrigins.",
      "streams/primed": "Give the transport an eventStore.",
      "tools/misspelt-argument": STRICT,
    },
  },
  {
    ...fromNpm("@modelcontextprotocol/server"),
    command: SERVERS.sdk2,
    settings: {
      "http/foreign-origin":
        "Put localhostOriginValidation() or originValidation([…]) of @modelcontextprotocol/node in front of the handler.",
      "tools/misspelt-argument": STRICT,
    },
  },
  {
    package: "mcp (Python)",
    version: execFileSync(python, ["-c", PYTHON_VERSION], { encoding: "utf8" }),
    command: (transport) => SERVERS.python(transport, python),
    settings: {
      "streams/primed": "Give FastMCP an event_store.",
      "tools/structured-as-text": "Give a tool that returns plain text structured_output=False.",
    },
  },
];

async function reportOn(command, transport) {
  if (transport === "stdio") return check({ command });
  const child = spawn(command[0], command.slice(1), { stdio: ["ignore", "pipe", "ignore"] });
  try {
    const [url] = await once(createInterface(child.stdout), "line");
    return await check({ url });
  } finally {
    child.kill();
  }
}

async function measure({ command, settings, ...named }, transport) {
  const bare = await reportOn(command(transport), transport);
  const mended = await reportOn([...command(transport), "mended"], transport);
  const problem = bare.problem ?? mended.problem;
  if (problem) throw new Error(`${named.package} on ${transport}: ${problem.cause}`);
  const faults = bare.results.filter(isFault).map((result) => {
    const setting = settings[result.check];
    if (setting && mended.results.some((other) => other.check === result.check && isFault(other)))
      throw new Error(`${named.package}: the setting does not mend ${result.check}.`);
    return { check: result.check, answer: answerOf(result), setting };
  });
  console.error(`${named.package} ${named.version}, ${transport}: ${faults.length} faults`);
  const { sdk, revisions } = bare.server;
  return { sdk, ...named, measured: bare.startedAt.slice(0, 10), transport, revisions, faults };
}

const measurements = [];
for (const sdk of SDKS) {
  for (const transport of ["http", "stdio"]) measurements.push(await measure(sdk, transport));
}
writeFileSync(`${root}src/report/sdk-faults.json`, `${JSON.stringify(measurements, null, 2)}\n`);
