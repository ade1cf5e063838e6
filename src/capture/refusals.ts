/** Answers that turn a request away before MCP comes into it, and so prove nothing about MCP. */
import type { Exchange } from "./exchange.ts";
import { header } from "../wire/headers.ts";

export type Refusal = "redirect" | "credentials" | "throttled" | "gateway";

export function refusalIn(exchange: Exchange): Refusal | undefined {
  const response = exchange.transport === "http" ? exchange.response : undefined;
  if (!response || response.status < 300) return undefined;
  const { status, headers } = response;
  if (status < 400) return "redirect";
  if (status === 401 || status === 407) return "credentials";
  if (status === 403 && header(headers, "www-authenticate") !== undefined) return "credentials";
  if (status === 429) return "throttled";
  // 520 to 530 are what a well-known edge network answers when it cannot reach the origin.
  return (status >= 502 && status <= 504) || (status >= 520 && status <= 530)
    ? "gateway"
    : undefined;
}

/** The status faults the origin, a media type or the size, and nothing ranks a request's faults. */
export const isAboutHttp = (status: number) => [403, 406, 413, 415].includes(status);
