// A client without an SDK that logs in by the book, unless it is given quirks. It is its own browser.
import { createHash, randomUUID } from "node:crypto";

const CALLBACK = "http://127.0.0.1:49731/callback";
const WELL_KNOWN = "/.well-known/oauth-protected-resource";
const union = (...texts) => [...new Set(texts.join(" ").split(" ").filter(Boolean))].join(" ");

function must(holds, what) {
  if (!holds) throw new Error(what);
}

/** Connects, and lists the tools and the resources. `send` is a `fetch`. */
export async function useWithLogin(url, quirks = [], { send = fetch, signal } = {}) {
  const quirk = (name) => quirks.includes(name);
  const http = (address, init) => send(String(address), { redirect: "manual", signal, ...init });
  const modern = quirk("modern");
  const clients = new Map();
  let [held, session, id] = [undefined, undefined, 0];

  async function firstDocument(addresses) {
    for (const address of addresses) {
      const answer = await http(address);
      const document = await answer.json().catch(() => undefined);
      if (answer.ok && document) return document;
    }
  }

  async function discover(challenge) {
    const { origin, pathname } = new URL(url);
    const guesses = [origin + WELL_KNOWN + pathname, origin + WELL_KNOWN];
    if (quirk("no-root-metadata")) guesses.pop();
    if (quirk("root-metadata-only")) guesses.shift();
    const follows = !quirk("ignores-pointer") && !quirk("root-metadata-only");
    const pointer = follows && challenge.resource_metadata;
    const resource = await firstDocument(pointer ? [pointer] : guesses);
    must(resource ?? !quirk("no-fallback"), "no resource metadata");
    must(!resource || quirk("any-resource") || url.startsWith(resource.resource), "resource");
    const issuer = resource?.authorization_servers[0] ?? origin;
    const [base, path] = [new URL(issuer).origin, new URL(issuer).pathname.replace(/\/$/, "")];
    const places = [
      `${base}/.well-known/oauth-authorization-server${path}`,
      `${base}/.well-known/openid-configuration${path}`,
      `${base}${path}/.well-known/openid-configuration`,
    ];
    if (quirk("openid-first")) places.reverse();
    const server = await firstDocument(new Set(places.slice(0, quirk("no-openid") ? 1 : 3)));
    must(server ?? !resource, "no server metadata");
    must(!server || quirk("any-issuer") || server.issuer === issuer, "issuer");
    must(!server || quirk("assumes-pkce") || server.code_challenge_methods_supported, "PKCE");
    const defaults = {
      authorization_endpoint: `${origin}/authorize`,
      token_endpoint: `${origin}/token`,
      registration_endpoint: `${origin}/register`,
    };
    return { resource, issuer, server: server ?? defaults };
  }

  async function identify({ issuer, server }) {
    if (quirk("given-client")) {
      const secret =
        quirk("drops-secret") && !server.registration_endpoint
          ? undefined
          : "mcp-witness-probe-secret";
      return { client_id: "mcp-witness-probe", client_secret: secret };
    }
    if (server.client_id_metadata_document_supported && !quirk("no-client-document")) {
      return { client_id: "https://client.example/id.json" };
    }
    const key = quirk("one-registration") ? "" : issuer;
    if (clients.has(key)) return clients.get(key);
    const body = JSON.stringify({
      application_type: quirk("no-application-type") ? undefined : "native",
      redirect_uris: [quirk("plain-http-redirect") ? "http://client.example/back" : CALLBACK],
      grant_types: ["authorization_code", ...(quirk("no-refresh-grant") ? [] : ["refresh_token"])],
      token_endpoint_auth_method: "none",
    });
    const headers = { "Content-Type": "application/json" };
    const answer = await http(server.registration_endpoint, { method: "POST", headers, body });
    const client = await answer.json();
    must(client.client_id, "registration");
    return clients.set(key, client).get(key);
  }

  async function requestToken({ server, client, target }, fields) {
    const { client_id, client_secret, token_endpoint_auth_method: method } = client;
    const headers = { "Content-Type": "application/x-www-form-urlencoded" };
    const form = { ...fields, client_id, ...target };
    if (client_secret && !quirk("no-secret")) {
      if (method === "client_secret_basic" || quirk("two-methods")) {
        headers.Authorization = `Basic ${btoa(`${client_id}:${client_secret}`)}`;
      }
      if (method !== "client_secret_basic") form.client_secret = client_secret;
    }
    if (quirk("no-client-id")) delete form.client_id;
    if (quirk("json-token-request")) headers["Content-Type"] = "application/json";
    const body = quirk("json-token-request")
      ? JSON.stringify(form)
      : `${new URLSearchParams(form)}`;
    const tokens = await (
      await http(server.token_endpoint, { method: "POST", headers, body })
    ).json();
    must(tokens.access_token && tokens.token_type, "token");
    must(tokens.refresh_token ?? !quirk("needs-refresh-token"), "refresh token");
    must(!tokens.probe_extra || !quirk("strict-answers"), "unknown member");
    return tokens;
  }

  function scopeFor(challenge, resource, more) {
    const listed = resource?.scopes_supported ?? [];
    if (quirk("own-scope")) return "everything";
    if (more) return union(quirk("echoes-scope") ? "" : held.scope, challenge.scope);
    if (challenge.scope && !quirk("ignores-scope")) return challenge.scope;
    return (quirk("last-scope") || quirk("ignores-scope") ? listed.slice(-1) : listed).join(" ");
  }

  async function logIn(challenge, more) {
    const found = await discover(challenge);
    const { resource, server, issuer } = found;
    const named = (resource?.resource ?? url) + (quirk("resource-slash") ? "/" : "");
    const target = quirk("no-resource") ? {} : { resource: named };
    const context = { server, target, client: await identify(found) };
    if (held?.refresh_token && !more && held.issuer === issuer) {
      const { refresh_token } = held;
      const refresh = () => requestToken(context, { grant_type: "refresh_token", refresh_token });
      const tokens = await refresh().catch(() => undefined);
      if (tokens || quirk("never-logs-in-again") || quirk("keeps-refresh-token")) {
        const kept = quirk("keeps-refresh-token") && { refresh_token };
        must(tokens ?? quirk("never-logs-in-again"), "refresh");
        return { ...held, ...tokens, ...kept };
      }
    }
    const [verifier, state] = [randomUUID() + randomUUID(), randomUUID()];
    const scope = scopeFor(challenge, resource, more);
    const redirect_uri = quirk("other-redirect") ? `${CALLBACK}/other` : CALLBACK;
    const query = new URLSearchParams({
      response_type: "code",
      client_id: context.client.client_id,
      redirect_uri,
      state,
      ...target,
      ...(scope && { scope }),
      ...(!quirk("no-pkce") && {
        code_challenge: createHash("sha256").update(verifier).digest("base64url"),
        code_challenge_method: "S256",
      }),
    });
    const consent = await http(`${server.authorization_endpoint}?${query}`);
    await consent.text();
    const back = Object.fromEntries(new URL(consent.headers.get("location")).searchParams);
    const iss = quirk("trims-iss") ? back.iss?.replace(/\/$/, "") : back.iss;
    const due = iss !== undefined || server.authorization_response_iss_parameter_supported;
    must(!due || quirk("any-iss") || iss === server.issuer, "iss");
    must(back.code && (quirk("any-state") || back.state === state), "code and state");
    const redeem = () =>
      requestToken(context, {
        grant_type: "authorization_code",
        code: back.code,
        redirect_uri: quirk("redirect-changes") ? `${CALLBACK}/` : redirect_uri,
        ...(!quirk("no-verifier") && { code_verifier: quirk("new-verifier") ? state : verifier }),
      });
    if (quirk("code-twice")) await redeem();
    return { ...(await redeem()), scope, issuer };
  }

  async function post(method, params = {}) {
    const version = modern ? "2026-07-28" : "2025-11-25";
    const _meta = {
      "io.modelcontextprotocol/protocolVersion": version,
      "io.modelcontextprotocol/clientCapabilities": {},
      "io.modelcontextprotocol/clientInfo": { name: "by-the-book", version: "1" },
    };
    for (let tries = 0; ; tries++) {
      const token = held?.[quirk("sends-refresh-token") ? "refresh_token" : "access_token"];
      const answer = await http(url, {
        method: "POST",
        headers: {
          "Content-Type": "application/json",
          Accept: "application/json, text/event-stream",
          ...(method !== "initialize" && { "MCP-Protocol-Version": version }),
          ...(modern && { "Mcp-Method": method, ...(params.name && { "Mcp-Name": params.name }) }),
          ...(session && { "Mcp-Session-Id": session }),
          ...(token && !quirk("keeps-token") && { Authorization: `Bearer ${token}` }),
        },
        body: JSON.stringify({
          jsonrpc: "2.0",
          ...(!method.startsWith("notifications/") && { id: ++id }),
          method,
          params: modern ? { ...params, _meta } : params,
        }),
      });
      const text = await answer.text();
      session ??= answer.headers.get("mcp-session-id");
      if (answer.ok) return text;
      const more = answer.status === 403 && !quirk("ignores-403");
      must(more || (answer.status === 401 && !quirk("no-oauth")), `${answer.status}`);
      must(more || !held || !quirk("logs-in-once"), "expired");
      must(tries < (quirk("no-retry-limit") || quirk("never-logs-in-again") ? 8 : 2), "limit");
      const pairs = (answer.headers.get("www-authenticate") ?? "").matchAll(/(\w+)="([^"]*)"/g);
      held = await logIn(Object.fromEntries([...pairs].map((pair) => pair.slice(1))), more);
    }
  }

  if (modern) await post("server/discover");
  else {
    const clientInfo = { name: "by-the-book", version: "1" };
    await post("initialize", { protocolVersion: "2025-11-25", capabilities: {}, clientInfo });
    await post("notifications/initialized");
  }
  const nextPage = (text) => /"nextCursor":"([^"]+)"/.exec(text)?.[1];
  async function list(method, cursor) {
    const next = nextPage(await post(method, cursor && { cursor }));
    if (next) await list(method, next);
  }
  await list("tools/list");
  if (quirk("calls-tool")) await post("tools/call", { name: "test-tool", arguments: {} });
  else await list("resources/list");
}

/** The same, as a program for the probe. */
export const loginProgram = (...quirks) => ({
  takes: ["url"],
  start({ url }) {
    const stopping = new AbortController();
    const ended = useWithLogin(url, quirks, { signal: stopping.signal }).then(
      () => ({ ok: true, how: "exited with 0" }),
      () => ({ ok: false, how: "exited with 1" }),
    );
    const stop = async () => void (stopping.abort(), await ended);
    return { output: { stdout: "", stderr: "" }, ended, stop };
  },
});
