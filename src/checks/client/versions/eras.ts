/** How a client finds out which era and version a server speaks. */
import type { MessageEvent } from "../../../capture/events.ts";
import { Recent } from "../../../capture/recent.ts";
import { sentFrom } from "../../../engine/interests.ts";
import type { Breach } from "../../../engine/check.ts";
import type { Rule } from "../../../engine/rule.ts";
import { ERROR, META, MODERN_ERRORS } from "../../../spec/names.ts";
import { LATEST } from "../../../spec/revisions.ts";
import { header } from "../../../wire/headers.ts";
import { arrayAt, brief, stringAt, type Json } from "../../../wire/json.ts";
import type { Request } from "../../../wire/jsonrpc.ts";
import { versioningClauses } from "../../versioning/clauses.ts";
import { clientRequest, placeOf } from "../requests.ts";

interface Refused {
  code: number;
  supported: Json[];
}

/** Judges the first request that the client sends after one of the modern errors. */
function afterModernError(
  judge: (next: Request, refused: Refused) => Breach | false | undefined,
): Rule["watch"] {
  return (tally) => {
    const latest = new Recent<string, Refused & { event: MessageEvent }>(100);
    return {
      // The next request may be a legacy one, or name a version that we do not know.
      inAnyRevision: {
        only: ({ kind }) => kind === "error" || kind === "request",
        message(event) {
          const { message, session } = event;
          if (
            message.kind === "error" &&
            session.era === "modern" &&
            MODERN_ERRORS.includes(message.code ?? 0)
          ) {
            const supported = arrayAt(message.error, "data", "supported");
            latest.set(placeOf(event), { event, code: message.code ?? 0, supported });
          }
          const next = clientRequest(event);
          const refused = next && latest.get(placeOf(event));
          if (!next || !refused) return;
          latest.delete(placeOf(event));
          const breach =
            agentOf(event) === agentOf(refused.event) ? judge(next, refused) : undefined;
          if (breach === undefined) return;
          tally.saw(
            { ...event, revision: LATEST.modern, assumed: false },
            breach && { ...breach, after: [refused.event] },
          );
        },
      },
    };
  };
}

function agentOf({ exchange }: MessageEvent): string | undefined {
  return exchange.transport === "http" ? header(exchange.request.headers, "user-agent") : undefined;
}

export const retriesSupportedVersion: Rule = {
  id: "client/retries-supported-version",
  title: "A retry uses a version that was offered",
  headline: "A retry uses a version that was not offered",
  party: "client",
  clause: versioningClauses.retryWithSupported,
  fix: "After error -32022, pick a version from data.supported, or stop and tell the user.",
  watch: afterModernError((next, { code, supported }) => {
    const version = stringAt(next.params, "_meta", META.version);
    if (code !== ERROR.unsupportedVersion || supported.length === 0 || version === undefined)
      return;
    return (
      !supported.includes(version) && {
        message: `The server offered ${brief(supported)}, and the client tried ${brief(version)}.`,
        marks: [JSON.stringify(version)],
      }
    );
  }),
};

export const staysModern: Rule = {
  id: "client/stays-modern",
  title: "A modern error causes no fallback",
  headline: "A modern error makes the client fall back",
  party: "client",
  clause: versioningClauses.bodyInspected,
  transports: ["http"],
  fix: "Read the body of a 400: on error -32020, -32021 or -32022, correct the request and stay in the modern era.",
  watch: afterModernError((next, { code, supported }) => {
    const offered = supported.includes(stringAt(next.params, "protocolVersion") ?? "");
    return (
      next.method === "initialize" &&
      !offered && {
        message: `The client fell back to initialize after error ${code}, which only a modern server sends.`,
      }
    );
  }),
};

export const probesFirst: Rule = {
  id: "client/probes-first",
  title: "On stdio, server/discover comes first",
  headline: "On stdio, server/discover does not come first",
  party: "client",
  clause: versioningClauses.probeFirst,
  transports: ["stdio"],
  // The client may remember the era from a run that the capture does not show.
  atMost: "advisory",
  fix: "Open with server/discover, so that a legacy server fails at once and runs nothing.",
  watch(tally) {
    let opened = false;
    return {
      only: sentFrom("client", "request"),
      message(event) {
        const method = clientRequest(event)?.method;
        if (opened || method === undefined || !event.session.sawStart) return;
        opened = true;
        tally.saw(
          event,
          method !== "server/discover" && {
            message: `The client opened with ${brief(method)}, without a probe.`,
          },
        );
      },
    };
  },
};

export const remembersEra: Rule = {
  id: "client/remembers-era",
  title: "A legacy process is probed only once",
  headline: "A legacy process is probed more than once",
  party: "client",
  clause: versioningClauses.eraRemembered,
  transports: ["stdio"],
  fix: "Keep the era that the probe found for as long as the process runs.",
  watch(tally) {
    const processes = new Recent<number, { refusal: MessageEvent; fellBack?: true }>(100);
    return {
      inAnyRevision: {
        message(event) {
          if (event.session.transport !== "stdio") return;
          const { message, answers, channel, session } = event;
          const known = processes.get(channel);
          if (answers?.method === "server/discover" && message.kind === "error") {
            if (!known && !MODERN_ERRORS.includes(message.code ?? 0))
              processes.set(channel, { refusal: event });
          } else if (known && answers?.method === "initialize" && message.kind === "result") {
            known.fellBack = true;
          } else if (known?.fellBack && clientRequest(event)) {
            tally.saw(
              { ...event, revision: LATEST.modern, assumed: false },
              session.era === "modern" && {
                message:
                  "The client sent a modern request to a process that it had found to be legacy.",
                after: [known.refusal],
              },
            );
          }
        },
      },
    };
  },
};
