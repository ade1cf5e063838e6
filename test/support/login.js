import { readFileSync } from "node:fs";
import { login } from "../../src/login/login.ts";
import { loginPath } from "../../src/login/place.ts";
import { LoginFile } from "../../src/login/store.ts";
import { scratch } from "./command.js";

/** A browser for an authorization server that consents by itself. */
export const follow = async (url) => void (await (await fetch(url)).text());

/** A `--browser` command that does the same. */
export const FOLLOW = `"${process.execPath}" -e "fetch(process.argv[1])" {url}`;

/** An empty place for logins: `directory` for the library, and `env` for the command. */
export function newState() {
  const home = scratch();
  return { directory: `${home}/mcp-witness/logins`, env: { XDG_STATE_HOME: home } };
}

export async function logIn(url, { headers, ...options } = {}) {
  const state = newState();
  const all = { directory: state.directory, browser: follow, ...options };
  const report = await login({ url, headers }, all);
  const path = loginPath(url, all);
  return { ...state, report, path, stored: () => JSON.parse(readFileSync(path, "utf8")) };
}

/** Makes the stored token look expired, as it will after an hour. */
export function expire(path) {
  const file = new LoginFile(path);
  const stored = file.read();
  file.write({ ...stored, tokens: { ...stored.tokens, issuedAt: 0, expiresAt: 1 } });
}
