import type { EventOf } from "../../../capture/events.ts";
import { Recent } from "../../../capture/recent.ts";
import { PLACEHOLDER } from "../../../placeholders.ts";
import { sentFrom } from "../../../engine/interests.ts";
import type { Breach } from "../../../engine/check.ts";
import type { Rule } from "../../../engine/rule.ts";
import { ERROR, HEADER } from "../../../spec/names.ts";
import type { Annotation } from "../../../wire/annotations.ts";
import { header, type Header } from "../../../wire/headers.ts";
import { at, brief, formatPath, isObject, type JsonObject } from "../../../wire/json.ts";
import { agrees, encodeValue, mirrorsOf, type Mirror } from "../../../wire/mirrored.ts";
import { headerClauses } from "../../headers/clauses.ts";
import { nameOf, requestIn, sawHeaders } from "../requests.ts";
import { markedIn } from "./annotated-tools.ts";
import { taskExtensionClauses } from "../../tasks/extension/clauses.ts";

function mirrorFlaw(event: EventOf<"request">, mirror: Mirror): Breach | undefined {
  const { name, value, source } = mirror;
  const sent = header(event.exchange.request.headers, name);
  const path = formatPath(mirror.path);
  const clause = path === ".params.taskId" ? taskExtensionClauses.routingHeader : undefined;
  if (sent === undefined)
    return { message: `${nameOf(event)} has no ${name} header.`, path, clause };
  // A secret in the body has been replaced, while its Base64 form in the header may not be.
  if (agrees(sent, mirror) || PLACEHOLDER.test(`${sent} ${source}`)) return undefined;
  const raw = [sent, Buffer.from(sent, "latin1").toString()].includes(String(source).trim());
  const unencoded = value !== String(source) && raw;
  return {
    message: unencoded
      ? `${name} holds ${brief(source)} as it is, where Base64 is needed.`
      : `${name} is ${brief(sent)}, but the body has ${brief(source)}.`,
    marks: [`${name}: ${sent}`],
    path,
    clause: unencoded ? headerClauses.encoded : clause,
  };
}

export const mirroredHeaders: Rule = {
  id: "client/mirrored-headers",
  title: "Mcp-Method and Mcp-Name repeat the body",
  headline: "Mcp-Method or Mcp-Name does not repeat the body",
  observes: "Mcp-Method and Mcp-Name",
  party: "client",
  clause: headerClauses.standardSent,
  covers: [headerClauses.encoded, taskExtensionClauses.routingHeader],
  transports: ["http"],
  explainedBy: ["client/single-headers"],
  fix: "Copy the method to Mcp-Method and the name, URI or task id to Mcp-Name, as =?base64?…?= unless it is plain ASCII.",
  watch: (tally) => ({
    request(event) {
      const request = requestIn(event);
      if (!request) return;
      const mirrors = mirrorsOf(request.value).filter(({ name }) => name !== HEADER.version);
      sawHeaders(tally, event, mirrors.map((mirror) => mirrorFlaw(event, mirror)).find(Boolean));
    },
  }),
};

function paramFlaw(
  event: EventOf<"request">,
  call: JsonObject,
  marked: Annotation,
): Breach | undefined {
  const name = HEADER.paramPrefix + marked.name;
  const path = ["params", "arguments", ...marked.property];
  const source = at(call, ...path) ?? undefined;
  if (source === undefined) {
    const sent = header(event.exchange.request.headers, name);
    if (sent === undefined) return undefined;
    const message = `The call has ${name}, though its argument is null or absent.`;
    return { message, marks: [`${name}: ${sent}`], clause: headerClauses.paramOmitted };
  }
  if (typeof source === "object" || source === null) return undefined;
  if (Number.isInteger(source) && !Number.isSafeInteger(source)) {
    const message = `The argument that ${name} mirrors is an integer beyond 2^53 - 1.`;
    return { message, path: formatPath(path), clause: headerClauses.safeInteger };
  }
  const sent = header(event.exchange.request.headers, name) ?? "";
  if (Number.isInteger(source) && /e/i.test(sent) && Number(sent) === source) {
    const message = `${name} is ${brief(sent)}, not a decimal integer.`;
    return { message, marks: [`${name}: ${sent}`], clause: headerClauses.encoded, atMost: "warn" };
  }
  return mirrorFlaw(event, { name, value: encodeValue(source), path, source });
}

