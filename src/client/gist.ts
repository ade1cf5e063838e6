import { MEDIA } from "../spec/names.ts";
import { mediaType, type Header } from "../wire/headers.ts";
import { brief, stringAt, type JsonObject } from "../wire/json.ts";
import type { Response } from "../wire/jsonrpc.ts";

export interface ReceivedAnswer {
  /** The message that it answers. */
  request: JsonObject | undefined;
  /** Over HTTP. */
  status: number | undefined;
  headers: Header[];
  body: string;
  response?: Response;
  failure?: { detail: string };
}

/** What came back, in a few words: "400 and error -32020 ("Mismatch")". */
export function gist(reply: ReceivedAnswer): string {
  const { response, failure } = reply;
  if (failure && !response) return `nothing (${failure.detail})`;
  const content = contentOf(reply);
  return reply.status === undefined ? content : `${reply.status} and ${content}`;
}

function contentOf({ response, headers, body, status }: ReceivedAnswer): string {
  if (response?.kind === "result") return "a result";
  if (response) {
    const message = stringAt(response.error, "message");
    return `error ${response.code ?? "without a code"}${message ? ` (${brief(message, 60)})` : ""}`;
  }
  if (status === undefined) return "no response";
  const type = mediaType(headers);
  if (type === "text/html") return "an HTML page";
  if (type === MEDIA.sse) return "an event stream without a response";
  return body === "" ? "no body" : `the body ${brief(body, 60)}`;
}
