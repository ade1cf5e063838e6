/** Why a server gave us nothing to work with, and the next step. */
import { gist } from "./gist.ts";
import type { Problem } from "../results/run.ts";
import { refusalIn } from "../capture/refusals.ts";
import { NAME } from "../version.ts";
import { header, mediaType } from "../wire/headers.ts";
import { brief } from "../wire/json.ts";
import type { Answer } from "./answer.ts";
import { HTTP2_ONLY, nextStepFor } from "./failure.ts";
import { authorOfPage, proxyIn, refusesHost, refusesSession, settingFor } from "./deployment.ts";
import { loginAdvice } from "./oauth/advice.ts";
import type { Session } from "./session.ts";
import { PipedWire } from "./wires/piped.ts";
import { TwoEndpointWire } from "./wires/two-endpoints.ts";

export const THROTTLED: Problem = {
  cause: "The server answers 429, and throttles us for longer than we wait.",
  next: "Try again later, or have the rate limit lifted for this run.",
};

/** The problem with a session that is not ready, or with a later answer of one that is. */
export function problemOf(session: Session, answer = session.greeting): Problem {
  const { wire } = session;
  if (!answer) return streamProblem(wire instanceof TwoEndpointWire ? wire : undefined);
  const opening = answer === session.greeting;
  const asked = typeof answer.request?.method === "string" ? answer.request.method : "our request";
  if (!(wire instanceof PipedWire)) {
    const problem = httpProblem(answer, asked, opening, wire instanceof TwoEndpointWire);
    const advice = loginAdvice(answer.exchange, session.around.credentials);
    return advice ? { ...problem, next: advice } : problem;
  }

  const { link } = wire;
  const stderr = link.stderr.trim() || undefined;
  const { failure } = answer;
  if (!failure || answer.response) return { ...answerProblem(answer, asked), stderr };
  const lead = opening ? "The server started in 0 of 1 attempts" : `The server failed at ${asked}`;
  if (link.unfinished.includes('"jsonrpc"')) {
    const next = "End each message with a newline, and flush the output.";
    return { cause: `${lead}: it wrote a message, but no newline after it.`, next, stderr };
  }
  const [line] = answer.exchange.transport === "stdio" ? answer.exchange.lines : [];
  const wrote = line === undefined ? "" : ` Its output began ${brief(line, 120)}.`;
  const next =
    failure.kind === "exited" && !opening
      ? "Look for a crash in its standard error."
      : nextStepFor(failure);
  return { cause: `${lead}: ${failure.detail}.${wrote}`, next, stderr };
}

