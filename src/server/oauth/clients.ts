/** The clients that an authorization server knows, and how they prove who they are. */
import { createPublicKey, randomUUID, verify, type JsonWebKey } from "node:crypto";
import { Recent } from "../../capture/recent.ts";
import { header } from "../../wire/headers.ts";
import { isLoopback } from "../../wire/hosts.ts";
import { arrayAt, isObject, parseJson, type JsonObject } from "../../wire/json.ts";
import { audienceOf, claimsOf } from "../../wire/jwt.ts";
import { webUrl } from "../../wire/well-known.ts";
import type { IncomingRequest } from "../kit/layer.ts";
import { newSecret, REMEMBERED } from "./grants.ts";
import { OAuthRefusal, optional } from "./messages.ts";
import type { AuthMethod, AuthorizationSettings, RegisteredClient } from "./settings.ts";

export const isPublic = ({ secret, keys }: RegisteredClient) => !secret && !keys;

export class Clients {
  readonly #registered = new Recent<string, RegisteredClient>(REMEMBERED);

  constructor(private readonly settings: AuthorizationSettings) {}

  find(id: string): RegisteredClient | undefined {
    const known = this.settings.clients.find((one) => one.id === id) ?? this.#registered.get(id);
    const url = webUrl(id);
    if (known || url?.protocol !== "https:" || url.pathname === "/") return known;
    const document = this.settings.clientDocument?.(id);
    return document?.client_id === id ? describedBy(id, document) : undefined;
  }

  /** Registers a client, and returns what it is told. */
  register(body: string): JsonObject {
    const parsed = parseJson(body);
    if (!parsed.ok || !isObject(parsed.value)) {
      throw new OAuthRefusal("invalid_client_metadata", "Send a JSON object.");
    }
    const asked = parsed.value;
    const client = describedBy(randomUUID(), asked);
    const grants = asked.grant_types ?? ["authorization_code"];
    const needsRedirect = Array.isArray(grants) && grants.includes("authorization_code");
    if (
      !client.redirectUris.every(isSafeRedirect) ||
      (needsRedirect && client.redirectUris.length === 0)
    ) {
      throw new OAuthRefusal("invalid_redirect_uri", "Give redirect URIs on https or loopback.");
    }
    const { authMethods } = this.settings;
    const wanted = asked.token_endpoint_auth_method ?? "client_secret_basic";
    const method = authMethods.find((one) => one === wanted) ?? authMethods[0] ?? "none";
    if (method === "private_key_jwt" && !client.keys) {
      throw new OAuthRefusal("invalid_client_metadata", "private_key_jwt needs jwks.");
    }
    if (method.startsWith("client_secret")) client.secret = newSecret();
    this.#registered.set(client.id, client);
    return {
      ...asked,
      client_id: client.id,
      token_endpoint_auth_method: method,
      ...(client.secret && { client_secret: client.secret, client_secret_expires_at: 0 }),
    };
  }

  /** The client behind a request to the token endpoint. An assertion names one of `audiences`. */
  authenticate(
    request: IncomingRequest,
    form: URLSearchParams,
    audiences: string[],
  ): RegisteredClient {
    const { method, id, proof } = presentedIn(request, form);
    const client = this.find(id ?? "");
    const proven = (known: RegisteredClient) => {
      if (method === "none") return isPublic(known);
      if (method !== "private_key_jwt") return known.secret === proof;
      const claims = claimsOf(proof);
      return (
        claims?.iss === known.id &&
        claims.sub === known.id &&
        Number(claims.exp) * 1000 > this.settings.now() &&
        audienceOf(claims).some((audience) => audiences.includes(audience)) &&
        known.keys?.some((key) => isSignedBy(proof, key))
      );
    };
    if (client && this.settings.authMethods.includes(method) && proven(client)) return client;
    const why = client ? `The client cannot be authenticated by ${method}.` : "Unknown client.";
    throw method === "client_secret_basic"
      ? new OAuthRefusal("invalid_client", why, 401, [["WWW-Authenticate", 'Basic realm="token"']])
      : new OAuthRefusal("invalid_client", why);
  }
}

function describedBy(id: string, metadata: JsonObject): RegisteredClient {
  const redirectUris = arrayAt(metadata, "redirect_uris").map((uri) =>
    typeof uri === "string" ? uri : "",
  );
  const keys = arrayAt(metadata, "jwks", "keys").filter(isObject);
  return { id, redirectUris, keys: keys.length > 0 ? keys : undefined };
}

/** A scheme of the client's own is let through, since desktop programs use them. */
export function isSafeRedirect(uri: string): boolean {
  if (!URL.canParse(uri) || uri.includes("#")) return false;
  const { protocol, hostname } = new URL(uri);
  return protocol === "http:" ? isLoopback(hostname) : !/^(javascript|data|file):/.test(protocol);
}

/** URIs match letter for letter, but a program on this machine may listen on any port. */
export function mayRedirectTo({ redirectUris }: RegisteredClient, uri: string): boolean {
  const portless = (each: string) =>
    each.replace(/^(http:\/\/(?:127\.0\.0\.1|\[::1\]|localhost)):\d+(?=[/?]|$)/, "$1");
  return URL.canParse(uri) && redirectUris.some((known) => portless(known) === portless(uri));
}

interface Presented {
  method: AuthMethod;
  id: string | undefined;
  proof: string;
}

function presentedIn({ headers }: IncomingRequest, form: URLSearchParams): Presented {
  const basic = /^basic (.+)/i.exec(header(headers, "authorization") ?? "")?.[1];
  const [id, secret, assertion] = ["client_id", "client_secret", "client_assertion"].map((name) =>
    optional(form, name),
  );
  if ([basic, secret, assertion].filter(Boolean).length > 1) {
    throw new OAuthRefusal("invalid_request", "Authenticate in one way only.");
  }
  if (basic) {
    const [name, ...password] = Buffer.from(basic, "base64").toString().split(":");
    const decoded = (part = "") => new URLSearchParams(`v=${part}`).get("v") ?? "";
    return { method: "client_secret_basic", id: decoded(name), proof: decoded(password.join(":")) };
  }
  if (secret) return { method: "client_secret_post", id, proof: secret };
  if (!assertion) return { method: "none", id, proof: "" };
  const subject = claimsOf(assertion)?.sub;
  const named = id ?? (typeof subject === "string" ? subject : undefined);
  return { method: "private_key_jwt", id: named, proof: assertion };
}

/** Verifies ES256 and RS256. The key decides which, and never the token's own header. */
function isSignedBy(jwt: string, key: JsonWebKey): boolean {
  const end = jwt.lastIndexOf(".");
  try {
    return verify(
      "sha256",
      Buffer.from(jwt.slice(0, end)),
      { key: createPublicKey({ key, format: "jwk" }), dsaEncoding: "ieee-p1363" },
      Buffer.from(jwt.slice(end + 1), "base64url"),
    );
  } catch {
    return false;
  }
}
