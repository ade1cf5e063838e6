/** The choices that OAuth leaves to an authorization server. Every combination of them conforms. */
import type { JsonWebKey } from "node:crypto";
import type { JsonObject } from "../../wire/json.ts";

export const AUTH_METHODS = [
  "none",
  "client_secret_basic",
  "client_secret_post",
  "private_key_jwt",
] as const;
export type AuthMethod = (typeof AUTH_METHODS)[number];

export interface RegisteredClient {
  id: string;
  redirectUris: string[];
  secret?: string;
  /** The public keys that verify its assertions. */
  keys?: JsonWebKey[];
}

export interface AuthorizationSettings {
  /** The issuer's path on its origin, such as `/tenant`. The endpoints are below it. */
  issuerPath: string;
  /**
   * Which well-known URL has the metadata. With `none` there is none, and a client of 2025-03-26
   * finds the endpoints at their default paths.
   */
  metadataAt: "oauth" | "openid" | "openid-appended" | "none";
  /** Clients that were registered beforehand. */
  clients: readonly RegisteredClient[];
  dynamicRegistration: boolean;
  /**
   * Looks up the metadata document of a client whose id is a URL. Without it, such ids are refused.
   * The server itself fetches nothing.
   */
  clientDocument: ((url: string) => JsonObject | undefined) | undefined;
  authMethods: readonly AuthMethod[];
  scopes: readonly string[];
  /** Whether authorization responses carry `iss`. */
  iss: boolean;
  /** A public client's refresh token is replaced at each use. */
  refreshTokens: boolean;
  accessSeconds: number;
  /** The time in milliseconds. A test can move it forward to make tokens expire. */
  now: () => number;
}

export const DEFAULT_SETTINGS: AuthorizationSettings = {
  issuerPath: "",
  metadataAt: "oauth",
  clients: [],
  dynamicRegistration: true,
  // Stands in for the document of a program on this machine.
  clientDocument: (url) => ({
    client_id: url,
    redirect_uris: ["http://127.0.0.1/callback", "http://localhost/callback"],
  }),
  authMethods: AUTH_METHODS,
  scopes: [],
  iss: true,
  refreshTokens: true,
  accessSeconds: 3600,
  now: () => Date.now(),
};
