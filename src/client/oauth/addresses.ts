/** Decides whether a URL that a server points to may be fetched. */
import type { LookupAddress } from "node:dns";
import { BlockList, isIP, type LookupFunction } from "node:net";
import { isLoopback } from "../../wire/hosts.ts";

export type Resolver = (hostname: string) => Promise<LookupAddress[]>;

/** From the widest to the most guarded. A server may point only to its own reach or a wider one. */
const REACHES = ["public", "private", "link-local"] as const;
type Reach = (typeof REACHES)[number];

function listOf(networks: string[]): BlockList {
  const list = new BlockList();
  for (const network of networks) {
    const [address = "", bits] = network.split("/");
    list.addSubnet(address, Number(bits), address.includes(":") ? "ipv6" : "ipv4");
  }
  return list;
}

// An IPv4 network also holds the IPv6 addresses that are mapped to it.
const LINK_LOCAL = listOf(["169.254.0.0/16", "fe80::/10"]);
const PRIVATE = listOf([
  ...["0.0.0.0/8", "10.0.0.0/8", "100.64.0.0/10", "127.0.0.0/8", "172.16.0.0/12", "192.0.0.0/24"],
  ...["192.168.0.0/16", "198.18.0.0/15", "224.0.0.0/3"],
  ...["::/96", "64:ff9b:1::/48", "2002::/16", "fc00::/7", "fec0::/10", "ff00::/8"],
]);

export function reachOf(address: string): Reach {
  // A NAT64 address is as private as the IPv4 address in its last 32 bits.
  const plain = address
    .replace(/^64:ff9b::(?=[^:]*:[^:]+$|[\d.]+$)/i, "::ffff:")
    .replace(/%.*/, "");
  const family = isIP(plain) === 6 ? "ipv6" : "ipv4";
  if (LINK_LOCAL.check(plain, family)) return "link-local";
  return isIP(plain) === 0 || PRIVATE.check(plain, family) || /^64:ff9b::/i.test(plain)
    ? "private"
    : "public";
}

const rankOf = ({ address }: LookupAddress) => REACHES.indexOf(reachOf(address));

export const systemResolver: Resolver = async (hostname) =>
  (await import("node:dns/promises")).lookup(hostname, { all: true });

/** `lookup` ties the connection to the addresses that were vetted, so a name cannot change between. */
export type Clearance = { lookup?: LookupFunction } | { barred: string };

export class AddressGuard {
  #ownRank: Promise<number> | undefined;

  constructor(
    private readonly target: URL,
    private readonly resolve: Resolver = systemResolver,
  ) {}

  async clear(url: URL): Promise<Clearance> {
    if (url.origin === this.target.origin) return {};
    const addresses = await this.#addressesOf(url);
    const [first] = addresses;
    if (!first) return { barred: `${url.hostname} does not resolve` };
    // A target with any public address, or with none that we can learn, counts as public.
    this.#ownRank ??= this.#addressesOf(this.target).then((own) =>
      own.length > 0 ? Math.min(...own.map(rankOf)) : 0,
    );
    const ownRank = await this.#ownRank;
    const guarded = addresses.find((address) => rankOf(address) > ownRank);
    if (guarded) {
      return {
        barred: `${url.host} is a ${reachOf(guarded.address)} address, and the server's own is ${REACHES[ownRank]}`,
      };
    }
    return {
      lookup: (_, { all }, done) =>
        all ? done(null, addresses) : done(null, first.address, first.family),
    };
  }

  async #addressesOf({ hostname }: URL): Promise<LookupAddress[]> {
    const literal = hostname.replace(/^\[|\]$/g, "");
    if (isIP(literal)) return [{ address: literal, family: isIP(literal) }];
    if (!isLoopback(hostname)) return this.resolve(hostname).catch(() => []);
    return [
      { address: "127.0.0.1", family: 4 },
      { address: "::1", family: 6 },
    ];
  }
}
