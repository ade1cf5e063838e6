/** `_meta`, and the statelessness that rests on it. */
import { defineClauses } from "../../spec/define.ts";
import { MESSAGES, METHODS } from "../../spec/places.ts";

export const metaClauses = defineClauses("meta", {
  keyFormat: {
    binds: "both",
    at: "kzxtu7 f3om4f 85b635 tjvrj2 l7i1az w0za2t",
    summary:
      "A `_meta` key is an optional prefix of dotted labels and a slash, then a name with a letter or digit at each end.",
  },
  keyPunctuation: {
    binds: "both",
    at: "2xdaqo",
    summary: "Hyphens, underscores and dots can stand inside a key's name.",
  },
  reverseDns: {
    binds: "both",
    at: "i2u38k m9j8we",
    summary: "A key's prefix is a domain name written backwards.",
  },
  vendorKeysAccepted: {
    binds: "both",
    at: "59ux7a 0ghkj6 r20k6w",
    level: "MUST",
    places: MESSAGES,
    summary:
      "`_meta` is there for either side's own metadata, so a key that the receiver does not know is no ground for refusal.",
  },
  reservedKeysOpaque: {
    binds: "both",
    at: "hqr1pz pon96m",
    summary: "A peer presumes nothing about the values under reserved keys.",
    unseen: "Presumptions stay inside the program.",
  },
  traceContext: {
    binds: "both",
    at: "ednqjm",
    summary: "`traceparent`, `tracestate` and `baggage` hold values in their W3C formats.",
  },
  requiredFields: {
    binds: "client",
    at: "njdgv6 p06965 l9udeq rjnb55 xwvfc7 1z18lv 4yjpbn",
    summary: "Each request names its protocol version and the client's capabilities in `_meta`.",
  },
  missingFieldRefused: {
    binds: "server",
    at: "22ot4e lnd4h2",
    places: METHODS,
    summary:
      "A request without its required `_meta` fields gets error -32602, over HTTP with status 400.",
  },
  clientInfo: {
    binds: "client",
    at: "51xon8 ovplsr g35rlq",
    summary: "Each request names the client in `_meta`.",
  },
  clientInfoOptional: {
    binds: "server",
    at: "2zf3rc",
    level: "MUST",
    places: METHODS,
    summary: "Naming the client is not required, so a request that does not is still served.",
  },
  serverInfo: {
    binds: "server",
    at: "fm5pb7 liciok g35rlq n20ir3",
    summary: "Each result names the server in `_meta`.",
  },
  identityNotActedOn: {
    binds: "both",
    at: "dj6wp5 ji9wda ctx0q8 ciueh1",
    summary: "A peer's stated name and version change neither behaviour nor security decisions.",
    unseen: "Only the peer knows which names it singles out.",
  },
  undeclaredNotReliedOn: {
    binds: "server",
    at: "dzgjg9",
    summary: "A server counts only on capabilities that the client has declared.",
  },
  missingCapabilityError: {
    binds: "server",
    at: "xr0jud lnd4h2",
    summary:
      "A request that needs an undeclared capability gets error -32021 with `data.requiredCapabilities`, over HTTP with status 400.",
  },
  stateless: {
    binds: "server",
    at: "jsas1z 9h4jjm",
    summary:
      "A server takes version, capabilities and identity from each request, never from an earlier one.",
  },
  anyConnection: {
    binds: "server",
    at: "l753cp k8pek7",
    summary: "Related requests work over different connections, and unrelated ones over the same.",
  },
  explicitHandles: {
    binds: "server",
    at: "hppr3q",
    summary: "State that outlives a request is named by a handle that the client passes back.",
    unseen: "Only someone who knows the server's tools can tell which calls share state.",
  },
  processOutlivesConversation: {
    binds: "client",
    at: "rhc188",
    summary: "A client does not start a stdio process for each conversation.",
    unseen: "Conversations do not show on the wire.",
  },
  logLevelGates: {
    binds: "server",
    at: "d5anp3 9auelm",
    summary: "A request that sets no log level gets no log messages.",
  },
});
