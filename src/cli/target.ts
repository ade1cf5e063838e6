/** The options that say which server to talk to, and how. */
import type { Command } from "commander";
import type { HttpTarget, StdioTarget, Target } from "../client/target.ts";
import { WitnessError } from "../errors.ts";
import { readText } from "../files.ts";
import { isFieldValue, isToken, type Header } from "../wire/headers.ts";
import { collect, duration } from "./values.ts";

export interface TargetFlags {
  header?: string[];
  bearerEnv?: string;
  ca?: string;
  env?: string[];
  cwd?: string;
  /** In milliseconds, like `startTimeout`. */
  timeout?: number;
  startTimeout?: number;
}

export function addTargetOptions(command: Command): Command {
  return command
    .optionsGroup("Reaching the server:")
    .option("-H, --header <line>", 'send "Name: value" with every request (repeatable)', collect)
    .option("--bearer-env <name>", "send the token in this environment variable")
    .option("--ca <file>", "also trust the certificates in this PEM file")
    .option("--env <name=value>", "set a variable for the command (repeatable)", collect)
    .option("--cwd <dir>", "run the command in this folder")
    .option("--timeout <seconds>", "the wait for each answer (default: 10)", duration)
    .option("--start-timeout <seconds>", "the wait for a command to start (default: 45)", duration)
    .optionsGroup("Options:");
}

/** The target that the arguments name, if they name one. */
export function optionalTarget(
  url: string | undefined,
  command: string[] | undefined,
  flags: TargetFlags,
): Target | undefined {
  if (url !== undefined && command !== undefined) {
    throw new WitnessError(
      "There is both a URL and a command.",
      "Name one server: a URL, or -- followed by its command, which comes last.",
    );
  }
  if (url !== undefined) return httpTarget(url, flags);
  return command && stdioTarget(command, flags);
}

export function requiredTarget(...given: Parameters<typeof optionalTarget>): Target {
  const target = optionalTarget(...given);
  if (target) return target;
  throw new WitnessError(
    "No server is named.",
    "Give its URL (http://localhost:3000/mcp), or -- followed by its command (-- node server.js).",
  );
}

export function httpTarget(url: string, flags: TargetFlags): HttpTarget {
  if (!/^https?:\/\//i.test(url) || !URL.canParse(url)) {
    throw new WitnessError(
      `"${url.replace(/[^/]*@|\?.*/g, "")}" is not an http or https URL.`,
      "Write it in full, as in http://localhost:3000/mcp. To start a command, put -- before it.",
    );
  }
  refuse({ "--env": flags.env, "--cwd": flags.cwd }, "a command, and the target is a URL");
  const headers = (flags.header ?? []).map(parseHeader);
  if (flags.bearerEnv !== undefined) headers.push(bearer(flags.bearerEnv));
  return { url, headers, ca: flags.ca === undefined ? undefined : readCertificates(flags.ca) };
}

function stdioTarget(command: string[], flags: TargetFlags): StdioTarget {
  if (!command[0]) {
    throw new WitnessError(
      "Nothing follows --.",
      "Put the server's command there: -- node server.js",
    );
  }
  refuse(
    { "--header": flags.header, "--bearer-env": flags.bearerEnv, "--ca": flags.ca },
    "a URL, and the target is a command",
  );
  return { command, env: Object.fromEntries((flags.env ?? []).map(parseVariable)), cwd: flags.cwd };
}

function refuse(given: Record<string, unknown>, belongs: string): void {
  const flag = Object.keys(given).find((name) => given[name] !== undefined);
  if (flag) throw new WitnessError(`${flag} is for ${belongs}.`, `Leave ${flag} out.`);
}

// These errors never repeat the value, which may be a secret.

function parseHeader(line: string): Header {
  const [, name = "", value = ""] = /^([^:]*):(.*)$/s.exec(line) ?? [];
  if (isToken(name) && isFieldValue(value)) return [name, value.trim()];
  throw new WitnessError(
    "A --header is not a valid header line.",
    'Write it as "Name: value", on one line and in ASCII.',
  );
}

function bearer(variable: string): Header {
  const token = process.env[variable]?.trim();
  if (token && isFieldValue(token)) return ["Authorization", `Bearer ${token}`];
  const named = /^[A-Z_][A-Z\d_]*$/.test(variable) ? variable : "that --bearer-env names";
  throw new WitnessError(
    `The variable ${named} ${token ? "holds characters that a header cannot" : "is not set"}.`,
    "Export the token, and give --bearer-env the variable's name, not its value.",
  );
}

function parseVariable(pair: string): [string, string] {
  const [, name, value] = /^([^=]+)=(.*)$/s.exec(pair) ?? [];
  if (name !== undefined && value !== undefined) return [name, value];
  throw new WitnessError("An --env has no = in it.", "Write it as NAME=value.");
}

export function readCertificates(path: string): string {
  const pem = readText(path);
  if (pem.includes("-----BEGIN CERTIFICATE-----")) return pem;
  throw new WitnessError(
    `${path} holds no PEM certificate.`,
    "Convert a DER file with: openssl x509 -inform der -in FILE -out ca.pem",
  );
}
