/** The options that say which server to talk to, and how. */
import type { Command } from "commander";
import type { TokenSource } from "../client/token-source.ts";
import type { HttpTarget, StdioTarget, Target } from "../client/target.ts";
import { WitnessError } from "../errors.ts";
import { readText } from "../files.ts";
import type { LoginPlace } from "../login/place.ts";
import { storedLogin, withStoredLogin } from "../login/stored.ts";
import { isFieldValue, isToken, type Header } from "../wire/headers.ts";
import { collect, duration } from "./values.ts";

export interface TargetFlags {
  header?: string[];
  bearerEnv?: string;
  /** The name of a stored login, or false for none. */
  login?: string | false;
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
    .option("--login <name>", "use the login that was stored with --as <name>")
    .option("--no-login", "do not use a stored login")
    .option("--ca <file>", "also trust the certificates in this PEM file")
    .option("--env <name=value>", "set a variable for the command (repeatable)", collect)
    .option("--cwd <dir>", "run the command in this folder")
    .option("--timeout <seconds>", "the wait for each answer (default: 10)", duration)
    .option("--start-timeout <seconds>", "the wait for a command to start (default: 45)", duration)
    .optionsGroup("Options:");
}

/** The target that the arguments name, if they name one. */
export async function optionalTarget(
  url: string | undefined,
  command: string[] | undefined,
  flags: TargetFlags,
): Promise<Target | undefined> {
  if (url !== undefined && command !== undefined) {
    throw new WitnessError(
      "There is both a URL and a command.",
      "Name one server: a URL, or -- followed by its command, which comes last.",
    );
  }
  if (url !== undefined) return withLogin(httpTarget(url, flags), flags);
  return command && stdioTarget(command, flags);
}

export async function requiredTarget(...given: Parameters<typeof optionalTarget>): Promise<Target> {
  const target = await optionalTarget(...given);
  if (target) return target;
  throw new WitnessError(
    "No server is named.",
    "Give its URL (http://localhost:3000/mcp), or -- followed by its command (-- node server.js).",
  );
}

/** For a command that finds its servers in files. */
export function loginsOf({ login }: TargetFlags): LoginPlace | undefined {
  return login === false ? undefined : { as: login };
}

async function withLogin(target: HttpTarget, { login }: TargetFlags): Promise<HttpTarget> {
  if (login === false) return target;
  if (login === undefined) return withStoredLogin(target);
  return { ...target, login: await namedLogin(target.url, login) };
}

export async function namedLogin(url: string, as: string): Promise<TokenSource> {
  const login = await storedLogin(url, { as });
  if (login) return login;
  throw new WitnessError(
    `There is no login named "${as}" for this server.`,
    "Make it with: mcp-witness login --as NAME <url>",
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
  if (flags.bearerEnv !== undefined) {
    headers.push(["Authorization", `Bearer ${secretIn(flags.bearerEnv, "--bearer-env")}`]);
  }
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
    {
      "--header": flags.header,
      "--bearer-env": flags.bearerEnv,
      "--ca": flags.ca,
      "--login": flags.login || undefined,
    },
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

/** The value of the variable that a flag names. */
export function secretIn(variable: string, flag: string): string {
  const token = process.env[variable]?.trim();
  if (token && isFieldValue(token)) return token;
  const named = /^[A-Z_][A-Z\d_]*$/.test(variable) ? variable : `that ${flag} names`;
  throw new WitnessError(
    `The variable ${named} ${token ? "holds characters that a header cannot" : "is not set"}.`,
    `Export the variable, and give ${flag} its name, not its value.`,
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
