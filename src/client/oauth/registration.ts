/** Dynamic client registration. */
import { MEDIA } from "../../spec/names.ts";
import { NAME, VERSION } from "../../version.ts";
import { arrayAt, stringAt } from "../../wire/json.ts";
import { answerWords, objectIn } from "../../wire/oauth.ts";
import type { ClientRegistration } from "../token-source.ts";
import type { Endpoints } from "./endpoints.ts";
import { LoginFailure, TELL_THE_OWNER } from "./failure.ts";
import { authMethodsOf } from "./identity.ts";
import type { ServerMetadata } from "./terms.ts";

const BY_HAND =
  "Register a client with the authorization server, and give --client-id (and --client-secret-env, if it has a secret).";

export async function register(
  endpoints: Endpoints,
  server: ServerMetadata,
  redirectUri: string,
): Promise<ClientRegistration> {
  if (server.registration_endpoint === undefined) {
    const next = server.client_id_metadata_document_supported
      ? `Give --client-metadata the https URL of your client's metadata document. Or: ${BY_HAND}`
      : BY_HAND;
    const why = "The authorization server has no registration endpoint.";
    throw new LoginFailure("registration", why, { party: "client", next });
  }
  const grantTypes = arrayAt(server, "grant_types_supported");
  const refreshes = grantTypes.length === 0 || grantTypes.includes("refresh_token");
  const methods = authMethodsOf(server);
  const metadata = {
    client_name: NAME,
    software_version: VERSION,
    application_type: "native",
    redirect_uris: [redirectUri],
    grant_types: ["authorization_code", ...(refreshes ? ["refresh_token"] : [])],
    response_types: ["code"],
    token_endpoint_auth_method:
      ["none", "client_secret_post", "client_secret_basic"].find((one) => methods.includes(one)) ??
      "none",
  };
  // oauth4webapi refuses a 200, and a secret without a date. We log in, and let a rule report them.
  const exchange = await endpoints.send(
    "registration",
    server.registration_endpoint,
    [
      ["Content-Type", MEDIA.json],
      ["Accept", MEDIA.json],
    ],
    JSON.stringify(metadata),
  );
  const { status, body } = exchange.response;
  const [id, secret, method] = ["client_id", "client_secret", "token_endpoint_auth_method"].map(
    (member) => stringAt(objectIn(body), member) || undefined,
  );
  if (status < 300 && id) return { id, secret, method, dynamic: true };
  const why =
    status < 300
      ? "The authorization server's answer to the registration has no client_id."
      : `The authorization server refused the registration with ${answerWords(exchange.response)}.`;
  const next = status >= 400 && status < 500 ? BY_HAND : TELL_THE_OWNER;
  throw new LoginFailure("registration", why, { party: "server", next, exchange });
}
