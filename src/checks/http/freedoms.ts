import { Readable } from "node:stream";
import { promisify } from "node:util";
import { gzip } from "node:zlib";
import { throttle } from "../../server/demo/modules/throttle.ts";
import type { Freedom } from "../../server/demo/switches.ts";
import { editAnswer, emptyAnswer, isStream, refusal } from "../../server/demo/wrap.ts";
import { MEDIA } from "../../spec/names.ts";
import { header, mediaType, withHeader } from "../../wire/headers.ts";
import { editHeaders, spellNames } from "../common/layers.ts";
import { rfcClauses } from "./rfc-clauses.ts";

const overHttp = (name: string, summary: string, rest: Partial<Freedom>): Freedom => ({
  name,
  summary,
  transports: ["http", "sse"],
  ...rest,
});

const editType = (edit: (type: string) => string) =>
  editHeaders((headers) => {
    const type = mediaType(headers);
    return type === undefined ? headers : withHeader(headers, "Content-Type", edit(type));
  });

export const freedoms: Freedom[] = [
  overHttp("http/lower-case-names", "Writes header names in lower case.", {
    ...spellNames((name) => name.toLowerCase()),
  }),
  overHttp("http/upper-case-names", "Writes header names in upper case.", {
    ...spellNames((name) => name.toUpperCase()),
  }),
  overHttp("http/more-headers", "Reverses the order of its headers, and adds some of its own.", {
    ...editHeaders((headers) => [
      ["Set-Cookie", "lane=1"],
      ["Set-Cookie", "shift=2"],
      ["X-Empty", ""],
      ...headers.toReversed(),
    ]),
  }),
  overHttp("http/charset", "Adds a charset to each media type.", {
    ...editType((type) => `${type} ; charset="UTF-8"`),
  }),
  overHttp("http/media-type-case", "Writes media types with capitals.", {
    ...editType((type) => type.replace(/\b\w/g, (letter) => letter.toUpperCase())),
  }),
  overHttp("http/chunked", "Sends each body in chunks of 61 bytes, which split characters too.", {
    ...editAnswer((answer) => {
      const { body } = answer;
      if (body === undefined) return;
      answer.body = (async function* () {
        for await (const piece of isStream(body) ? body : [body]) {
          const bytes = Buffer.from(piece);
          for (let at = 0; at < bytes.length; at += 61) yield bytes.subarray(at, at + 61);
        }
      })();
    }),
  }),
  overHttp("http/chunked-202", "Sends the empty body of a 202 as a last chunk, with no length.", {
    ...editAnswer((answer) => answer.status === 202 && (answer.body = Readable.from([]))),
  }),
  overHttp("http/typed-202", "Gives the empty body of a 202 a media type.", {
    ...editAnswer(
      (answer) => answer.status === 202 && answer.headers.push(["Content-Type", MEDIA.json]),
    ),
  }),
  overHttp("http/connection-close", "Closes the connection after each answer.", {
    ...editHeaders((headers) => [...headers, ["Connection", "close"]]),
  }),
  overHttp("http/gzip", "Compresses JSON answers, unless Accept-Encoding rules that out.", {
    ...editAnswer(async (answer, request) => {
      const accepted = header(request.headers, "accept-encoding") ?? "*";
      if (typeof answer.body !== "string" || !/gzip|\*/.test(accepted)) return;
      answer.body = await promisify(gzip)(answer.body);
      answer.headers.push(["Content-Encoding", "gzip"]);
    }),
  }),
  overHttp("http/reason-phrase", "Puts words of its own after each status code.", {
    ...editAnswer((answer) => (answer.statusText = "As You Wish")),
  }),
  overHttp("http/bare-refusals", "Leaves the body out of each refusal that needs none.", {
    ...editAnswer((answer) => {
      if (![403, 406, 415].includes(answer.status)) return;
      Object.assign(answer, emptyAnswer(answer.status), { body: undefined });
    }),
  }),
  overHttp("http/strict-accept", "Refuses a POST with 406 unless Accept names both media types.", {
    transports: ["http"],
    http(request, next) {
      const accept = request.headers.filter(([name]) => /^accept$/i.test(name)).join();
      const both = Object.values(MEDIA).every((type) => accept.toLowerCase().includes(type));
      const checked = request.method === "POST" && request.url.pathname === "/mcp";
      return checked && !both ? refusal(request, 406, "Accept both types.") : next(request);
    },
  }),
  overHttp("http/no-origins", "Refuses every request that has an Origin, even its own.", {
    http: (request, next) =>
      header(request.headers, "origin") === undefined ? next(request) : emptyAnswer(403),
  }),
  {
    name: "http/throttles",
    summary: "Answers a burst with 429 and Retry-After.",
    transports: ["http"],
    modules: [throttle],
    needs: { burst: 150 },
    permittedBy: [rfcClauses.tooManyRequests, rfcClauses.retryAfter],
  },
];
