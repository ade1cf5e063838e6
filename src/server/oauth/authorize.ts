/** The authorization endpoint. It shows no page: the user consents to whatever is valid. */
import { scopesIn } from "../../wire/scopes.ts";
import type { HttpAnswer, IncomingRequest } from "../kit/layer.ts";
import { emptyAnswer } from "../kit/transports/answers.ts";
import { mayRedirectTo } from "./clients.ts";
import { issue } from "./grants.ts";
import { OAuthRefusal, optional, required, resourceIn } from "./messages.ts";
import type { AuthorizationState } from "./state.ts";

const CODE_MS = 60_000;
/** Who consents, unless `login_hint` names someone else. */
export const USUAL_USER = "alice";

export function authorize(server: AuthorizationState, request: IncomingRequest): HttpAnswer {
  const params = request.url.searchParams;
  const client = server.clients.find(required(params, "client_id"));
  if (!client) throw new OAuthRefusal("invalid_client", "Unknown client.");
  const [only, ...others] = client.redirectUris;
  const redirectUri = optional(params, "redirect_uri") ?? (others.length === 0 ? only : undefined);
  if (redirectUri === undefined || !mayRedirectTo(client, redirectUri)) {
    throw new OAuthRefusal("invalid_request", "The redirect_uri is not registered.");
  }

  // From here on the client can be trusted with the answer, even if that is an error.
  let fields: Record<string, string>;
  try {
    fields = { code: newCode(server, params, client.id, redirectUri) };
  } catch (error) {
    if (!(error instanceof OAuthRefusal)) throw error;
    fields = error.fields;
  }
  const state = params.get("state");
  if (state) fields.state = state;
  if (server.settings.iss) fields.iss = server.issuerFor(request);
  const location = new URL(redirectUri);
  for (const [name, value] of Object.entries(fields)) location.searchParams.append(name, value);
  return emptyAnswer(302, [["Location", location.href]]);
}

function newCode(
  { grants, settings }: AuthorizationState,
  params: URLSearchParams,
  clientId: string,
  redirectUri: string,
): string {
  if (required(params, "response_type") !== "code") {
    throw new OAuthRefusal("unsupported_response_type", "The response_type has to be code.");
  }
  const challenge = required(params, "code_challenge");
  if (optional(params, "code_challenge_method") !== "S256") {
    throw new OAuthRefusal("invalid_request", "The code_challenge_method has to be S256.");
  }
  const grant = {
    clientId,
    subject: optional(params, "login_hint") ?? USUAL_USER,
    scopes: scopesIn(optional(params, "scope")).filter((one) => settings.scopes.includes(one)),
    resource: resourceIn(params),
  };
  return issue(grants.codes, {
    grant,
    challenge,
    redirectUri,
    expiresAt: settings.now() + CODE_MS,
  });
}
