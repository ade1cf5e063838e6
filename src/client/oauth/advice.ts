/** What a user can do about a server that turns us away. */
import type { Exchange } from "../../capture/exchange.ts";
import { NAME } from "../../version.ts";
import { challengeParam } from "../../wire/challenge.ts";
import type { Credentials } from "../credentials.ts";

/** These go into a line that the user may paste into a shell. */
const PLAIN = /^[\w:./@+-]+( [\w:./@+-]+)*$/;

/** The next step after a 401, or after a 403 for too little scope. */
export function loginAdvice(exchange: Exchange, credentials?: Credentials): string | undefined {
  if (exchange.transport !== "http" || !exchange.response) return undefined;
  const { status, headers } = exchange.response;
  const address = credentials?.url.href ?? exchange.request.url;
  const url = PLAIN.test(address) ? address : "<url>";
  if (status === 403 && challengeParam(headers, "error") === "insufficient_scope") {
    const scope = challengeParam(headers, "scope") ?? "";
    const flag = `--scope '${PLAIN.test(scope) ? scope : "<scope>"}'`;
    return `The token has too little scope. Run: ${NAME} login ${flag} ${url}`;
  }
  if (status !== 401) return undefined;
  const login = credentials?.login;
  return login
    ? `The stored login no longer works. ${login.problem ? `${login.problem} ` : ""}Run: ${NAME} login ${url}`
    : `Run "${NAME} login ${url}", or give a token with --bearer-env NAME or --header.`;
}
