/** Where logins are kept: one file for each server and name. */
import { createHash } from "node:crypto";
import { homedir } from "node:os";
import { isAbsolute, join } from "node:path";
import { NAME } from "../version.ts";

export interface LoginPlace {
  /** Tells several logins to one server apart. Commands use the login that has no name. */
  as?: string;
  /** The folder of the logins, in place of the one under `XDG_STATE_HOME`. */
  directory?: string;
}

function stateHome(): string {
  const { XDG_STATE_HOME = "", LOCALAPPDATA } = process.env;
  if (isAbsolute(XDG_STATE_HOME)) return XDG_STATE_HOME;
  if (process.platform === "win32" && LOCALAPPDATA) return LOCALAPPDATA;
  return join(homedir(), ".local", "state");
}

/** The query counts, since some servers choose a tenant by it. */
export function endpointOf(url: string): string {
  const { origin, pathname, search } = new URL(url);
  return origin + pathname.replace(/\/$/, "") + search;
}

export function loginPath(url: string, { as = "", directory }: LoginPlace = {}): string {
  const digest = createHash("sha256")
    .update(`${endpointOf(url)} ${as}`)
    .digest("hex");
  const host = new URL(url).hostname.replace(/[^\w.-]/g, "").slice(0, 100);
  return join(
    directory ?? join(stateHome(), NAME, "logins"),
    `${host}-${digest.slice(0, 24)}.json`,
  );
}
