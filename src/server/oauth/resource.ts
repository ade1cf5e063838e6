/** Makes a server of the kit an OAuth protected resource: its metadata, and the check of tokens. */
import { Recent } from "../../capture/recent.ts";
import { HEADER } from "../../spec/names.ts";
import { header } from "../../wire/headers.ts";
import { covers, RESOURCE_METADATA, webUrl } from "../../wire/well-known.ts";
import type { HttpAnswer, IncomingRequest, Layer } from "../kit/layer.ts";
import { emptyAnswer, jsonAnswer } from "../kit/transports/answers.ts";
import { PATHS } from "../kit/transports/site.ts";
import { REMEMBERED, type IssuedAccess } from "./grants.ts";
import { forAllowedCallers, originOf } from "./messages.ts";

export interface ResourceSettings {
  /** The issuer that the metadata lists. */
  issuerFor(request: IncomingRequest): string;
  introspect(accessToken: string): IssuedAccess | undefined;
  /** The metadata's `scopes_supported`. */
  scopes?: readonly string[];
  /** The scopes that a request needs. A challenge names them. */
  scopesFor?(request: IncomingRequest): string[];
}

/** Put it after the authorization server among the layers, if the two share an origin. */
export function protectedResource(settings: ResourceSettings): Required<Pick<Layer, "http">> {
  const owners = new Recent<string, string>(REMEMBERED);
  return {
    async http(request, next) {
      const { pathname } = request.url;
      if (pathname.startsWith(RESOURCE_METADATA)) {
        return forAllowedCallers(request, next, () => metadata(settings, request));
      }
      const guarded = Object.values(PATHS).some((path) => pathname.startsWith(path));
      if (!guarded || request.method === "OPTIONS") return next(request);

      const needed = settings.scopesFor?.(request) ?? [];
      const sent = header(request.headers, "authorization");
      if (sent === undefined) return challenge(request, 401, needed);
      const access = settings.introspect(/^bearer +(\S+)$/i.exec(sent)?.[1] ?? "");
      if (!access || !isAudience(access, request)) {
        return challenge(request, 401, needed, "invalid_token");
      }
      if (!needed.every((scope) => access.scopes.includes(scope))) {
        return challenge(request, 403, needed, "insufficient_scope");
      }

      const { subject } = access.grant;
      const owner = owners.get(header(request.headers, HEADER.session) ?? "");
      if (owner !== undefined && owner !== subject) return emptyAnswer(404);
      const answer = await next({ ...request, user: subject });
      const opened = header(answer.headers, HEADER.session);
      if (opened) owners.set(opened, subject);
      return answer;
    },
  };
}

/** The path that stands for the server. HTTP+SSE has a second one, for messages. */
function resourcePath({ url }: IncomingRequest): string {
  return url.pathname === PATHS.messages ? PATHS.stream : url.pathname;
}

function isAudience({ grant: { resource } }: IssuedAccess, request: IncomingRequest): boolean {
  if (resource === undefined) return true;
  const [named, own] = [webUrl(resource), webUrl(originOf(request) + resourcePath(request))];
  return named !== undefined && own !== undefined && covers(named, own);
}

function metadata(settings: ResourceSettings, request: IncomingRequest): HttpAnswer {
  const path = request.url.pathname.slice(RESOURCE_METADATA.length);
  const document = {
    resource: originOf(request) + path,
    authorization_servers: [settings.issuerFor(request)],
    scopes_supported: settings.scopes,
  };
  return jsonAnswer(200, JSON.stringify(document));
}

function challenge(request: IncomingRequest, status: number, scopes: string[], error?: string) {
  const params = [
    error && `error="${error}"`,
    `resource_metadata="${originOf(request)}${RESOURCE_METADATA}${resourcePath(request)}"`,
    scopes.length > 0 && `scope="${scopes.join(" ")}"`,
  ];
  return emptyAnswer(status, [["WWW-Authenticate", `Bearer ${params.filter(Boolean).join(", ")}`]]);
}