function httpProblem(answer: Answer, asked: string, opening: boolean, sse: boolean): Problem {
  const { failure, status = 0, headers } = answer;
  const said = (what: string) => `The server answered ${asked} with ${what}.`;
  if (
    status === 505 ||
    (status === 426 && /\bh2|HTTP\/2/i.test(header(headers, "upgrade") ?? ""))
  ) {
    return { cause: said(`${status}: ${HTTP2_ONLY.detail}`), next: nextStepFor(HTTP2_ONLY) };
  }
  const deployed = deploymentProblem(answer, asked);
  if (deployed) return deployed;
  switch (refusalIn(answer.exchange)) {
    case "redirect":
      return redirectProblem(answer);
    case "credentials":
      return {
        cause: said(`${status}: it needs credentials, or does not take those that we sent`),
        next: "Put a valid token in a variable and add --bearer-env NAME, or use --header.",
      };
    case "throttled":
      return THROTTLED;
    case "gateway":
      return {
        cause: `A gateway answered ${asked} with ${status}: the server behind it is not available.`,
        next: "Check that the server is up, and that the proxy points at it.",
      };
  }
  if (failure && !answer.response) {
    const lead = failure.unsent ? "Cannot reach the server" : `The server failed at ${asked}`;
    return { cause: `${lead}: ${failure.detail}.`, next: nextStepFor(failure) };
  }
  if (!opening || (answer.response && status !== 404)) return answerProblem(answer, asked);
  if (status === 404 && sse) {
    return {
      cause: `The HTTP+SSE stream names an endpoint that leads nowhere: ${asked} got ${gist(answer)}.`,
      next: settingFor("prefix"),
    };
  }
  if (status === 404 || status === 405) {
    return {
      cause: `There is no MCP endpoint at this path: ${asked} got ${gist(answer)}.`,
      next: "Check the URL's path. Many servers use /mcp, and older ones /sse.",
    };
  }
  if (status === 403) {
    return {
      cause: said(gist(answer)),
      next: "A firewall or an access rule turns us away. Allow this client, or add --header.",
    };
  }
  if (mediaType(headers) === "text/html" && status < 500) {
    const login = /type=["']?password|\b(log|sign)[ -]?in\b/i.test(answer.body.slice(0, 200_000));
    return {
      cause: said(`${login ? "a login page" : "an HTML page"} (status ${status}), not with MCP`),
      next: "Check the URL's path. If it is behind a login, add --bearer-env or --header.",
    };
  }
  return answerProblem(answer, asked);
}

/** A setting of the deployment that turns a conforming request away. */
function deploymentProblem(answer: Answer, asked: string): Problem | undefined {
  const { status, headers, body } = answer;
  const proxy = proxyIn(headers);
  const problem = (why: string, next: string) => ({
    cause: `${asked} got ${gist(answer)}: ${why}.`,
    next,
  });
  if (refusesHost(status, body)) {
    return problem("the server does not allow this Host", settingFor("host", proxy));
  }
  if (status === 413) {
    return problem("its body is over a size limit", settingFor("bodyLimit", authorOfPage(body)));
  }
  return status === 504
    ? problem(
        "a gateway's timeout ran out",
        `Check that the server is up. ${settingFor("timeout", proxy)}`,
      )
    : undefined;
}

function answerProblem(answer: Answer, asked: string): Problem {
  const offered = answer.result?.protocolVersion;
  if (offered !== undefined) {
    return {
      cause: `The server offers the revision ${brief(offered)}, which we do not know as one that opens with initialize.`,
      next: `Check the server's protocolVersion, or look for a newer ${NAME}.`,
    };
  }
  const lostSession = refusesSession(answer.status, answer.body) && answer.before.length > 0;
  return {
    cause: `The server answered ${asked} with ${gist(answer)}.`,
    next: lostSession
      ? `It forgot the session at once. Behind a load balancer, make sessions sticky. ${settingFor("affinity", proxyIn(answer.headers))}`
      : "Check that this is an MCP server, and look in its log. --capture FILE keeps the bytes.",
  };
}

function redirectProblem({ status, headers, exchange }: Answer): Problem {
  const location = header(headers, "location") ?? "";
  const base = exchange.transport === "http" ? exchange.request.url : undefined;
  const to = URL.canParse(location, base) && location ? new URL(location, base) : undefined;
  // The query of a login redirect holds state that is nobody else's business.
  const place = to ? `${to.origin}${to.pathname}` : "nowhere";
  const login = /log-?in|sign-?in|auth|sso/i.test(place);
  return {
    cause: `The server redirects (${status}) to ${place}, and we contact only the URL that you name.`,
    next: login
      ? "That looks like a login page. Send credentials with --bearer-env or --header."
      : "If you trust that address, run the command again with it.",
  };
}

function streamProblem(wire: TwoEndpointWire | undefined): Problem {
  return wire?.endpoint
    ? {
        cause: `The HTTP+SSE stream tells us to POST to ${wire.endpoint.origin}, another origin.`,
        next: "We contact only the origin that you name. Have the server send a relative endpoint.",
      }
    : {
        cause: "The HTTP+SSE stream named no endpoint.",
        next: `Check the URL's path, and that no proxy holds the stream back. ${settingFor("buffering")}`,
      };
}
