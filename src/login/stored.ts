/** Finds and removes stored logins. What reads one is loaded only if there is one. */
import { existsSync } from "node:fs";
import type { TokenSource } from "../client/token-source.ts";
import { headersOf, isHttp, type Target } from "../client/target.ts";
import { header } from "../wire/headers.ts";
import { webUrl } from "../wire/well-known.ts";
import { loginPath, type LoginPlace } from "./place.ts";

async function fileOf(url: string, place?: LoginPlace) {
  const path = webUrl(url) && loginPath(url, place);
  if (!path || !existsSync(path)) return undefined;
  const { LoginFile } = await import("./store.ts");
  return new LoginFile(path);
}

/** The login that is stored for a server, to be used as a target's `login`. */
export async function storedLogin(
  url: string,
  place?: LoginPlace,
): Promise<TokenSource | undefined> {
  const file = await fileOf(url, place);
  const login = file?.read();
  if (!file || !login) return undefined;
  const { StoredTokens } = await import("./tokens.ts");
  return new StoredTokens(file, login);
}

/** The target with its stored login, if it has one and no other `Authorization`. */
export async function withStoredLogin<T extends Target | undefined>(
  target: T,
  place?: LoginPlace,
): Promise<T> {
  if (!target || !isHttp(target) || target.login) return target;
  if (header(headersOf(target), "authorization") !== undefined) return target;
  const login = await storedLogin(target.url, place);
  return login ? { ...target, login } : target;
}

/** Removes a stored login, and says whether there was one. Nothing is contacted. */
export async function logout(url: string, place?: LoginPlace): Promise<boolean> {
  const file = await fileOf(url, place);
  await file?.locked(() => file.remove());
  return file !== undefined;
}
