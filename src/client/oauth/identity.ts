/** Who we are to an authorization server, and how we prove it at the token endpoint. */
import { createPrivateKey, webcrypto } from "node:crypto";
import * as oauth from "oauth4webapi";
import { WitnessError } from "../../errors.ts";
import { arrayAt } from "../../wire/json.ts";
import type { ClientRegistration } from "../token-source.ts";
import type { ServerMetadata } from "./terms.ts";

export const authMethodsOf = (server: ServerMetadata) =>
  arrayAt(server, "token_endpoint_auth_methods_supported");

export async function clientAuthOf(
  { secret, key, method }: ClientRegistration,
  server: ServerMetadata,
): Promise<oauth.ClientAuth> {
  if (key !== undefined) return oauth.PrivateKeyJwt(await signingKey(key));
  if (!secret || method === "none") return oauth.None();
  const inBody = method
    ? method === "client_secret_post"
    : authMethodsOf(server).includes("client_secret_post");
  return inBody ? oauth.ClientSecretPost(secret) : secretInHeader(secret);
}

/** The library's own also escapes `-`, `_` and `.`, which many servers fail to undo. */
function secretInHeader(secret: string): oauth.ClientAuth {
  const encoded = (text: string) => new URLSearchParams({ "": text }).toString().slice(1);
  return (_server, client, _body, headers) => {
    headers.set(
      "authorization",
      `Basic ${btoa(`${encoded(client.client_id)}:${encoded(secret)}`)}`,
    );
  };
}

export async function signingKey(pem: string): Promise<webcrypto.CryptoKey> {
  try {
    const jwk = createPrivateKey(pem).export({ format: "jwk" });
    const algorithm =
      jwk.kty === "RSA"
        ? { name: "RSASSA-PKCS1-v1_5", hash: "SHA-256" }
        : { name: jwk.kty === "EC" ? "ECDSA" : "Ed25519", namedCurve: jwk.crv };
    return await webcrypto.subtle.importKey("jwk", jwk, algorithm, false, ["sign"]);
  } catch {
    throw new WitnessError(
      "The client's key cannot be used for signing.",
      "Give an RSA, EC or Ed25519 private key as PEM, without a passphrase.",
    );
  }
}
