/** What the schema asks of every message, and of content wherever it stands. */
import { defineClauses } from "../../spec/define.ts";
import { REQUESTS } from "../../spec/places.ts";

export const schemaClauses = defineClauses("schema", {
  followed: {
    binds: "both",
    at: "r20k6w h7eeii y8b7j8 kowu8i lybtmd mqm9pa",
    level: "MUST",
    places: REQUESTS,
    summary: "A message has the members and types that the schema of its revision gives it.",
  },
  binaryEncoded: {
    binds: "server",
    at: "v0wm7f ug2of3 e2py8k",
    summary: "Images, audio and blobs travel as Base64.",
  },
  mediaTypeValid: {
    binds: "server",
    at: "ug2of3 e2py8k 9pc0xq",
    summary: "Images, audio and embedded resources name a proper media type.",
  },
  timestamp: {
    binds: "server",
    at: "hqx2le",
    level: "SHOULD",
    summary: "`lastModified` is written as ISO 8601 has it.",
  },
  errorsConcise: {
    binds: "both",
    at: "mdkm2k",
    summary: "An error's message is one short sentence.",
    unseen: "It is a matter of style, with no measure.",
  },
  iconsTrusted: {
    binds: "client",
    at: "trb6ej n3biw4 jucrmz",
    summary: "A client is wary of icons from other domains, and of scripts in SVG.",
    unseen: "Icons are fetched and shown outside the MCP traffic.",
  },
  olderVersions: {
    binds: "client",
    at: "9mmyn4",
    summary: "A client can speak older revisions than the one it asks for.",
  },
  instructionsUsed: {
    binds: "client",
    at: "entkud",
    summary: "A client can pass the server's instructions to its model.",
  },
});
