import type { EventOf } from "../../../capture/events.ts";
import { Recent } from "../../../capture/recent.ts";
import type { Breach } from "../../../engine/check.ts";
import type { Rule } from "../../../engine/rule.ts";
import { HEADER, MEDIA } from "../../../spec/names.ts";
import { has } from "../../../spec/revisions.ts";
import {
  acceptedTypes,
  header,
  headerValues,
  mediaType,
  sameName,
  type Header,
} from "../../../wire/headers.ts";
import { brief } from "../../../wire/json.ts";
import { isResponse } from "../../../wire/jsonrpc.ts";
import { httpClauses } from "../../http/clauses.ts";
import { rfcClauses } from "../../http/rfc-clauses.ts";
import { isBare, nameOf, sawHeaders } from "../requests.ts";

const USUAL_ACCEPT = `${MEDIA.json}, ${MEDIA.sse}`;

function acceptFlaw(event: EventOf<"request">, wanted: readonly string[]): Breach | false {
  const { headers } = event.exchange.request;
  const listed = acceptedTypes(headers);
  const lacking = wanted.filter((type) => !listed.includes(type));
  if (lacking.length === 0) return false;
  const value = header(headers, "accept");
  if (value === undefined) return { message: `${nameOf(event)} has no Accept header.` };
  const covered = (type: string) =>
    listed.includes("*/*") || listed.includes(type.replace(/\/.*/, "/*"));
  return {
    message: `${nameOf(event)} has Accept ${brief(value)}, which does not list ${lacking.join(" or ")}.`,
    marks: [`Accept: ${value}`],
    // HTTP reads a wildcard as accepting the type, though the type is not listed.
    atMost: lacking.every(covered) ? "warn" : undefined,
  };
}

export const acceptHeader: Rule = {
  id: "client/accept-header",
  title: "A POST accepts JSON and event streams",
  headline: "A POST does not accept both JSON and event streams",
  party: "client",
  clause: httpClauses.acceptBoth,
  transports: ["http"],
  fix: "Send Accept: application/json, text/event-stream with every POST.",
  watch: (tally) => ({
    request(event) {
      const { method, headers } = event.exchange.request;
      if (method !== "POST" || isBare(event)) return;
      const usual = header(headers, "accept") === USUAL_ACCEPT;
      sawHeaders(tally, event, !usual && acceptFlaw(event, [MEDIA.json, MEDIA.sse]));
    },
  }),
};

export const getAccept: Rule = {
  id: "client/get-accept",
  title: "A GET accepts an event stream",
  headline: "A GET does not accept an event stream",
  party: "client",
  clause: httpClauses.getAccept,
  transports: ["http"],
  fix: "Send Accept: text/event-stream with the GET.",
  watch: (tally) => ({
    request(event) {
      if (event.exchange.request.method !== "GET" || isBare(event)) return;
      sawHeaders(tally, event, acceptFlaw(event, [MEDIA.sse]));
    },
  }),
};

function bodyFlaw({ sent, exchange, revision }: EventOf<"request">): Breach | false {
  const { method } = exchange.request;
  if (!sent) return { message: "A POST has an empty body." };
  if (sent.kind !== "messages") {
    return {
      message: `The body of a POST is not ${sent.kind === "syntax" ? "JSON" : "a JSON-RPC message"}.`,
    };
  }
  if (method !== "POST") {
    return {
      message: `The client sent a message by ${method}.`,
      clause: httpClauses.postEachMessage,
    };
  }
  if (sent.batch && revision && !has(revision, "batches")) {
    return { message: `The client sent a batch, which ${revision} does not allow.` };
  }
  const mixed = sent.messages.some(isResponse) && !sent.messages.every(isResponse);
  return mixed && { message: "A batch mixes responses with requests or notifications." };
}

export const postBody: Rule = {
  id: "client/post-body",
  title: "Each POST holds one JSON-RPC message",
  headline: "A POST does not hold exactly one JSON-RPC message",
  party: "client",
  clause: httpClauses.postBody,
  covers: [httpClauses.postEachMessage],
  transports: ["http"],
  fix: "Send each message as the whole JSON body of a POST of its own.",
  watch: (tally) => ({
    request(event) {
      const { method, body } = event.exchange.request;
      if (body === undefined || event.sent?.kind === "too-deep" || isBare(event)) return;
      if (method !== "POST" && event.sent?.kind !== "messages") return;
      const flaw = bodyFlaw(event);
      // Exporters and people both shorten long bodies.
      if (
        flaw &&
        event.sent?.kind !== "messages" &&
        ["har", "text"].includes(tally.capture.source)
      ) {
        const status = "The file holds a body that is no message, but may have cut it short.";
        const length = header(event.exchange.request.headers, "content-length");
        if (Number(length) !== Buffer.byteLength(body)) return tally.unsure(event, status);
      }
      tally.saw(event, flaw);
    },
  }),
};

