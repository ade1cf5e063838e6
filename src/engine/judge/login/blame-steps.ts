/** Who stopped a login at one of its steps, where no rule is broken. */
import { challenged, statusOf, stringsAt, type LoginEvent } from "../../../capture/login-facts.ts";
import { isLoopback } from "../../../wire/hosts.ts";
import { arrayAt, at, brief, stringAt } from "../../../wire/json.ts";
import { objectIn } from "../../../wire/oauth.ts";
import { scopesIn } from "../../../wire/scopes.ts";
import {
  covers,
  resourceMetadataUrls,
  serverMetadataUrls,
  webUrl,
} from "../../../wire/well-known.ts";
import { onClient, onIssuer, onNobody, onServer, unsettled, type Blame } from "./parties.ts";
import type { LoginStop } from "./stop.ts";
import { isStep } from "./trail.ts";

const TRY_LOGIN = "Run `mcp-witness login URL`. If that works, the client's log has the cause.";
const pathOf = (url: string) => webUrl(url)?.pathname;

export function blameAtDiscovery({ step, how, login, trail }: LoginStop, event: LoginEvent): Blame {
  if (how === "left") {
    const named = webUrl(login.resource?.document.resource);
    const called = webUrl(login.challenge.request.url);
    // The rules leave this out in a recording, where a loopback address may be the recorder's.
    if (named && called && !isLoopback(named.hostname) && !covers(named, called)) {
      return onServer(
        `The server at ${brief(called.href, 120)} describes itself as ${brief(named.href, 120)}, so a client has to stop.`,
        "Publish as resource the URL that clients call.",
      );
    }
    const metadata = login.server?.document;
    const registers = ["registration_endpoint", "client_id_metadata_document_supported"];
    return metadata && !registers.some((name) => metadata[name])
      ? unsettled(
          "The authorization server lets no client register itself, and the file does not show a client id.",
          "Register the client there by hand and give it the id, or have the server offer registration.",
        )
      : unsettled(
          "The documents break no rule, and the browser may not be in the file.",
          TRY_LOGIN,
        );
  }
  const tried = trail.open.filter(isStep).map(({ exchange }) => pathOf(exchange.request.url));
  const untried = (urls: string[]) => urls.find((url) => !tried.includes(pathOf(url)));
  const pointer = challenged(login.challenge, "resource_metadata");
  const endpoint = webUrl(login.challenge.request.url);
  const issuer = webUrl(stringsAt(login.resource, "authorization_servers")[0]);
  const ofResource = step === "resource-metadata";
  const places = ofResource
    ? pointer
      ? [pointer]
      : endpoint && resourceMetadataUrls(endpoint)
    : issuer && serverMetadataUrls(issuer);
  const missed = untried(places ?? []);
  if (!places || missed) {
    return unsettled(
      missed
        ? `The client did not try ${brief(missed, 160)}, and the file does not show what is there.`
        : "The client did not fetch the resource's metadata, which names the authorization server.",
      "Run `mcp-witness check URL`. If it finds the metadata, the client has to try that address too.",
    );
  }
  if (!ofResource) {
    return onIssuer(
      `The resource names the issuer ${brief(issuer?.href, 120)}, and none of its well-known addresses has metadata.`,
      "Publish the authorization server's metadata, or correct authorization_servers.",
    );
  }
  return onServer(
    pointer
      ? `The server's own challenge points there, and ${brief(pathOf(event.exchange.request.url))} has no usable metadata.`
      : "The challenge points nowhere, and no well-known address has the resource's metadata.",
    "Serve the resource's metadata, without asking for a token, and point to it in the challenge.",
  );
}

export function blameAtEndpoint(stop: LoginStop, event: LoginEvent): Blame {
  const { how, code, step, login } = stop;
  const status = statusOf(event.exchange);
  if (how === "left") {
    return unsettled(
      event.outcome === "pending"
        ? "The user may not have finished, or the page may have shown an error."
        : "That answer breaks no rule, and the file does not show why the client stopped.",
      TRY_LOGIN,
    );
  }
  if (code === "access_denied" && step === "authorization") {
    return onNobody(
      "The user, or a policy of the authorization server, declined the login.",
      "Log in again and consent, with an account that has access.",
    );
  }
  if (
    status >= 500 ||
    status === 429 ||
    /^(server_error|temporarily_unavailable)$/.test(code ?? "")
  ) {
    return onIssuer(
      "The authorization server failed or was busy, and found no fault with the request.",
      "Find this request in the authorization server's log.",
    );
  }
  if ((status === 404 || status === 405) && !code && login.server) {
    return onIssuer(
      "The client used the endpoint that the metadata names, and nothing serves it.",
      "Correct the endpoint in the authorization server's metadata.",
    );
  }
  if (step === "registration") return refusedRegistration(stop, event);
  if (code === "invalid_target") return refusedResource(event);
  if (code === "invalid_scope") return refusedScope(event);
  return step === "refresh" ? refusedRefresh(stop, event) : refusedGrant(stop, event);
}

