import type { EventOf, TranscriptEvent } from "../../../capture/events.ts";
import type { Exchange } from "../../../capture/exchange.ts";
import { Recent } from "../../../capture/recent.ts";
import type { Rule } from "../../../engine/rule.ts";
import { HEADER } from "../../../spec/names.ts";
import { header } from "../../../wire/headers.ts";
import { at, brief, stringAt } from "../../../wire/json.ts";
import { idKey, type Request } from "../../../wire/jsonrpc.ts";
import { rfcClauses } from "../../http/rfc-clauses.ts";
import { streamClauses } from "../../streams/clauses.ts";
import { nameOf, requestIn } from "../requests.ts";

const REMEMBERED = 200;

/** What a request asks, whatever its id and metadata. */
function gist({ session }: TranscriptEvent, { method, params }: Request): string {
  return `${session.id} ${method} ${JSON.stringify({ ...params, _meta: undefined })}`;
}

/** A like request that comes later than this is a new one. */
const REPEATED_WITHIN_MS = 120_000;

/** Requests whose answer the server or the network broke off, until they are sent again. */
class Lost {
  #byGist = new Recent<string, EventOf<"end">>(REMEMBERED);
  #any = false;

  note(event: EventOf<"end">): void {
    const [request] = event.unanswered;
    if (!request || event.exchange.ending === "client-closed") return;
    this.#byGist.set(gist(event, request), event);
    this.#any = true;
  }

  /** The loss that this request repeats, and whether it does so under the same id. */
  repeatedBy(event: EventOf<"request">): { loss: EventOf<"end">; sameId: boolean } | undefined {
    const request = this.#any ? requestIn(event) : undefined;
    const loss = request && this.#byGist.get(gist(event, request));
    // A client that starts again also counts its ids from the start.
    if (!loss && request?.method === "server/discover") this.#byGist = new Recent(REMEMBERED);
    if (!request || !loss || event.at - loss.at > REPEATED_WITHIN_MS) return undefined;
    this.#byGist.delete(gist(event, request));
    return { loss, sameId: idKey(loss.unanswered[0]?.id) === idKey(request.id) };
  }
}

/** Timers fire a little early, and our clock is not the client's. */
const slack = (ms: number) => 20 + ms / 10;

export const retryRespected: Rule = {
  id: "client/retry-respected",
  title: "The client waits as long as retry says",
  headline: "The client does not wait as long as retry says",
  party: "client",
  clause: streamClauses.retryRespected,
  observes: "SSE retry heeded",
  transports: ["http"],
  fix: "Wait the milliseconds in the stream's retry field before you reconnect.",
  watch(tally) {
    if (tally.capture.blind.includes("timing")) return {};
    const streams = new WeakMap<Exchange, { lastId?: string; retry?: number }>();
    const closed = new Recent<string, { end: EventOf<"end">; retry: number }>(REMEMBERED);
    return {
      sse({ exchange, item }) {
        if (item.kind === "retry")
          streams.set(exchange, { ...streams.get(exchange), retry: item.ms });
        if (item.kind === "event" && item.id)
          streams.set(exchange, { ...streams.get(exchange), lastId: item.id });
      },
      end(end) {
        const { lastId, retry } = streams.get(end.exchange) ?? {};
        if (lastId === undefined || retry === undefined || end.exchange.ending === "client-closed")
          return;
        closed.set(`${end.session.id} ${lastId}`, { end, retry });
      },
      request(event) {
        const lastId = header(event.exchange.request.headers, HEADER.lastEventId);
        const stream =
          lastId === undefined ? undefined : closed.get(`${event.session.id} ${lastId}`);
        if (!stream) return;
        const waited = Math.round(event.at - stream.end.at);
        tally.saw(
          event,
          waited < stream.retry - slack(stream.retry) && {
            message: `The client reconnected after ${waited} ms, though the stream's retry field said ${stream.retry}.`,
            after: [stream.end],
          },
        );
      },
    };
  },
};

export const resumesByGet: Rule = {
  id: "client/resumes-by-get",
  title: "A broken stream is resumed with a GET",
  headline: "A broken stream is not resumed with a GET",
  party: "client",
  clause: streamClauses.resumedByGet,
  covers: [streamClauses.polled],
  transports: ["http"],
  fix: "Resume with a GET that has Last-Event-ID, and do not send the request again.",
  watch(tally) {
    const resumable = new WeakSet<Exchange>();
    const lost = new Lost();
    return {
      sse({ exchange, item }) {
        if (item.kind === "event" && item.id) resumable.add(exchange);
      },
      end(event) {
        if (resumable.has(event.exchange)) lost.note(event);
      },
      request(event) {
        const { method, headers } = event.exchange.request;
        const lastId = header(headers, HEADER.lastEventId);
        if (lastId !== undefined) {
          return tally.saw(
            event,
            method !== "GET" && {
              message: `The client put Last-Event-ID on a ${method}.`,
              marks: [`${HEADER.lastEventId}: ${lastId}`],
            },
          );
        }
        const repeat = lost.repeatedBy(event);
        if (!repeat?.sameId) return;
        const message = `The client sent ${nameOf(event)} again, though its stream could be resumed.`;
        tally.saw(event, { message, after: [repeat.loss] });
      },
    };
  },
};

export const reissuesWithNewId: Rule = {
  id: "client/reissues-with-new-id",
  title: "A lost request is re-sent with a new id",
  headline: "A lost request is not re-sent with a new id",
  party: "client",
  clause: streamClauses.reissuedWithNewId,
  transports: ["http"],
  fix: "When a response stream breaks, send the request as a new one, with a new id.",
  watch(tally) {
    const lost = new Lost();
    return {
      end(event) {
        if (event.exchange.response?.status === 200) lost.note(event);
      },
      request(event) {
        const repeat = lost.repeatedBy(event);
        if (!repeat) return;
        tally.saw(
          event,
          repeat.sameId && {
            message: `After its stream broke, ${nameOf(event)} was sent again with the id ${brief(requestIn(event)?.id)}.`,
            path: ".id",
            after: [repeat.loss],
          },
        );
      },
    };
  },
};

export const noBlindResend: Rule = {
  id: "client/no-blind-resend",
  title: "A call that may write is not re-sent blindly",
  headline: "A call that may write is re-sent blindly",
  party: "client",
  clause: rfcClauses.noBlindRetry,
  transports: ["http"],
  explainedBy: [resumesByGet.id, reissuesWithNewId.id],
  fix: "When a call's outcome is unknown, repeat it only if its tool is read-only or idempotent.",
  watch(tally) {
    const lost = new Lost();
    return {
      end(event) {
        const { ending, response } = event.exchange;
        const inDoubt =
          ending === "server-closed" || response?.status === 502 || response?.status === 504;
        if (inDoubt && event.unanswered[0]?.method === "tools/call") lost.note(event);
      },
      request(event) {
        const repeat = lost.repeatedBy(event);
        const name = repeat && stringAt(requestIn(event)?.params, "name");
        const tool = event.session.tools.get(name ?? "");
        // Under a new id, it may be the user who tries again.
        if (!repeat?.sameId || !tool) return;
        const safe = ["readOnlyHint", "idempotentHint"].some(
          (hint) => at(tool, "annotations", hint) === true,
        );
        tally.saw(
          event,
          !safe && {
            message: `The client re-sent a call to ${brief(name)}, which may write, though the first may have run.`,
            after: [repeat.loss],
          },
        );
      },
    };
  },
};
