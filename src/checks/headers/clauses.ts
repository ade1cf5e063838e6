/** The headers that mirror a request's body, from 2026-07-28 on. */
import { defineClauses } from "../../spec/define.ts";
import { METHODS, NAMED_METHODS } from "../../spec/places.ts";

export const headerClauses = defineClauses("headers", {
  // RFC 9110 binds every revision, and 2026-07-28 says the same itself.
  nameCase: {
    binds: "both",
    at: "9p3vqw wrqokw",
    level: "MUST",
    summary: "Header names match whatever their case.",
  },
  standardSent: {
    binds: "client",
    at: "0jqxrv 7tyaxt h7yw2v tbtz8k",
    summary:
      "Each request mirrors its method in `Mcp-Method`, and the name or URI that it addresses in `Mcp-Name`.",
  },
  versionMatchesBody: {
    binds: "client",
    at: "lb8afw teitn7",
    summary: "The version header and the version in `_meta` agree.",
  },
  versionMismatchRefused: {
    binds: "server",
    at: "mk5ekq teitn7",
    places: METHODS,
    summary: "A version header that disagrees with `_meta` gets status 400 and error -32020.",
  },
  missingVersionRefused: {
    binds: "server",
    at: "cultxl",
    summary:
      "A server that does not serve 2025-03-26 refuses a request without the version header.",
  },
  mismatchRefused: {
    binds: "server",
    at: "zdek5o n0br4a 19axc6",
    places: METHODS,
    summary: "A mirrored header that disagrees with the body gets status 400 and error -32020.",
  },
  missingRefused: {
    binds: "server",
    at: "n0br4a",
    places: METHODS,
    summary: "A request that lacks a required mirrored header gets status 400 and error -32020.",
  },
  encoded: {
    binds: "client",
    at: "3i9e88 a3ry9n mffh9y df5yum 652qqg 2vqfhr 2f4pm6",
    summary:
      "A value that a header cannot carry as it is, or that looks encoded, goes as `=?base64?…?=`.",
  },
  decoded: {
    binds: "server",
    at: "hhsd87 b1gxik lurx9a",
    places: NAMED_METHODS,
    summary: "A server decodes a Base64 header before it compares it with the body.",
  },
  paramAnnotated: {
    binds: "server",
    at: "2ijda9 0byqzh",
    summary: "A tool can have parameters mirrored, by marking them with `x-mcp-header`.",
  },
  annotationName: {
    binds: "server",
    at: "pc41e1 vf17vh 0ii1kc wley9f je4uj7 qwrhkp",
    summary:
      "An `x-mcp-header` value is a header token, so not empty and free of control characters.",
  },
  annotationUnique: {
    binds: "server",
    at: "wkwy77 u0uu3g",
    summary: "No two `x-mcp-header` values of a tool are the same but for case.",
  },
  annotationType: {
    binds: "server",
    at: "dfntyy q8uh8h",
    summary: "Only a string, integer or boolean parameter is mirrored.",
  },
  annotationReachable: {
    binds: "server",
    at: "up8qlz zorh6z rkjz34",
    summary: "A mirrored parameter is reached from the schema's root through `properties` alone.",
  },
  safeInteger: {
    binds: "client",
    at: "twm24r c9t57o",
    summary: "A mirrored integer is one that a double holds exactly.",
  },
  paramSent: {
    binds: "client",
    at: "bdcbay bmhr8y kpsfxs zwvg7b 5lovur",
    summary: "A client mirrors each marked argument in its `Mcp-Param-*` header.",
  },
  paramOmitted: {
    binds: "client",
    at: "qnuip9 463zvq",
    summary: "An argument that is null or absent gets no header.",
  },
  invalidToolDropped: {
    binds: "client",
    at: "rgmowi hdvdc7 94pidr q5cukr",
    summary: "Over HTTP a client leaves out a tool whose `x-mcp-header` is invalid.",
  },
  annotationIgnoredElsewhere: {
    binds: "client",
    at: "rv16kb nopibz",
    summary: "Off HTTP a client can overlook `x-mcp-header`.",
  },
  relistOnMismatch: {
    binds: "client",
    at: "abtl4i",
    summary: "After error -32020 about a parameter, a client lists the tools again and retries.",
  },
  paramMismatchRefused: {
    binds: "server",
    at: "t7omlk ybo4yy 5lovur",
    summary:
      "An `Mcp-Param-*` header that disagrees with its argument gets status 400 and error -32020.",
  },
  paramMissingRefused: {
    binds: "server",
    at: "cmjsai",
    summary: "A call is refused when a marked argument has no header.",
  },
  paramNotExpected: {
    binds: "server",
    at: "463zvq qnuip9",
    summary: "A server expects no header for an argument that is null or absent.",
  },
  paramCharactersRefused: {
    binds: "server",
    at: "g4xdrf",
    summary: "An `Mcp-Param-*` header with characters that are not allowed is refused.",
  },
  integersCompared: {
    binds: "server",
    at: "c3morc",
    summary: "A mirrored integer is compared as a number, so `42.0` matches `42`.",
  },
  paramForwarded: {
    binds: "intermediary",
    at: "4v96zo",
    summary: "An intermediary passes on an `Mcp-Param-*` header that it does not know.",
    unseen: "It takes the traffic on both sides of the intermediary.",
  },
  intermediaryRefusal: {
    binds: "intermediary",
    at: "sfbs00",
    summary: "An intermediary that finds a header at fault answers with an error status.",
    unseen: "From outside, an intermediary's refusal looks like the server's.",
  },
  intermediaryTrust: {
    binds: "intermediary",
    at: "gj42iq zcuq4s",
    summary: "An intermediary acts on mirrored headers only in a version whose servers check them.",
    unseen: "An intermediary's policy does not show in the traffic.",
  },
});