function refusedRegistration({ login }: LoginStop, { exchange }: LoginEvent): Blame {
  const { body } = exchange.request;
  if (body === undefined || !login.server) {
    return unsettled("The file lacks the registration's body, or the metadata.", TRY_LOGIN);
  }
  const asked = objectIn(body);
  const uris = arrayAt(asked, "redirect_uris").map(String);
  const unsafe = uris.find((uri) => {
    const url = webUrl(uri);
    return !URL.canParse(uri) || (url?.protocol === "http:" && !isLoopback(url.hostname));
  });
  if (!asked || uris.length === 0 || unsafe !== undefined) {
    return onClient(
      unsafe === undefined
        ? "The registration is no JSON object with redirect_uris."
        : `The client registers the redirect URI ${brief(unsafe, 120)}, which is neither https nor on the local machine.`,
      "Register with JSON whose redirect_uris are https or loopback addresses.",
    );
  }
  const members = {
    token_endpoint_auth_method: "token_endpoint_auth_methods_supported",
    grant_types: "grant_types_supported",
    scope: "scopes_supported",
  };
  for (const [member, list] of statusOf(exchange) === 400 ? Object.entries(members) : []) {
    const offered = [...stringsAt(login.server, list), ...stringsAt(login.resource, list)];
    const values = [at(asked, member)].flat().flatMap(scopesIn);
    const other = offered.length > 0 && values.find((value) => !offered.includes(value));
    if (!other) continue;
    return onClient(
      `The registration asks for the ${member} ${brief(other)}, which is not in the metadata's ${list}.`,
      `Choose from ${list}.`,
    );
  }
  return onIssuer(
    "The metadata offers registration, and the client asked for nothing that the metadata rules out.",
    "Admit this client, or take registration_endpoint out of the metadata and say how to get a client id.",
  );
}

function refusedResource({ params, login }: LoginEvent): Blame {
  const sent = params?.get("resource");
  const published = stringAt(login.resource?.document, "resource");
  const first = login.authorization?.params.get("resource") ?? sent;
  if (!sent || published === undefined) {
    return unsettled(
      "The file does not show both the resource sent and that published.",
      TRY_LOGIN,
    );
  }
  return sent === published && first === sent
    ? onIssuer(
        `The client sent the resource ${brief(sent, 120)}, exactly as the server itself publishes it.`,
        "Have the authorization server accept this resource, or publish the one that it knows.",
      )
    : onClient(
        `The server publishes the resource ${brief(published, 120)}, but the client sent ${brief(sent === published ? first : sent, 120)}.`,
        "Send the metadata's resource exactly as it is, in each request.",
      );
}

function refusedScope({ params, login, step }: LoginEvent): Blame {
  const scope = params?.get("scope") ?? login.authorization?.params.get("scope");
  const granted = stringAt(login.tokens?.document, "scope");
  const offered =
    step === "refresh" && granted !== undefined
      ? scopesIn(granted)
      : [
          ...scopesIn(challenged(login.challenge, "scope")),
          ...stringsAt(login.resource, "scopes_supported"),
          ...stringsAt(login.server, "scopes_supported"),
        ];
  const own = scopesIn(scope).filter((one) => !offered.includes(one));
  const registered = scopesIn(objectIn(login.registration?.exchange.request.body)?.scope);
  const beyond = registered.length > 0 && scopesIn(scope).find((s) => !registered.includes(s));
  if (own.length > 0 || beyond) {
    return onClient(
      own.length > 0
        ? `The client asked for the scope ${brief(own.join(" "), 120)}, which it was not offered.`
        : `The client asked for the scope ${brief(beyond)}, which it left out of its registration.`,
      "Register with and ask for the scopes that the challenge or the resource's metadata names.",
    );
  }
  return onIssuer(
    scope
      ? `The client asked only for ${brief(scope, 120)}, which the server's side names itself.`
      : "The client asked for no scope, and the authorization server has no default.",
    "Publish the scopes that the authorization server will grant, and no others.",
  );
}

function refusedRefresh({ trail, code }: LoginStop, event: LoginEvent): Blame {
  const sent = event.params?.get("refresh_token");
  const tries = trail.open.filter(
    (one) => isStep(one) && one.outcome === "refused" && one.params?.get("refresh_token") === sent,
  );
  const first = tries[0] ?? event;
  const issued = trail.issued?.answer?.refresh_token === sent ? trail.issued : undefined;
  if (code === "invalid_grant" && tries.length > 2) {
    return onClient(
      `A grant may end at any time. The client sent the refused token ${tries.length} times, and began no new login.`,
      "After invalid_grant, drop the tokens and send the user to log in again.",
    );
  }
  // Later than this, the grant may have run out or been revoked.
  if (issued && (code !== "invalid_grant" || first.at - issued.at < 60_000)) {
    return onIssuer(
      "The authorization server refuses the refresh token that it has just issued, in a request that breaks no rule.",
      "Accept the refresh tokens that you issue, or issue none to this client.",
    );
  }
  return unsettled(
    "The grant may have run out or been revoked, and the file does not show a new login.",
    "Log in again with the client. If it offers no way to, that is its fault.",
  );
}

function refusedGrant({ code, step, login }: LoginStop, { params }: LoginEvent): Blame {
  const id = params?.get("client_id") ?? login.authorization?.params.get("client_id");
  const registered = !!id && id === login.registration?.document.client_id;
  if (code === "invalid_grant" && params?.get("code_verifier")?.includes("REDACTED")) {
    return unsettled(
      "Either the client's code_verifier is wrong, or the authorization server lost the code. The verifier is a secret, so it is not compared here.",
      "Run `mcp-witness judge` on a file that still has it, or `mcp-witness login URL`. If that login works, the fault is the client's.",
    );
  }
  if (!registered || !params || (step === "token" && !login.authorization)) {
    return unsettled(
      "The file does not show all that the request has to match: the client's registration, and its authorization request.",
      "Make the client forget its registration, and capture the whole login with `mcp-witness record`.",
    );
  }
  const secret = login.registration?.document.client_secret;
  if (secret && params.has("client_secret") && params.get("client_secret") !== secret) {
    return onClient(
      "The client sent another client_secret than the one that it was issued.",
      "Send the secret from the answer to the latest registration.",
    );
  }
  return onIssuer(
    "The authorization server registered this client in the same file, and the request breaks no rule.",
    "Find this request in the authorization server's log. With several instances, have them share their clients and codes.",
  );
}
