import type { Header } from "../wire/headers.ts";
import type { TokenSource } from "./token-source.ts";

export interface HttpTarget {
  url: string;
  /** Sent with every request to the target's own origin, and to no other. */
  headers?: Header[] | Record<string, string>;
  /** Certificates to trust besides the usual ones, as PEM text. */
  ca?: string;
  /** Supplies the access token, unless `headers` has an `Authorization`. */
  login?: TokenSource;
}

export interface StdioTarget {
  /** The program and its arguments. */
  command: string[];
  /** Added to our own environment. */
  env?: Record<string, string>;
  /** The command gets `env` alone, and nothing of our own environment. */
  onlyEnv?: boolean;
  cwd?: string;
}

/** A server to talk to. */
export type Target = HttpTarget | StdioTarget;

export function isHttp(target: Target): target is HttpTarget {
  return "url" in target;
}

export function headersOf({ headers = [] }: HttpTarget): Header[] {
  return Array.isArray(headers) ? headers : Object.entries(headers);
}
