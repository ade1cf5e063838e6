/** A bare connection to the server, through TLS and the user's proxy where those apply. */
import { once } from "node:events";
import http from "node:http";
import https from "node:https";
import net, { type LookupFunction, type Socket } from "node:net";
import tls from "node:tls";
import { proxyFor } from "../client/proxy.ts";
import { networkFailure, nextStepFor, type Failure } from "../client/failure.ts";
import { basicLogin } from "../client/route.ts";
import type { Header } from "../wire/headers.ts";

export interface Upstream {
  /** A proxy that forwards plain HTTP wants the origin in the request line, and its own login. */
  prefix: string;
  headers: Header[];
  connect(): Promise<Socket>;
}

const SOCKET = { allowHalfOpen: true, noDelay: true };

const isSecure = (url: URL) => url.protocol === "https:";
const hostOf = (url: URL) => url.hostname.replace(/^\[|\]$/g, "");
const portOf = (url: URL) => Number(url.port) || (isSecure(url) ? 443 : 80);

/** `lookup` ties a direct connection to addresses that were vetted. */
export function upstreamOf(url: URL, trusted?: string, lookup?: LookupFunction): Upstream {
  const proxy = proxyFor(url);
  const ca = trusted ? [...tls.rootCertificates, trusted] : undefined;
  const login = proxy && basicLogin(proxy);
  const headers: Header[] = login ? [["Proxy-Authorization", login]] : [];
  if (!proxy) return { prefix: "", headers, connect: () => open(url, ca, { lookup }) };
  if (!isSecure(url)) return { prefix: url.origin, headers, connect: () => open(proxy, ca) };
  const connect = async () => open(url, ca, { socket: await tunnel(proxy, url, headers, ca) });
  return { prefix: "", headers: [], connect };
}

async function open(
  url: URL,
  ca: string[] | undefined,
  { socket: tunnelled, lookup }: { socket?: Socket; lookup?: LookupFunction } = {},
): Promise<Socket> {
  const host = hostOf(url);
  const address = { host, port: portOf(url), lookup, ...SOCKET };
  const servername = net.isIP(host) ? undefined : host;
  const socket = isSecure(url)
    ? tls.connect({ ...address, ca, servername, socket: tunnelled, ALPNProtocols: ["http/1.1"] })
    : net.connect(address);
  await once(socket, isSecure(url) ? "secureConnect" : "connect");
  return socket.setNoDelay();
}

async function tunnel(proxy: URL, to: URL, login: Header[], ca?: string[]): Promise<Socket> {
  const path = `${to.hostname}:${portOf(to)}`;
  const request = (isSecure(proxy) ? https : http).request({
    host: hostOf(proxy),
    port: portOf(proxy),
    method: "CONNECT",
    path,
    headers: { Host: path, ...Object.fromEntries(login) },
    agent: false,
    ca,
  });
  const [response, socket] = (await once(request.end(), "connect")) as [
    http.IncomingMessage,
    Socket,
  ];
  if (response.statusCode === 200) return socket;
  socket.destroy();
  throw new TunnelRefused(`the proxy ${proxy.host} refused the tunnel with ${response.statusCode}`);
}

class TunnelRefused extends Error {}

/** Why a server was not reached: in short for the capture, and in full for the user. */
export function unreached(error: unknown, url: URL): { detail: string; notice: string } {
  const failure: Failure =
    error instanceof TunnelRefused
      ? { kind: "proxy", detail: error.message }
      : networkFailure(error, url.host, true);
  const { detail } = failure;
  return { detail, notice: `The server was not reached: ${detail}. ${nextStepFor(failure)}` };
}