/** Without the tool's schema, a header shows that it mirrors an integer by holding the same one. */
function unsafeIntegerIn(event: EventOf<"request">, call: JsonObject): Breach | undefined {
  const holds = (value: unknown, number: number): boolean =>
    value === number || (isObject(value) && Object.values(value).some((one) => holds(one, number)));
  const found = event.exchange.request.headers.find(
    ([name, value]) =>
      name.toLowerCase().startsWith(HEADER.paramPrefix.toLowerCase()) &&
      Math.abs(Number(value)) > Number.MAX_SAFE_INTEGER &&
      holds(at(call, "params", "arguments"), Number(value)),
  );
  if (!found) return undefined;
  const message = `The argument that ${found[0]} mirrors is an integer beyond 2^53 - 1.`;
  return { message, marks: [found.join(": ")], clause: headerClauses.safeInteger };
}

export const paramHeaders: Rule = {
  id: "client/param-headers",
  title: "Marked arguments go in Mcp-Param headers",
  headline: "A marked argument is not mirrored in its Mcp-Param header",
  observes: "Mcp-Param headers and Base64",
  party: "client",
  clause: headerClauses.paramSent,
  covers: [headerClauses.paramOmitted, headerClauses.safeInteger],
  transports: ["http"],
  fix: "For each property with x-mcp-header, send Mcp-Param-{name} with its value, unless it is null or absent.",
  watch(tally) {
    // A client that drops its list when told of a change does not know the marks for one call.
    const toldOfChange = new WeakSet<object>();
    return {
      only: sentFrom("server", "notification"),
      message({ message, session }) {
        if (message.value.method === "notifications/tools/list_changed") toldOfChange.add(session);
      },
      request(event) {
        const marked = markedIn(event);
        const call = requestIn(event)?.value;
        const unsafe = call && marked.length === 0 && unsafeIntegerIn(event, call);
        if (unsafe) return tally.saw(event, unsafe);
        if (!call || marked.length === 0 || marked.some(({ flaw }) => flaw)) return;
        const flaw = marked.map((each) => paramFlaw(event, call, each)).find(Boolean);
        const sentNone = !event.exchange.request.headers.some(([name]) =>
          /^mcp-param-/i.test(name),
        );
        if (flaw && sentNone && toldOfChange.delete(event.session)) return;
        sawHeaders(tally, event, flaw);
      },
    };
  },
};

const mcpHeaders = (headers: Header[]) =>
  JSON.stringify(headers.filter(([name]) => /^mcp-/i.test(name)));

export const relistsOnMismatch: Rule = {
  id: "client/relists-on-mismatch",
  title: "A header mismatch makes the client re-list",
  headline: "The client does not re-list after a header mismatch",
  party: "client",
  clause: headerClauses.relistOnMismatch,
  transports: ["http"],
  explainedBy: [paramHeaders.id, mirroredHeaders.id, "client/version-header"],
  fix: "After error -32020 on a tool call, call tools/list, and retry with the headers that it now asks for.",
  watch(tally) {
    const refused = new Recent<number, EventOf<"message">>(100);
    return {
      only: sentFrom("server", "error"),
      message(event) {
        const { message, answers, session } = event;
        const mismatch = message.kind === "error" && message.code === ERROR.headerMismatch;
        if (mismatch && answers?.method === "tools/call") refused.set(session.id, event);
      },
      request(event) {
        const refusal = refused.get(event.session.id);
        if (refusal?.exchange.transport !== "http" || event.at < refusal.at) return;
        const relists = requestIn(event)?.method === "tools/list";
        const repeats =
          mcpHeaders(refusal.exchange.request.headers) ===
          mcpHeaders(event.exchange.request.headers);
        if (!relists && !repeats) return;
        refused.delete(event.session.id);
        tally.saw(
          event,
          repeats && {
            message:
              "After error -32020 the client sent the call with the same headers, and did not list the tools again.",
            after: [refusal],
          },
        );
      },
    };
  },
};
