/** Fingerprints of a connection that never gets going. */
import type { EventOf } from "../../../capture/events.ts";
import { MODERN_ERRORS } from "../../../spec/names.ts";
import { header, mediaType } from "../../../wire/headers.ts";
import { brief } from "../../../wire/json.ts";
import type { Finding } from "../../../results/findings.ts";
import { wentThrough, type ObservedCall } from "./calls.ts";
import { Examples } from "./examples.ts";
import { counted, type Finder } from "./finder.ts";

const MAX_PLACES = 100;

type Diagnosis = [id: string, pointsAt: string];

function diagnose({ exchange, status = 0, response, request }: ObservedCall): Diagnosis {
  const headers = (exchange.transport === "http" && exchange.response?.headers) || [];
  const modernError = response?.kind === "error" && MODERN_ERRORS.includes(response.code ?? 0);
  if (status === 401) {
    const bare = header(headers, "www-authenticate") === undefined;
    return [
      "never-authorized",
      `credentials${bare ? "; the 401 has no WWW-Authenticate to tell the client where to log in" : ""}`,
    ];
  }
  if (status === 403 && mediaType(headers) === "text/html") {
    return [
      "blocked-on-the-way",
      "a firewall or gateway in front of the server, since the answer is a web page",
    ];
  }
  if (status === 403)
    return ["forbidden", "the Origin or Host header, or a token without the right scope"];
  if (status === 406 || status === 415)
    return ["content-refused", "the Accept and Content-Type headers"];
  if (status >= 502 || (exchange.transport === "http" && !exchange.response)) {
    return [
      "server-not-reached",
      "the way to the server: it is down, or a gateway cannot reach it",
    ];
  }
  if (modernError && request.method === "initialize") {
    return ["eras-differ", "a legacy client, and a server that speaks only the modern era"];
  }
  if (request.method === "server/discover" && !modernError) {
    return ["eras-differ", "a legacy server, and a client that does not fall back to initialize"];
  }
  if (status === 404 || status === 405) {
    return ["wrong-endpoint", "the URL, or a server that has only the HTTP+SSE transport"];
  }
  return [
    "opening-refused",
    "the first request itself: its version, its capabilities, or the server's start-up",
  ];
}

export function failedOpenings(): Finder {
  const places = new Map<
    string,
    { worked: boolean; tries: number; examples: Examples; last?: ObservedCall }
  >();
  /** The latest place that is known to work, which has nothing more to tell. */
  let working: string | undefined;
  let killed: EventOf<"exit"> | undefined;
  const probed = new Set<number>();
  let redirect: { count: number; status: number; to: string; downgrades: boolean } | undefined;
  const redirected = new Examples();
  return {
    call(call) {
      if (call.place === working) return;
      if (wentThrough(call)) working = call.place;
      // HTTP+SSE posts elsewhere than the URL that the client tried first.
      const name =
        call.exchange.transport === "http" ? (call.place.split("/", 3)[2] ?? "") : "stdio";
      const place = places.get(name) ?? { worked: false, tries: 0, examples: new Examples() };
      if (places.size < MAX_PLACES) places.set(name, place);
      place.worked ||= wentThrough(call);
      place.tries++;
      if (!place.worked) place.examples.add(call);
      if (!place.worked && ["initialize", "server/discover"].includes(call.request.method))
        place.last = call;
    },
    event(event) {
      if (event.session.transport === "stdio") {
        if (event.type === "message") {
          if (event.message.value.method === "server/discover") probed.add(event.channel);
          else if (probed.size > 0) probed.delete(event.channel);
        } else if (
          event.type === "exit" &&
          probed.delete(event.channel) &&
          !event.afterEof &&
          event.signal !== "SIGTERM"
        ) {
          killed ??= event;
        }
      } else if (event.type === "response") {
        const { status = 0, headers = [] } = event.exchange.response ?? {};
        const to = status >= 300 && status < 400 ? header(headers, "location") : undefined;
        if (to === undefined) return;
        const downgrades =
          to.startsWith("http:") && event.exchange.request.url.startsWith("https:");
        redirect ??= { count: 0, status, to: to.replace(/\?.*/, ""), downgrades };
        redirect.count++;
        redirected.add(event);
      }
    },
    findings() {
      const found: Omit<Finding, "kind">[] = [...places.values()].flatMap(
        ({ worked, tries, examples, last }) => {
          if (worked || !last) return [];
          const [id, pointsAt] = diagnose(last);
          const message = `No request worked, of ${tries}: ${last.request.method} got ${last.failure}.`;
          return [
            {
              id,
              message,
              pointsAt,
              rulesOut: "sessions and tools, which come later",
              ...examples.summary(),
            },
          ];
        },
      );
      if (killed) {
        found.push({
          id: "probe-kills-server",
          message: `The server ended (${killed.signal ?? `code ${killed.code}`}) with server/discover as the last thing that it read.`,
          pointsAt: "a legacy server that cannot survive an unknown request before initialize",
          rulesOut: "the handshake and the tools, which were never reached",
          ...new Examples([killed]).summary(),
        });
      }
      if (redirect) {
        found.push({
          id: "redirected",
          message: `${counted(redirect.count, "request")} got a ${redirect.status} to ${brief(redirect.to)}.`,
          pointsAt: redirect.downgrades
            ? "a server behind a TLS proxy that builds its own URL with plain http"
            : "the configured URL, such as its trailing slash; a client may drop the body or the credentials on the way",
          ...redirected.summary(),
        });
      }
      return found.map((finding) => ({ kind: "fingerprint", ...finding }));
    },
  };
}
