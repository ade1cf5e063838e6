/** Where secrets stand in traffic: in which headers, parameters, OAuth members and arguments. */
import { memo } from "../../memo.ts";
import { PLACEHOLDER } from "../../placeholders.ts";
import type { Header } from "../../wire/headers.ts";
import { isSecretName } from "./words.ts";

/** Gets a secret, and returns what to write in its place. `encoded` means percent-encoded. */
export type Swap = (secret: string, encoded?: boolean) => string;

const OAUTH_SECRETS =
  "(?:access|refresh|id|subject|actor|registration_access)_token|(?:access|refresh)Token|client_secret|client_assertion|code_verifier|device_code";
/** Secret in a request to an authorization server, but ordinary names in a tool's data. */
const GRANT_SECRETS = "code|assertion|password|token";

const OAUTH_MEMBER = new RegExp(`^(${OAUTH_SECRETS})$`);
const GRANT_MEMBER = new RegExp(`^(${GRANT_SECRETS})$`);
const GRANT = /"(grant_type|code_verifier|redirect_uri)\\*"\s*:\s*\\*"/;

export function isSecretMember(name: string, inGrant = false): boolean {
  return OAUTH_MEMBER.test(name) || (inGrant && GRANT_MEMBER.test(name));
}

/** Whether JSON text is, or quotes, a request for a token. */
export const holdsGrant = (text: string) => GRANT.test(text);

const HINT = new RegExp(`${OAUTH_SECRETS}|grant_type|redirect_uri|[?&][\\w.-]+=|:[^\\s"@:]*@`);

/** False for most text, which then needs no closer look. */
export const mayHoldSecret = (text: string) => /[_=@]|Token/.test(text) && HINT.test(text);

const USER_INFO = /(:\/\/[^\s/:@"'\\]*:)([^\s/"'\\{}]+)(?=@)/g;
/** People paste passwords into connection strings without encoding their slashes. */
const SLASHED_PASSWORD = /^([a-z][\w+.-]*:\/\/[^\s/:@[]*:)(?!\d*\/)([^\s@?]*\/[^\s@?]*)(?=@)/gi;
const IN_CONNECTION_STRING = /((?:^|;) *([\w ]+)=)([^;]+)/g;
const USER_ALONE = /^(https?:\/\/)([^\s/:@]+)(?=@)/g;
const IN_TEXT = /([?&]([\w.-]+)=)([^\s&#"'\\<>{}]+)/g;
const IN_ADDRESS = /((?:^|[?&#])([\w.-]+)=)([^\s&#]+)/g;
// For JSON that is cut short. The quotes may be escaped, as when a tool returns it as text.
const IN_JSON = /("(\w+)\\*"\s*:\s*\\*")((?:[^"\\\n]|\\+[^"\\\n]){1,65536})/g;

const isSecretParameter = (name: string) =>
  isSecretName(name) || isSecretMember(name, true) || name === "sig";

const swapping = (text: string, pattern: RegExp, swap: Swap, encoded = false) =>
  text.replace(pattern, (_, before: string, secret: string) => before + swap(secret, encoded));

function swapNamed(text: string, pattern: RegExp, isSecret: (name: string) => boolean, swap: Swap) {
  return text.replace(pattern, (whole, before: string, name: string, secret: string) =>
    isSecret(name) ? before + swap(secret, pattern !== IN_JSON) : whole,
  );
}

export function swapInText(text: string, swap: Swap): string {
  if (!mayHoldSecret(text)) return text;
  if (/^(\w+=[^\s&]*&)*(grant_type|access_token)=\S*\s*$/.test(text))
    return swapInAddress(text, swap);
  const inGrant = holdsGrant(text);
  const isCallback = /[?&](state|iss|grant_type)=/.test(text);
  // A bare `key` or `code` is too common in a tool's data to be taken for a secret there.
  const isSecret = (name: string) =>
    name === "code" ? isCallback : !/^(key|auth|sig)$/.test(name) && isSecretParameter(name);
  const members = swapNamed(text, IN_JSON, (name) => isSecretMember(name, inGrant), swap);
  return swapping(swapNamed(members, IN_TEXT, isSecret, swap), USER_INFO, swap, true);
}

/** For a URL, or a form body. */
export function swapInAddress(address: string, swap: Swap): string {
  const named = swapNamed(address, IN_ADDRESS, isSecretParameter, swap);
  return [SLASHED_PASSWORD, USER_INFO, USER_ALONE].reduce(
    (text, pattern) => swapping(text, pattern, swap, true),
    named,
  );
}

/** Keeps the scheme and the cookies' names and attributes, which rules and readers need. */
export function swapInHeader([name, value]: Header, swap: Swap): string {
  const lower = name.toLowerCase();
  if (lower === "cookie") return swapping(value, /((?:^|;)[^=;]*=)([^;]+)/g, swap);
  if (lower === "set-cookie") return swapping(value, /^([^=;]*=)([^;]+)/g, swap);
  if (lower === "location" || lower === "referer") return swapInAddress(value, swap);
  const hasScheme = /^(bearer|basic|dpop|token) +[\w.~+/-]+=*$/i.test(value);
  if (!isSecretName(name) && (!hasScheme || lower.endsWith("-authenticate"))) return value;
  if (/^(bearer|basic|dpop)?\s*$/i.test(value)) return value;
  return swapping(value, /^(\s*(?:[A-Za-z]{3,16} +)?)(.+)/gs, swap);
}

const isSuspectHeader = memo((name) => isSecretName(name) || /^(location|referer)$/i.test(name));
const SUSPECT_VALUE = new RegExp(
  `[_=@]|Token|^(bearer|basic|dpop|token) |${PLACEHOLDER.source}`,
  "i",
);

/** False for most headers, which hold neither a secret nor a placeholder. */
export const isWorthALook = ([name, value]: Header) =>
  isSuspectHeader(name) || SUSPECT_VALUE.test(value);

/** Such as `Server=db;User Id=sa;Password=…`. */
export const swapInConnectionString = (text: string, swap: Swap): string =>
  text.replace(IN_CONNECTION_STRING, (whole, before: string, name: string, secret: string) =>
    isSecretName(name) || /^pwd$/i.test(name) ? before + swap(secret) : whole,
  );

export function swapInCommand(command: readonly string[], swap: Swap): string[] {
  return command.map((word, index) => {
    const flag = /^--?([\w-]+)$/.exec(command[index - 1] ?? "")?.[1];
    if (flag && isSecretName(flag) && !word.startsWith("-")) return swap(word);
    const [, name = "", sign, value = ""] = /^([\w-]+)(=|: ?)(?!\/\/)(.+)$/s.exec(word) ?? [];
    if (sign === "=" && isSecretName(name)) return name + sign + swap(value);
    if (sign?.startsWith(":")) return name + sign + swapInHeader([name, value], swap);
    if (/^[\w -]+=.*;/.test(word)) return swapInConnectionString(word, swap);
    return word.includes("://") && !/\s/.test(word) ? swapInAddress(word, swap) : word;
  });
}