export const contentType: Rule = {
  id: "client/content-type",
  title: "A POST says that its body is JSON",
  headline: "A POST does not say that its body is JSON",
  party: "client",
  clause: rfcClauses.contentTypeSent,
  transports: ["http", "sse"],
  fix: "Send Content-Type: application/json with every POST.",
  watch: (tally) => ({
    request(event) {
      if (event.sent?.kind !== "messages") return;
      const type = mediaType(event.exchange.request.headers);
      sawHeaders(
        tally,
        event,
        type !== MEDIA.json && {
          message:
            type === undefined
              ? `${nameOf(event)} has no Content-Type.`
              : `${nameOf(event)} labels its JSON as ${brief(type)}.`,
        },
      );
    },
  }),
};

const SINGLE = [HEADER.session, HEADER.version, HEADER.method, HEADER.name, "Content-Type"];

function doubledIn(headers: readonly Header[]): string | undefined {
  return SINGLE.find((single) => {
    let count = 0;
    for (const [name, value] of headers) {
      if (!sameName(name, single)) continue;
      // `fetch` joins a header that was set twice into one line.
      const joined = single !== HEADER.name && value.includes(", ") && /^(.+), \1$/.test(value);
      count += joined ? 2 : 1;
    }
    return count > 1;
  });
}

export const singleHeaders: Rule = {
  id: "client/single-headers",
  title: "A header with one value is sent once",
  headline: "A header with one value is sent twice",
  party: "client",
  clause: rfcClauses.headerNotRepeated,
  transports: ["http", "sse"],
  fix: "Set the header in one place. Two spellings of its name are still the same header.",
  watch: (tally) => ({
    request(event) {
      if (tally.capture.blind.includes("headers"))
        return tally.unsure(event, "The file does not show every header.");
      const { headers } = event.exchange.request;
      const doubled = doubledIn(headers);
      sawHeaders(
        tally,
        event,
        doubled !== undefined && {
          message: `${nameOf(event)} has ${doubled} twice.`,
          marks: headerValues(headers, doubled).map((value) => `${doubled}: ${value}`),
        },
      );
    },
  }),
};

export const postsToEndpoint: Rule = {
  id: "client/posts-to-endpoint",
  title: "HTTP+SSE messages go to the given URL",
  headline: "An HTTP+SSE message goes to the wrong URL",
  party: "client",
  clause: httpClauses.ssePostsToEndpoint,
  transports: ["sse"],
  fix: "POST to the URL in the endpoint event exactly, with its query.",
  watch(tally) {
    /** The events that handed out a URL with a query, by that URL without it. */
    const given = new Recent<string, EventOf<"sse">>(100);
    return {
      inAnyRevision: {
        sse(event) {
          if (event.item.kind !== "event" || event.item.event !== "endpoint") return;
          const { url } = event.exchange.request;
          const endpoint = URL.canParse(event.item.data, url) && new URL(event.item.data, url);
          const bare = endpoint && endpoint.search && endpoint.origin + endpoint.pathname;
          if (bare && bare !== url) given.set(bare, event);
        },
        request(event) {
          if (event.sent?.kind !== "messages") return;
          // The transport is that of 2024-11-05, whichever revision is negotiated over it.
          const revision = "2024-11-05";
          if (event.session.transport === "sse") {
            const [opened] = event.session.opening;
            return opened?.transport === "http" && opened.request.method === "GET"
              ? tally.saw({ ...event, revision })
              : tally.unsure(
                  { ...event, revision },
                  "No stream in the capture handed out this URL.",
                );
          }
          const stream = given.get(event.exchange.request.url);
          if (!stream) return;
          const message = `${nameOf(event)} went to the endpoint without the query that the server gave it.`;
          tally.saw({ ...event, revision, assumed: false }, { message, after: [stream] });
        },
      },
    };
  },
};
