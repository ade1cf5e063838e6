/** What a name or a value says about itself. */
import { memo } from "../../memo.ts";

const SECRET_NAME =
  /(^|[-_.])(auth(orization|entication)?|(api|access|auth|private|app)?key|pass|pwd?|credentials?|signature|jwt|assertion|dpop|pat|dsn|bearer|cookie)([-_.]|$)|(token|secret|pass(word|wd|phrase)|apikey)([-_.\d]|$)/i;
/** Names of settings that are about a secret, and are none themselves. */
const SETTING_NAME =
  /^(access-control-|sec-|(x-)?idempotency-|(old)?pwd$|-*no-)|(progress|page)[-_]?token$|[-_](url|uri|endpoint|file|path|dir|sock|type|mode|method|stdin|nonce|limit|count|budget|size|length|ttl|timeout|expiry|enabled|required|name|env)$/i;

export const isSecretName = memo((name) => {
  const words = name.replace(/([a-z])([A-Z])/g, "$1-$2");
  return SECRET_NAME.test(words) && !SETTING_NAME.test(words);
});

export function isNumber(text: string): boolean {
  return /^-?\d+(\.\d+)?([eE][+-]?\d+)?$/.test(text);
}

const WORD =
  /^(modelcontextprotocol|[A-Za-z][a-z]{0,13}([A-Z][a-z]{1,13}){0,3}\d{0,3}|[A-Z]{2,8}\d{0,3}|\d{0,5})$/;

/** Made of words and small numbers, so that it may also stand in a message for another reason. */
export function isWordLike(text: string): boolean {
  return isNumber(text) || text.split(/[-_/.: ]/).every((part) => WORD.test(part));
}

/** Keys are long, and mix digits or capitals into their letters. Names of things seldom do. */
export function looksRandom(word: string): boolean {
  const mixed = /\d[A-Za-z]|[A-Za-z]\d{2}|([a-z][A-Z].*){3}|\d{6}/;
  return /^[\w+/=.~:%-]{16,4096}$/.test(word) && mixed.test(word);
}

/** JSON members whose values MCP, JSON Schema or OAuth prescribe, or use to tie requests together. */
const PROTOCOL_MEMBER = new RegExp(
  `^(${[
    "jsonrpc|method|type|role|audience|level|status|mode|action|resultType|mimeType|theme|sizes",
    "(.*/)?(protocolVersion|logLevel)|supported(Versions)?|requested|cacheScope|taskSupport",
    "includeContext|stopReason|lastModified|createdAt|lastUpdatedAt|format|x-mcp-header|\\$\\w+",
    "required|resource|issuer|authorization_servers|redirect_uris?",
    "\\w+_(types?|method|endpoint|supported)",
  ].join("|")})$`,
);

/** Numbers that the protocol counts or compares. One that equals a secret does so by chance. */
const PROTOCOL_NUMBER =
  /^(id|requestId|progressToken|code|progress|total|size|priority|ttl|\w+Ms|pollInterval|maxTokens|expires_in|(min|max)(imum|Length|Items|Properties)|exclusiveM(in|ax)imum|multipleOf)$/;

const PROTOCOL_HEADER =
  /^(host|origin|accept(-.*)?|content-.*|connection|transfer-encoding|cache-control|date|allow|vary|location|retry-after|user-agent|x-accel-buffering|access-control-.*|www-authenticate|mcp-(method|protocol-version))$/i;

export const isProtocolMember = (name: string) => PROTOCOL_MEMBER.test(name);
export const isProtocolNumber = (name: string) => PROTOCOL_NUMBER.test(name);
/** Its value is drawn from a fixed vocabulary, so it cannot carry a secret. */
export const isFixedHeader = (name: string) =>
  /^(accept|content-(type|length|encoding)|connection|transfer-encoding|mcp-protocol-version)$/i.test(
    name,
  );
export const isProtocolHeader = (name: string) => PROTOCOL_HEADER.test(name);
