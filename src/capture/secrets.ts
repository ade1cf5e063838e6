/** Where secrets stand: in which headers, parameters, OAuth members and command arguments. */
import type { Header } from "../wire/headers.ts";

/** Gets a secret, and returns what to write in its place. */
export type Swap = (secret: string) => string;

const SECRET_NAME =
  /(^|[-_.])(auth(orization|entication)?|(api|access|auth)?(key|token)|secret|pass(word|wd|phrase)?|credentials?|signature|jwt|assertion|dpop|pat|dsn)([-_.]|$)/i;
const NO_SECRET =
  /^(access-control-|sec-|(x-)?idempotency-)|[-_](url|uri|file|path|dir|sock|type|mode|method|stdin|nonce)$/i;

const PARAMETERS =
  "(?:access|refresh|id|auth|subject|actor)_?token|token|api[-_]?key|client_secret|client_assertion|code_verifier|device_code|password|secret";
/** Too common in a tool's data to be taken for secrets there. */
const ADDRESS_PARAMETERS =
  "key|code|auth|authorization|jwt|assertion|sig|[\\w-]*(?:signature|token)";
export const OAUTH_MEMBERS = [
  "access_token",
  "refresh_token",
  "id_token",
  "client_secret",
  "code_verifier",
  "device_code",
  "registration_access_token",
];
const MEMBERS = OAUTH_MEMBERS.join("|");

const VALUE = String.raw`[^\s&#"'\\<>{}]`;
const USER_INFO = /(:\/\/[^\s/:@"'\\]*:)([^\s/@"'\\]+)(?=@)/g;
const USER_ALONE = /^(https?:\/\/)([^\s/:@]+)(?=@)/g;
const IN_TEXT = new RegExp(`([?&](?:${PARAMETERS})=)(${VALUE}+)`, "gi");
const IN_ADDRESS = new RegExp(
  `((?:^|[?&#])(?:${PARAMETERS}|${ADDRESS_PARAMETERS})=)([^\\s&#]+)`,
  "gi",
);
// The quotes may be escaped, as when a tool returns a token response as text.
const IN_JSON = new RegExp(
  String.raw`("(?:${MEMBERS})\\*"\s*:\s*\\*")((?:[^"\\\n]|\\+[^"\\\n]){1,65536})`,
  "g",
);

/** The end of a piece of text, when the next piece may make it a secret or lengthen one. */
export const UNFINISHED = new RegExp(
  [
    String.raw`"(?:${MEMBERS})\\*(?:"\s*(?::\s*\\*(?:"[^"\n]*)?)?)?$`,
    String.raw`[?&](?:[\w-]{0,20}|(?:${PARAMETERS})=${VALUE}*)$`,
    String.raw`:\/\/[^\s/@"'\\]*$|:\/?$`,
  ].join("|"),
  "i",
);

export function isSecretName(name: string): boolean {
  return SECRET_NAME.test(name.replace(/([a-z])([A-Z])/g, "$1-$2")) && !NO_SECRET.test(name);
}

const swapping = (text: string, pattern: RegExp, swap: Swap) =>
  text.replace(pattern, (_, before: string, secret: string) => before + swap(secret));

export function swapInText(text: string, swap: Swap): string {
  // Each pattern needs one of these characters, and most text has none.
  if (!/[_=@]/.test(text)) return text;
  return [IN_JSON, IN_TEXT, USER_INFO].reduce((so, pattern) => swapping(so, pattern, swap), text);
}

/** For a URL, or a form body. */
export function swapInAddress(address: string, swap: Swap): string {
  return [IN_ADDRESS, USER_INFO, USER_ALONE].reduce(
    (so, pattern) => swapping(so, pattern, swap),
    address,
  );
}

/** Keeps the scheme and the cookies' names and attributes, which rules and readers need. */
export function swapInHeader([name, value]: Header, swap: Swap): string {
  const lower = name.toLowerCase();
  if (lower === "cookie") return swapping(value, /((?:^|;)[^=;]*=)([^;]+)/g, swap);
  if (lower === "set-cookie") return swapping(value, /^([^=;]*=)([^;]+)/g, swap);
  if (lower === "location" || lower === "referer") return swapInAddress(value, swap);
  if (!isSecretName(name) || /^(bearer|basic|dpop)?\s*$/i.test(value)) return value;
  return swapping(value, /^(\s*(?:[A-Za-z]{3,16} +)?)(.+)/gs, swap);
}

export function swapInCommand(command: readonly string[], swap: Swap): string[] {
  return command.map((word, index) => {
    const flag = /^--?([\w-]+)$/.exec(command[index - 1] ?? "")?.[1];
    if (flag && isSecretName(flag) && !word.startsWith("-")) return swap(word);
    const [, name = "", sign, value = ""] = /^([\w-]+)(=|: ?)(?!\/\/)(.+)$/s.exec(word) ?? [];
    if (sign === "=" && isSecretName(name)) return name + sign + swap(value);
    if (sign?.startsWith(":")) return name + sign + swapInHeader([name, value], swap);
    return word.includes("://") ? swapInAddress(word, swap) : word;
  });
}

/** The secrets among what a user gave us to reach a server. */
export function secretsIn(
  headers: readonly Header[] = [],
  url = "",
  env: Record<string, string | undefined> = {},
): string[] {
  const found = new Set<string>();
  const keep: Swap = (secret) => (found.add(secret), secret);
  for (const header of headers) swapInHeader(header, keep);
  swapInAddress(url, keep);
  for (const [name, value = ""] of Object.entries(env)) {
    if (isSecretName(name) && value !== "") keep(value);
    else if (value.includes("://")) swapInAddress(value, keep);
  }
  return [...found];
}
