import type { SessionState } from "../../capture/events.ts";
import { header } from "../../wire/headers.ts";

/** Whether a browser kept the session id from the page, because CORS does not expose it. */
export function hiddenByCors({ opening: [handshake] }: SessionState): boolean {
  if (handshake?.transport !== "http" || !handshake.response) return false;
  const { url, headers } = handshake.request;
  const origin = header(headers, "origin");
  if (origin === undefined || url.startsWith(`${origin}/`)) return false;
  const answer = handshake.response.headers;
  const exposed = answer.filter(([name]) => /^access-control-expose-headers$/i.test(name));
  return (
    header(answer, "access-control-allow-origin") !== undefined &&
    !exposed.some(([, value]) => /\*|mcp-session-id/i.test(value))
  );
}
