/** Access tokens, between a client and an MCP server. */
import { defineClauses } from "../../spec/define.ts";
import { OTHER_VERBS } from "../../spec/places.ts";
import { INSIDE } from "./unseen-reasons.ts";

export const tokenClauses = defineClauses("tokens", {
  inHeader: {
    binds: "client",
    at: "3jly3j tqn1z6 mgrao5 fpsq2x",
    summary: "A token travels in the `Authorization` header, as a bearer token.",
  },
  notInUrl: { binds: "client", at: "1zns51", summary: "A token never stands in a URL's query." },
  everyRequest: {
    binds: "client",
    at: "lzuaaa f5mj9z",
    summary: "The token goes with each request, not only with the first.",
  },
  invalidGets401: {
    binds: "server",
    at: "25z573 gwj0dv 5ju4yt",
    summary: "A token that is not valid, or no longer, gets 401.",
  },
  validated: {
    binds: "server",
    at: "a8zx9l 6akh8x ml99bf k3lmzh",
    places: ["tools/list", "a notification", ...OTHER_VERBS],
    summary: "A server checks the token before it acts on a request.",
  },
  insufficientScope: {
    binds: "server",
    at: "xwawel c9qvwq scqgac dhyae9 tpgs46",
    summary: "A token with too little scope gets 403, and a challenge that names the scope needed.",
  },
  audience: {
    binds: "server",
    at: "t8bwni gh653g jiuudk 8ypbd9 eadu0z",
    summary: "A server takes only tokens that were issued for it.",
  },
  notPassedOn: {
    binds: "server",
    at: "z2572f qy8106",
    summary: "A server does not hand the client's token to another service.",
    unseen: "It happens behind the server.",
  },
  fromRightIssuer: {
    binds: "client",
    at: "l77kj0",
    summary: "A client sends a server only tokens from that server's authorization server.",
    unseen: "A token is opaque, and is replaced in a capture.",
  },
  scopeHierarchy: {
    binds: "server",
    at: "5exjgm",
    summary: "A broad scope counts for the narrow ones that it implies.",
    unseen: "Only the server knows which scope implies which.",
  },
  stored: {
    binds: "both",
    at: "ihozj7 g8b7u3 s99e7p",
    summary: "Tokens are kept safe from theft.",
    unseen: INSIDE,
  },
  refreshNotAssumed: {
    binds: "client",
    at: "l580sk",
    summary: "A client does not count on getting a refresh token.",
  },
  offlineAccessAsked: {
    binds: "client",
    at: "ut8hpm",
    summary: "A client can ask for `offline_access` where the authorization server lists it.",
  },
  stepUpOptional: {
    binds: "client",
    at: "e4ltn6 7okl79",
    summary: "A client that acts for no user can ask for more scope, or give up.",
  },
});
