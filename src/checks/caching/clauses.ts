/** Cache hints. */
import { defineClauses } from "../../spec/define.ts";

export const cachingClauses = defineClauses("caching", {
  hints: {
    binds: "server",
    at: "tflz7l yji20w myfyxy ino1mg kflg6s j6sp59 uqyftk",
    summary: "Discovery, lists and reads carry `cacheScope` and a `ttlMs` that is not negative.",
  },
  oneScope: {
    binds: "server",
    at: "yq22yf c8tokq",
    summary: "All pages of a list have one `cacheScope`.",
  },
  hintsFree: {
    binds: "server",
    at: "l8crmy li22nb 6mnout tzji0x",
    summary:
      "A TTL promises nothing, can differ from page to page, and goes with or without `listChanged`.",
  },
  keyed: {
    binds: "client",
    at: "qdvihj zzasuy",
    summary:
      "A client reuses a result only for the same request, and never one that took further input.",
    unseen: "A hit in the cache sends nothing, so it looks like no request at all.",
  },
  privateKept: {
    binds: "client",
    at: "i5iiaq ybj4ie",
    summary: "A private result is never reused under other credentials.",
    unseen: "A hit in the cache sends nothing, so it looks like no request at all.",
  },
  reuse: {
    binds: "client",
    at: "wsi8q5 nju4kx gfgjkj n77dr5 1exgno 0epit1 i9zz1z nf7m34 4mym9f",
    summary:
      "A client can reuse a result within its scope, fetch it early, or fall back on a stale one.",
  },
  freshness: {
    binds: "client",
    at: "5gnr5r k0ibbq wkhdlm jnuvr8 60qt6g i7v7z2 4tbor8 ded5fj",
    summary:
      "A result is fresh for its TTL, which is 0 if absent or negative, and is fetched again when next needed.",
    unseen: "The wire does not show when the client needed the result.",
  },
  restart: {
    binds: "client",
    at: "9dd1mg lti5iu",
    summary:
      "A client starts a list again when a cursor fails or when it needs one consistent view.",
    unseen: "The wire does not show whether the client still needs the list.",
  },
  noPolling: {
    binds: "client",
    at: "qj818q",
    summary: "A TTL is no interval for polling.",
    unseen: "A poll looks like a request that the user caused.",
  },
  pollingSpread: {
    binds: "client",
    at: "94vty9",
    summary: "A client that polls adds jitter and backs off.",
    unseen: "A poll looks like a request that the user caused, and no amounts are set.",
  },
  scopeIsNoGuard: {
    binds: "server",
    at: "sdzjwh o881h1",
    summary:
      "A server expects public results to be shared, and controls access by other means than the scope.",
    unseen: "Only its operator knows which data is private.",
  },
});
