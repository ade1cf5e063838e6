/** Where a login stopped, and in whose words. */
import type { Login } from "../../../capture/events.ts";
import {
  challenged,
  gotToken,
  operationOf,
  statusOf,
  type AccessEvent,
  type LoginEvent,
} from "../../../capture/login-facts.ts";
import { LOGIN_STEP_NAMES } from "../../../results/login-steps.ts";
import type { LoginStepName } from "../../../results/login.ts";
import { brief } from "../../../wire/json.ts";
import { errorWords, objectIn } from "../../../wire/oauth.ts";
import { isStep, lastRefusal, type LoginTrail, type TrailEvent } from "./trail.ts";

export interface LoginStop {
  step: Exclude<LoginStepName, "challenge">;
  /** `left` means that the step worked, or led to a page, and that nothing follows it. */
  how: "refused" | "malformed" | "unanswered" | "left";
  /** The exchange at which it stopped. */
  event: TrailEvent;
  /** The error code in that exchange, such as `invalid_grant`. */
  code?: string;
  /** The MCP request that the client did not get through. */
  refusal?: AccessEvent;
  /** What the client knew by then. */
  login: Login;
  trail: LoginTrail;
  /** Where it stopped and what was said there, in two sentences. */
  summary: string;
}

const STAGES: Record<LoginEvent["step"], number> = {
  "resource-metadata": 0,
  "server-metadata": 1,
  // A new login takes the place of a refresh that failed.
  refresh: 2,
  registration: 3,
  authorization: 4,
  callback: 4,
  token: 5,
};

const isDiscovery = ({ step }: LoginEvent) => STAGES[step] < STAGES.refresh;
const failed = ({ outcome }: LoginEvent) => outcome !== "ok" && outcome !== "pending";

/** A client tries several places for a document, and after a refusal it may start again. */
function decidingStep(steps: LoginEvent[]): LoginEvent | undefined {
  const { login } = steps.at(-1) ?? {};
  const requests = steps.filter((step) => !isDiscovery(step));
  const missed = (name: string) => steps.find((one) => one.step === name && failed(one));
  if (!login?.server && requests.every(failed)) {
    // Without metadata the endpoints were guesses, so their refusals say little.
    const lost = login?.resource ? missed("server-metadata") : missed("resource-metadata");
    if (lost ?? missed("server-metadata")) return lost ?? missed("server-metadata");
  }
  const furthest = (among: LoginEvent[]) =>
    among.toSorted((a, b) => STAGES[a.step] - STAGES[b.step]).at(-1);
  const [last, found] = [furthest(requests), furthest(steps.filter((step) => !failed(step)))];
  return last ?? found;
}

/** Undefined if the client got in, or never began to log in. */
export function stopIn(trail: LoginTrail): LoginStop | undefined {
  const { open, issued } = trail;
  const refusal = lastRefusal(open);
  const sinceToken = open.slice(issued ? open.indexOf(issued) + 1 : 0);
  const step = decidingStep(sinceToken.filter(isStep));
  const known = { refusal, trail };
  const refusedSince = issued && lastRefusal(sinceToken);
  // A client whose token is refused goes round again, and the file may end anywhere in that round.
  const refusedBefore =
    issued && refusal && !refusedSince && open.slice(0, open.indexOf(refusal)).some(isToken);
  const fails = step && failed(step) && !isDiscovery(step);
  const fresh = refusedSince && !trail.worked && statusOf(refusal?.exchange ?? issued.exchange);
  if (issued && refusal && (refusedBefore || (refusedSince && (!fails || fresh === 401)))) {
    const renewing = step && !isDiscovery(step) && trail.worked;
    if (!renewing) return atAccess(refusal, issued.login, known);
  }
  const deciding = step ?? (issued && refusal && open.includes(issued) ? issued : undefined);
  return deciding && (refusal ?? failed(deciding)) ? atStep(deciding, known) : undefined;
}

const isToken = (event: TrailEvent) => isStep(event) && gotToken(event);

type Known = Pick<LoginStop, "refusal" | "trail">;

function atAccess(event: AccessEvent, login: Login, known: Known): LoginStop {
  const { exchange } = event;
  const [error, description] = ["error", "error_description"].map((name) =>
    challenged(exchange, name),
  );
  const fields = error
    ? { error, error_description: description ?? "" }
    : objectIn(exchange.response?.body);
  const words = [statusOf(exchange), errorWords(fields) ?? []].flat().join(" ");
  const times = known.trail.open.filter((one) => statusOf(one.exchange) === 403).length;
  const again = times > 1 ? ` There are ${times} such refusals.` : "";
  const summary = `The login stopped at the use of the token. The server refused ${brief(operationOf(event))} with ${words}.${again}`;
  return { ...known, step: "access", how: "refused", event, code: error, login, summary };
}

function atStep(event: LoginEvent, known: Known): LoginStop {
  const { outcome, error, answer, login, exchange } = event;
  const step = event.step === "callback" ? "authorization" : event.step;
  const hows = { ok: "left", pending: "left", unknown: "unanswered" } as const;
  const how = outcome === "refused" || outcome === "malformed" ? outcome : hows[outcome];
  const url = brief(exchange.request.url.replace(/\?.*/s, ""), 120);
  const said = {
    refused: `The answer from ${url} is ${error}.`,
    malformed: `${error}, at ${url}.`,
    unanswered: `The file holds no whole answer from ${url}.`,
    left:
      outcome === "ok"
        ? "That worked, and the client went no further."
        : "That led to a page, and the file does not show the browser coming back.",
  }[how];
  const summary = `The login stopped ${how === "left" ? "after" : "at"} ${LOGIN_STEP_NAMES[step]}. ${said}`;
  const code = typeof answer?.error === "string" ? answer.error : undefined;
  return { ...known, step, how, event, code, login, summary };
}
