/** What a modern request says about itself, in `_meta` and in the headers that mirror its body. */
import type { EventOf } from "../../../capture/events.ts";
import { Recent } from "../../../capture/recent.ts";
import { PLACEHOLDER } from "../../../placeholders.ts";
import { headerClauses } from "../../../spec/clauses/protocol/headers.ts";
import { metaClauses } from "../../../spec/clauses/protocol/meta.ts";
import { ERROR, HEADER, META } from "../../../spec/names.ts";
import { annotationsIn, type Annotation } from "../../../wire/annotations.ts";
import { header, type Header } from "../../../wire/headers.ts";
import { at, brief, formatPath, stringAt, type JsonObject } from "../../../wire/json.ts";
import { agrees, encodeValue, mirrorsOf, type Mirror } from "../../../wire/mirrored.ts";
import type { Breach, Rule } from "../../../engine/rule.ts";
import { clientRequest, nameOf, requestIn, sawHeaders } from "../requests.ts";

function metaFields(keys: readonly string[]): Rule["watch"] {
  return (tally) => ({
    message(event) {
      const request = clientRequest(event);
      if (!request) return;
      const lacking = keys.find((key) => at(request.params, "_meta", key) === undefined);
      tally.saw(
        event,
        lacking !== undefined && {
          message: `The _meta of ${request.method} lacks ${lacking}.`,
          path: formatPath(["params", "_meta", lacking]),
        },
      );
    },
  });
}

export const requestMeta: Rule = {
  id: "client/request-meta",
  title: "Each request has version and capabilities",
  party: "client",
  clause: metaClauses.requiredFields,
  fix: `Put ${META.version} and ${META.clientCapabilities} in the _meta of every request.`,
  watch: metaFields([META.version, META.clientCapabilities]),
};

export const namesItself: Rule = {
  id: "client/names-itself",
  title: "Each request names the client",
  party: "client",
  clause: metaClauses.clientInfo,
  explainedBy: [requestMeta.id],
  fix: `Put ${META.clientInfo} in the _meta of every request.`,
  watch: metaFields([META.clientInfo]),
};

function mirrorFlaw(event: EventOf<"request">, mirror: Mirror): Breach | undefined {
  const { name, value, source } = mirror;
  const sent = header(event.exchange.request.headers, name);
  const path = formatPath(mirror.path);
  if (sent === undefined) return { message: `${nameOf(event)} has no ${name} header.`, path };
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
    clause: unencoded ? headerClauses.encoded : undefined,
  };
}

export const mirroredHeaders: Rule = {
  id: "client/mirrored-headers",
  title: "Mcp-Method and Mcp-Name repeat the body",
  party: "client",
  clause: headerClauses.standardSent,
  covers: [headerClauses.encoded],
  transports: ["http"],
  explainedBy: ["client/single-headers"],
  fix: "Copy the method to Mcp-Method and the name or URI to Mcp-Name, as =?base64?…?= unless it is plain ASCII.",
  watch: (tally) => ({
    request(event) {
      const request = requestIn(event);
      if (!request) return;
      const mirrors = mirrorsOf(request.value).filter(({ name }) => name !== HEADER.version);
      sawHeaders(tally, event, mirrors.map((mirror) => mirrorFlaw(event, mirror)).find(Boolean));
    },
  }),
};

const annotations = new WeakMap<JsonObject, Annotation[]>();

/** The annotations of the tool that a request calls, as the client last saw it listed. */
function markedIn(event: EventOf<"request">): Annotation[] {
  const request = requestIn(event);
  if (request?.method !== "tools/call") return [];
  const tool = event.session.tools.get(stringAt(request.params, "name") ?? "");
  if (!tool) return [];
  const marked = annotations.get(tool) ?? annotationsIn(tool.inputSchema);
  annotations.set(tool, marked);
  return marked;
}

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

export const paramHeaders: Rule = {
  id: "client/param-headers",
  title: "Marked arguments go in Mcp-Param headers",
  party: "client",
  clause: headerClauses.paramSent,
  covers: [headerClauses.paramOmitted, headerClauses.safeInteger],
  transports: ["http"],
  fix: "For each property with x-mcp-header, send Mcp-Param-{name} with its value, unless it is null or absent.",
  watch: (tally) => ({
    request(event) {
      const marked = markedIn(event);
      const call = requestIn(event)?.value;
      if (!call || marked.length === 0 || marked.some(({ flaw }) => flaw)) return;
      sawHeaders(tally, event, marked.map((each) => paramFlaw(event, call, each)).find(Boolean));
    },
  }),
};

const mcpHeaders = (headers: Header[]) =>
  JSON.stringify(headers.filter(([name]) => /^mcp-/i.test(name)));

export const relistsOnMismatch: Rule = {
  id: "client/relists-on-mismatch",
  title: "A header mismatch makes the client re-list",
  party: "client",
  clause: headerClauses.relistOnMismatch,
  transports: ["http"],
  explainedBy: [paramHeaders.id, mirroredHeaders.id, "client/version-header"],
  fix: "After error -32020 on a tool call, call tools/list, and retry with the headers that it now asks for.",
  watch(tally) {
    const refused = new Recent<number, EventOf<"message">>(100);
    return {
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

export const dropsInvalidTools: Rule = {
  id: "client/drops-invalid-tools",
  title: "A tool with a bad x-mcp-header is left out",
  party: "client",
  clause: headerClauses.invalidToolDropped,
  transports: ["http"],
  // A program can call a tool by name without taking it from the list.
  atMost: "warn",
  fix: "Leave a tool out of the list when one of its x-mcp-header values is invalid.",
  watch: (tally) => ({
    request(event) {
      const marked = markedIn(event);
      if (marked.length === 0) return;
      const invalid = marked.find(({ flaw }) => flaw);
      tally.saw(
        event,
        invalid && {
          message: `The client called a tool whose x-mcp-header ${brief(invalid.name)} is invalid (${invalid.flaw}).`,
        },
      );
    },
  }),
};
