/** The proxy that the environment names for a URL. */
import { getProxyForUrl } from "proxy-from-env";
import { WitnessError } from "../errors.ts";
import { isLoopback } from "../wire/hosts.ts";

export function proxyFor(url: URL): URL | undefined {
  // An office's HTTP_PROXY cannot reach a server on this machine.
  if (url.protocol === "http:" && isLoopback(url.hostname)) return undefined;
  const found = getProxyForUrl(url.href);
  if (!found) return undefined;
  const names = [`${url.protocol.slice(0, -1)}_proxy`, "all_proxy"];
  const variable = names.flatMap((name) => [name, name.toUpperCase()]).find((n) => process.env[n]);
  const written = process.env[variable ?? ""]?.trim() ?? found;
  // Without a scheme it is plain HTTP, as it is for curl.
  const address = written.includes("://") ? written : `http://${written}`;
  if (/^https?:/i.test(address) && URL.canParse(address)) return new URL(address);
  // The value is not repeated, since it may hold a password.
  throw new WitnessError(
    `${variable} is not the URL of an HTTP or HTTPS proxy.`,
    "Write it as http://host:port, or exempt the server with NO_PROXY. SOCKS is not supported.",
  );
}
