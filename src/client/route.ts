/** How a request reaches a URL: directly or through a proxy, and with which certificates. */
import http, { type ClientRequest, type RequestOptions } from "node:http";
import type { ConnectionOptions } from "node:tls";
import type { Header } from "../wire/headers.ts";
import { proxyFor } from "./proxy.ts";

export interface Route {
  /** The proxy's host, if there is one. */
  proxy?: string;
  /** Sends exactly these headers, in this order and case; `Host` must be among them. */
  request(url: URL, method: string, headers: Header[], options?: RequestOptions): ClientRequest;
  close(): void;
}

const POOL = { keepAlive: true, noDelay: true };
/** A flawed answer is evidence, so we read what a strict parser would refuse. */
const LENIENT = { insecureHTTPParser: true, maxHeaderSize: 256 * 1024 };

/** The route to one origin. It honours `HTTPS_PROXY`, `HTTP_PROXY` and `NO_PROXY`. */
export async function routeTo(origin: URL, ca?: string): Promise<Route> {
  const secure = origin.protocol === "https:";
  const proxy = proxyFor(origin);
  const hop = secure || !proxy ? origin : proxy;
  const transport = hop.protocol === "https:" ? await import("node:https") : http;
  const trust = ca ? { ca: [...(await import("node:tls")).rootCertificates, ca] } : {};
  const agent =
    secure && proxy
      ? new (await import("https-proxy-agent")).HttpsProxyAgent(proxy, { ...POOL, ...trust })
      : new transport.Agent(POOL);
  const forwarded = hop === proxy;
  const login = forwarded ? basicLogin(hop) : undefined;
  const hostname = hop.hostname.replace(/^\[|\]$/g, "");
  const identity = secure && proxy ? await identifiedAs(hostname) : {};
  return {
    proxy: proxy?.host,
    request: (url, method, headers, options) =>
      transport.request({
        agent,
        hostname,
        port: hop.port,
        path: `${forwarded ? url.origin : ""}${url.pathname}${url.search}`,
        method,
        headers: ([] as string[]).concat(...headers, login ? ["Proxy-Authorization", login] : []),
        ...LENIENT,
        ...trust,
        ...(secure && { ALPNProtocols: ["http/1.1"] }),
        ...identity,
        ...options,
      }),
    close: () => agent.destroy(),
  };
}

/** Through a tunnel, Node would hold the certificate of an IP address against "localhost". */
async function identifiedAs(hostname: string): Promise<ConnectionOptions> {
  const { checkServerIdentity } = await import("node:tls");
  return { checkServerIdentity: (_, certificate) => checkServerIdentity(hostname, certificate) };
}

/** The `Authorization` value that a URL's user name and password stand for. */
export function basicLogin({ username, password }: URL): string | undefined {
  if (!username && !password) return undefined;
  const pair = `${username}:${password}`.replace(/%([\da-f]{2})/gi, (_, hex: string) =>
    String.fromCharCode(parseInt(hex, 16)),
  );
  return `Basic ${Buffer.from(pair, "latin1").toString("base64")}`;
}
