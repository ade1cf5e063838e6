/** The stdio transport, and transports of one's own. */
import { defineClauses } from "../../spec/define.ts";

export const stdioClauses = defineClauses("stdio", {
  oneLine: { binds: "both", at: "g2ocvk", summary: "A message takes exactly one line." },
  newlineFraming: {
    binds: "both",
    at: "g2ocvk",
    places: ["a split character", "overlapping requests"],
    summary:
      "Only a newline ends a message, however its bytes are split over writes or joined in one.",
  },
  stdoutOnlyMessages: {
    binds: "server",
    at: "8lis4t",
    summary: "Standard output carries MCP messages and nothing else.",
  },
  stdinOnlyMessages: {
    binds: "client",
    at: "vt4zju",
    summary: "The server's standard input gets MCP messages and nothing else.",
  },
  stderrLogs: {
    binds: "server",
    at: "gfop3w eaevpv or9x89",
    summary: "A server can log what it likes to standard error.",
  },
  stderrOptional: {
    binds: "client",
    at: "987txc vedh1o",
    level: "MAY",
    summary: "A client can keep, pass on or drop the server's standard error.",
  },
  stderrNotFailure: {
    binds: "client",
    at: "987txc",
    summary: "A client does not take output on standard error for a fault.",
    unseen: "What the client concludes stays inside it.",
  },
  shutdownByEof: {
    binds: "client",
    at: "yf5v1s cxxpif c88w12 uiwyxa ao5t8e 6rby2q",
    summary: "A client stops a server by closing its input, and uses signals only after a wait.",
  },
  exitOnEof: {
    binds: "server",
    at: "e3xlhn",
    summary: "A server exits soon after its input is closed.",
  },
  serverMayExit: {
    binds: "server",
    at: "rx68wx nz0l27",
    summary: "A server can end things itself, by closing its output and exiting.",
  },
  restart: {
    binds: "client",
    at: "jcn507",
    summary: "A client starts a server again that has died.",
    unseen: "A capture follows one process, and ends with it.",
  },
  supported: {
    binds: "client",
    at: "kqrd9g",
    summary: "A client offers stdio where it can.",
    unseen: "One connection does not show which transports a client has.",
  },
  customTransports: {
    binds: "both",
    at: "xetxyf 6dt22j",
    summary: "A peer can have transports of its own, which can mirror fields of the body.",
  },
  customTransportsFaithful: {
    binds: "both",
    at: "h1d3ku idkgat 173zx4 xhdx2j 1w2bcn",
    summary:
      "Any transport carries the same messages by the same rules, and a byte stream reuses stdio's framing.",
    unseen: "It binds those who define a transport; we speak the standard ones.",
  },
});
