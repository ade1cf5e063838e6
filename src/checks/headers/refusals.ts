/** What a modern server owes to a request whose headers and body do not say the same. */
import { errorCode, status, type Expectation } from "../../engine/expectations.ts";
import type { AnsweredRequest } from "../../engine/obligation.ts";
import { isRedacted } from "../../placeholders.ts";
import { ERROR, HEADER, META } from "../../spec/names.ts";
import { headerValues } from "../../wire/headers.ts";
import { at, objectAt, stringAt } from "../../wire/json.ts";
import { agrees, mirrorsOf } from "../../wire/mirrored.ts";
import { codeOf } from "../common/errors.ts";

/** How a gateway, or the HTTP stack, turns a request away. */
const BARE_REFUSAL: Expectation = {
  wants: "a refusal",
  holds: ({ response, status = 0 }) =>
    status >= 400 && status < 500 && response?.value.jsonrpc !== "2.0",
  jq: '((.status // 0) >= 400 and .status < 500 and .response.jsonrpc != "2.0")',
};

const OF_A_SERVER = [status(400), errorCode(ERROR.headerMismatch)];

export const MISMATCH_OR_BARE = OF_A_SERVER.map((owed): Expectation => ({
  ...owed,
  holds: (reply) => owed.holds(reply) || BARE_REFUSAL.holds(reply),
  jq: `(${owed.jq} or ${BARE_REFUSAL.jq})`,
}));

/** An intermediary owes only an error status, and we cannot tell whether one answered. */
export const MISMATCH: readonly Expectation[] = [
  ...MISMATCH_OR_BARE,
  ...OF_A_SERVER.map((owed): Expectation => ({ ...owed, atMost: "warn" })),
];

interface Flaw {
  name: string;
  how: "missing" | "different";
  param: boolean;
}

/** The one flaw of a request. Nothing ranks the errors, so one with several has no one right answer. */
export function flawsIn({ request, headers, session }: AnsweredRequest): Flaw[] {
  const schema = session.tools.get(stringAt(request.params, "name") ?? "")?.inputSchema;
  return (headers ? mirrorsOf(request.value, schema) : []).flatMap((mirror): Flaw[] => {
    const { name } = mirror;
    const param = name.startsWith(HEADER.paramPrefix);
    const values = headerValues(headers ?? [], name);
    if (values.length === 0) return [{ name, how: "missing", param }];
    if (values.some(isRedacted) || isRedacted(mirror.source)) return [];
    return values.some((value) => agrees(value, mirror)) ? [] : [{ name, how: "different", param }];
  });
}

/** Whether the server knows the method, the version or what `params` names, only it can say. */
function showsAnotherFault({ request, reply: { response } }: AnsweredRequest): boolean {
  const code = response?.kind === "error" && response.code;
  if (code === ERROR.invalidParams || code === ERROR.missingCapability) {
    return Object.keys(request.params ?? {}).some((member) => member !== "_meta");
  }
  return code === ERROR.methodNotFound || code === ERROR.unsupportedVersion;
}

export function onlyFlaw(how: Flaw["how"], param: boolean) {
  return (asked: AnsweredRequest): string | false => {
    const [flaw, ...others] = flawsIn(asked);
    const meta = objectAt(asked.request.params, "_meta");
    const whole = [META.version, META.clientCapabilities].every((key) => at(meta, key));
    const twoFaults = others.length > 0 || !whole || showsAnotherFault(asked);
    if (flaw?.how !== how || flaw.param !== param || twoFaults) return false;
    // The tasks extension has clients send this header, and says nothing of servers comparing it.
    if (flaw.name === HEADER.name && asked.request.method.startsWith("tasks/")) return false;
    if (how === "different") return `A request whose ${flaw.name} disagrees with its body`;
    // A server that also serves 2025-03-26 may take it as that.
    return flaw.name !== HEADER.version && `A request without ${flaw.name}`;
  };
}

/** Whatever the server found wrong with the headers, -32020 goes with one status. */
export function refusedForUnknownFlaw(asked: AnsweredRequest): string | false {
  if (codeOf(asked) !== ERROR.headerMismatch || asked.reply.status === 400) return false;
  const [flaw] = flawsIn(asked);
  const known = flaw && onlyFlaw(flaw.how, flaw.param)(asked);
  return !known && "A request whose headers the server refuses";
}

export const common = { transports: ["http"], expect: () => MISMATCH } as const;
