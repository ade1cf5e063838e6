import { readText } from "../../files.ts";
import { login } from "../../login/login.ts";
import type { LoginOptions } from "../../login/options.ts";
import { printable } from "../../printable.ts";
import { scopesIn } from "../../wire/scopes.ts";
import { browserOf } from "../browser.ts";
import { interruption, type Definition } from "../command.ts";
import { addReportOptions, deliver, type ReportFlags } from "../output.ts";
import { httpTarget, secretIn, type TargetFlags } from "../target.ts";
import { collect, duration } from "../values.ts";

type AsTheyAre = "as" | "clientId" | "clientMetadata" | "clientCredentials" | "issuer";

interface Flags
  extends TargetFlags, ReportFlags, Pick<LoginOptions, AsTheyAre | "redirectUri" | "capture"> {
  browser?: string | false;
  clientSecretEnv?: string;
  clientKey?: string;
  scope?: string[];
  /** In milliseconds. */
  wait?: number;
}

const EXAMPLES = `
Examples:
  mcp-witness login https://mcp.example.com/mcp
  mcp-witness login --client-credentials --client-id ci --client-secret-env SECRET https://mcp.example.com/mcp

Exit codes: 0 logged in, 1 a MUST is broken (the login may still have worked), 2 wrong usage,
3 not logged in.`;

export const define: Definition = (command, invocation) => {
  command
    .description("Log in to a server, judge each step, and keep the token for the other commands.")
    .argument("<url>", "the server's endpoint")
    .addHelpText("after", EXAMPLES)
    .optionsGroup("The login:")
    .option("--browser <command>", "open the page with this command; {url} is its address")
    .option("--no-browser", "only print the address, and read the answer from the terminal")
    .option("--scope <scopes>", "also ask for these scopes (repeatable)", collect)
    .option("--issuer <url>", "use this one of the server's authorization servers")
    .option("--as <name>", "keep it under this name, beside the usual login")
    .option("--wait <seconds>", "the wait for the user (default: 300)", duration)
    .optionsGroup("The client (by default, one is registered):")
    .option("--client-id <id>", "a client that is registered already")
    .option("--client-secret-env <name>", "the environment variable that holds its secret")
    .option("--client-key <file>", "its private key, as PEM")
    .option("--client-metadata <url>", "the address of a client metadata document")
    .option("--client-credentials", "get a token for the client itself, with no user")
    .option("--redirect-uri <url>", "where the browser returns (default: a free port, /callback)")
    .optionsGroup("Reaching the server:")
    .option("-H, --header <line>", 'send "Name: value" to the MCP server (repeatable)', collect)
    .option("--ca <file>", "also trust the certificates in this PEM file")
    .option("--timeout <seconds>", "the wait for each answer (default: 10)", duration);
  addReportOptions(command)
    .optionsGroup("The report:")
    .option("--capture <file>", "write all traffic to this file")
    .optionsGroup("Options:");

  command.action(async (url: string, flags: Flags) => {
    const { as, clientId, clientMetadata, clientCredentials, issuer, redirectUri, capture } = flags;
    const { clientSecretEnv, clientKey } = flags;
    const report = await login(httpTarget(url, flags), {
      ...{ as, clientId, clientMetadata, clientCredentials, issuer, redirectUri, capture },
      browser: browserOf(flags.browser),
      clientSecret: clientSecretEnv && secretIn(clientSecretEnv, "--client-secret-env"),
      clientKey: clientKey && readText(clientKey),
      scopes: flags.scope?.flatMap(scopesIn),
      waitMs: flags.wait,
      timeoutMs: flags.timeout,
      signal: interruption(),
      onNotice: (text) => process.stderr.write(`${printable(text)}\n`),
    });
    invocation.exit(await deliver(report, flags));
  });
};
