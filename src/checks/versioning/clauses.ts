/** Versions, extensions and eras, from 2026-07-28 on. */
import { defineClauses } from "../../spec/define.ts";
import { METHODS } from "../../spec/places.ts";

export const versioningClauses = defineClauses("versioning", {
  unsupportedVersion: {
    binds: "server",
    at: "7qrqai syxaeb ifl18g",
    places: METHODS,
    summary:
      "A request in a version that the server lacks gets error -32022 with the versions that it has, over HTTP with status 400.",
  },
  retryWithSupported: {
    binds: "client",
    at: "iafxco",
    summary:
      "After error -32022 a client tries a listed version, or tells its user that none fits.",
  },
  discover: {
    binds: "server",
    at: "9r98iy hrhn98 r1vzs8 0tzsjy",
    summary: "A server answers `server/discover`.",
  },
  discoverOptional: {
    binds: "client",
    at: "95a1md 1ilo6h gdi2hh",
    summary: "A client can open with `server/discover`, or with any other request.",
  },
  discoverNotNeeded: {
    binds: "server",
    at: "95a1md",
    level: "MUST",
    summary: "A client need not call `server/discover`, so any request can come first.",
  },
  extensionKeys: {
    binds: "both",
    at: "yucnv9 df8t6l",
    summary: "An extension's key is a valid `_meta` key that has a prefix.",
  },
  extensionFallback: {
    binds: "both",
    at: "f612to",
    summary:
      "With a peer that lacks an extension, one falls back to the core or refuses with an error.",
    unseen: "It takes knowledge of the extension to tell its behaviour from the core's.",
  },
  dualEra: {
    binds: "server",
    at: "07d29u olwr7q",
    summary: "One server can speak both eras, even at once.",
  },
  eraRemembered: {
    binds: "client",
    at: "0nxffn",
    summary: "A client remembers a server's era for as long as that process or origin lasts.",
  },
  initializeNamesVersions: {
    binds: "server",
    at: "vcly8g",
    summary: "A server without a legacy side names its versions when it refuses `initialize`.",
  },
  probeFirst: {
    binds: "client",
    at: "sxwbqi h3bf03 luzl95 i13u7y",
    summary: "On stdio a client opens with `server/discover`, to learn the server's era.",
  },
  fallbackOnAnyError: {
    binds: "client",
    at: "l7bbkq",
    summary:
      "A client falls back to `initialize` on any error that is not a modern one, not on one code alone.",
  },
  modernFirst: {
    binds: "client",
    at: "g6jclr",
    summary: "Over HTTP a client can learn the era by trying a modern request.",
  },
  bodyInspected: {
    binds: "client",
    at: "zdjbvt",
    summary:
      "A client reads the body of a 400 before it falls back, since modern servers send 400 too.",
  },
  deprecatedAvoided: {
    binds: "both",
    at: "d2cfav 8s5ahl",
    summary: "New software takes up no deprecated feature, HTTP+SSE among them.",
    unseen: "The wire does not show how new a program is.",
  },
});
