/** How the endpoints read their parameters, and how they answer. */
import { header, mediaType, type Header } from "../../wire/headers.ts";
import type { JsonObject } from "../../wire/json.ts";
import type { HttpAnswer, IncomingRequest } from "../kit/layer.ts";
import { jsonAnswer } from "../kit/transports/answers.ts";
import { foreignCaller } from "../listen.ts";

/** A refusal, with one of OAuth's error codes. */
export class OAuthRefusal extends Error {
  constructor(
    readonly code: string,
    description: string,
    readonly status = 400,
    readonly headers: Header[] = [],
  ) {
    super(description);
  }

  get fields(): Record<string, string> {
    return { error: this.code, error_description: this.message };
  }
}

/** The origin by which the client knows us. */
export function originOf({ headers, url }: IncomingRequest): string {
  return `http://${header(headers, "host") ?? url.host}`;
}

/**
 * Layers run before the site decides who may call. For a request from a page or under a foreign
 * name, this lets the site refuse it first, and takes over the site's CORS headers.
 */
export async function forAllowedCallers(
  request: IncomingRequest,
  next: (request: IncomingRequest) => Promise<HttpAnswer>,
  respond: () => HttpAnswer,
): Promise<HttpAnswer> {
  const { headers, method } = request;
  if (!header(headers, "origin") && !foreignCaller(headers, {})) return respond();
  const site = await next(request);
  if (site.status === 403 || method === "OPTIONS") return site;
  const answer = respond();
  const cors = site.headers.filter(([name]) => /^(access-control-|vary$)/i.test(name));
  return { ...answer, headers: [...answer.headers, ...cors] };
}

export function uncachedAnswer(status: number, body: JsonObject, more: Header[] = []): HttpAnswer {
  return jsonAnswer(status, JSON.stringify(body), [["Cache-Control", "no-store"], ...more]);
}

export function formOf({ headers, body }: IncomingRequest): URLSearchParams {
  if (mediaType(headers) === "application/x-www-form-urlencoded") return new URLSearchParams(body);
  throw new OAuthRefusal("invalid_request", "Send the parameters as a form.");
}

/** A parameter's one value. An empty one counts as absent. */
export function optional(params: URLSearchParams, name: string): string | undefined {
  const [value, ...others] = params.getAll(name).filter((each) => each !== "");
  if (others.length > 0) throw new OAuthRefusal("invalid_request", `${name} is given twice.`);
  return value;
}

export function required(params: URLSearchParams, name: string): string {
  const value = optional(params, name);
  if (value === undefined) throw new OAuthRefusal("invalid_request", `${name} is missing.`);
  return value;
}

export function resourceIn(params: URLSearchParams): string | undefined {
  const resource = optional(params, "resource");
  if (resource === undefined || (URL.canParse(resource) && !resource.includes("#")))
    return resource;
  throw new OAuthRefusal("invalid_target", "resource is not an absolute URI without a fragment.");
}
