/** Why an exchange came to nothing, and what the user can do about it. */
import { codeOf, messageOf, WitnessError } from "../errors.ts";
import { MIB } from "../files.ts";
import { MAX_DEPTH, MAX_MESSAGE_BYTES } from "../wire/json.ts";

/** The most messages or lines that we take while we wait for one answer. */
export const MAX_UNASKED = 20_000;

const OUR_LIMIT = "This is our limit, not a rule of the protocol.";

const NEXT = {
  refused: "Start the server, and check the host and the port.",
  dns: "Check the host's name. Behind a proxy, set HTTPS_PROXY.",
  certificate: "If a private authority signed it, trust that with --ca FILE.",
  tls: "Check that the port speaks TLS; if it does not, write the URL with http://.",
  proxy: "Check HTTPS_PROXY or HTTP_PROXY (http://host:port), or exempt the host with NO_PROXY.",
  "http2-only":
    "We speak HTTP/1.1, as many MCP clients do. Switch it on in the server, or put a proxy in front.",
  "not-http": "Check the port. If it speaks TLS, write the URL with https://.",
  unsendable: "Remove the characters that HTTP cannot carry from the URL or the header.",
  reset: "Look in the server's log for a crash. If the port speaks TLS, use https://.",
  timeout: "If the server is only slow, raise --timeout.",
  "start-timeout":
    "Check that the command serves MCP on stdio. If it is only slow, raise --start-timeout.",
  "not-started": "Check the command's spelling, PATH and --cwd.",
  exited: "Run the command by hand. It may need arguments, or variables (--env).",
  "too-large": `${OUR_LIMIT} Make the answer smaller, for example with pages.`,
  "too-deep": `${OUR_LIMIT} Make the answer less deeply nested.`,
  endless: "Look for a loop in the server: it sends and sends, and never answers.",
  aborted: "Run it again, and let it finish.",
};

export interface Failure {
  kind: keyof typeof NEXT;
  /** What happened, as a clause that can follow a colon. */
  detail: string;
  /** The request provably never left. */
  unsent?: boolean;
}

export const ABORTED: Failure = { kind: "aborted", detail: "the run was interrupted" };
export const TOO_LARGE: Failure = {
  kind: "too-large",
  detail: `the answer is larger than the limit of ${MAX_MESSAGE_BYTES / MIB} MiB`,
};
export const TOO_DEEP: Failure = {
  kind: "too-deep",
  detail: `the answer is nested deeper than the limit of ${MAX_DEPTH}`,
};
export const ENDLESS: Failure = {
  kind: "endless",
  detail: `the server sent more than ${MAX_UNASKED} messages or lines without end`,
};

export const HTTP2_ONLY: Failure = {
  kind: "http2-only",
  detail: "it speaks only HTTP/2",
  unsent: true,
};

export function timedOut(ms: number, kind: "timeout" | "start-timeout" = "timeout"): Failure {
  return { kind, detail: `no answer came within ${Math.round(ms / 100) / 10} s` };
}

export function nextStepFor({ kind }: Failure): string {
  return NEXT[kind];
}

/** Whether the server did this, and not the network, the user or a limit of ours. */
export function isServersDoing({ kind, unsent }: Failure): boolean {
  return !unsent && ["reset", "timeout", "exited", "not-http"].includes(kind);
}

export function isOurLimit({ kind }: Failure): boolean {
  return ["too-large", "too-deep", "endless"].includes(kind);
}

/** TLS found no protocol in common, or the answer opens with a SETTINGS or GOAWAY frame. */
function showsHttp2(error: unknown): boolean {
  if (/no.application.protocol/i.test(messageOf(error))) return true;
  const packet = (error as { rawPacket?: unknown } | undefined)?.rawPacket;
  return Buffer.isBuffer(packet) && /^0000..0[47]0000000000/.test(packet.toString("hex", 0, 9));
}

export function networkFailure(error: unknown, host: string, unsent: boolean): Failure {
  const code = codeOf(error) ?? "";
  const message = messageOf(error);
  const failure = (kind: Failure["kind"], detail: string): Failure => ({ kind, detail, unsent });
  // Only a proxy's address is refused in this way.
  if (error instanceof WitnessError) return failure("proxy", message.replace(/\.$/, ""));
  if (showsHttp2(error)) return HTTP2_ONLY;
  if (code === "ECONNREFUSED") return failure("refused", `${host} refused the connection`);
  if (/^(ENOTFOUND|EAI_)/.test(code)) return failure("dns", `the name ${host} does not resolve`);
  if (/^E(HOST|NET)UNREACH|^ETIMEDOUT|^EADDRNOTAVAIL/.test(code)) {
    return failure("refused", `${host} cannot be reached (${code})`);
  }
  if (/CERT|SELF_SIGNED|UNABLE_TO_(VERIFY|GET)/.test(code)) {
    return failure("certificate", `the TLS certificate of ${host} is not trusted (${message})`);
  }
  if (/^(EPROTO|ERR_SSL|ERR_TLS)/.test(code)) {
    return failure("tls", `the TLS handshake with ${host} failed`);
  }
  if (code.startsWith("HPE_")) return failure("not-http", `the answer is not HTTP (${message})`);
  if (code.startsWith("Z_")) return failure("not-http", `the body does not unpack (${message})`);
  if (/^ERR_(INVALID|UNESCAPED)/.test(code)) return failure("unsendable", message);
  return failure("reset", "the connection was closed before the answer was complete");
}
