/** Reads one OAuth exchange: what was asked, what came back, and whether it worked. */
import { header } from "../../wire/headers.ts";
import { stringAt } from "../../wire/json.ts";
import { answerWords, errorWords, isAt, objectIn } from "../../wire/oauth.ts";
import type { LoginStepReading } from "../events.ts";
import type { HttpExchange } from "../exchange.ts";

type Step = LoginStepReading["step"];
type Answer = Pick<LoginStepReading, "answer" | "outcome" | "error">;

/** The member without which a step's answer is of no use. */
const NEEDED: Partial<Record<Step, string>> = {
  "resource-metadata": "resource",
  "server-metadata": "issuer",
  registration: "client_id",
  token: "access_token",
  refresh: "access_token",
};

export function paramsOf({
  method,
  url,
  body,
}: Omit<HttpExchange["request"], "headers">): URLSearchParams | undefined {
  if (method === "GET") return URL.canParse(url) ? new URL(url).searchParams : undefined;
  return body === undefined ? undefined : new URLSearchParams(body);
}

export function readLoginStep(step: Step, exchange: HttpExchange): LoginStepReading {
  const params = paramsOf(exchange.request);
  if (step === "callback") return { step, params, ...authorizationResponse(params) };
  return { step, params, ...answerTo(step, exchange, params) };
}

function answerTo(step: Step, exchange: HttpExchange, params?: URLSearchParams): Answer {
  const { request, response, ending } = exchange;
  if (!response) return { outcome: "unknown" };
  const { status, headers, body } = response;
  const answer = objectIn(body);
  if (status >= 400) return { outcome: "refused", answer, error: answerWords(response) };
  if (step === "authorization") {
    const [location, back] = [header(headers, "location"), params?.get("redirect_uri")];
    const leads = status >= 300 && location && URL.canParse(location, request.url);
    const next = leads ? new URL(location, request.url) : undefined;
    const returns = next && back && URL.canParse(back) && isAt(next, new URL(back));
    // With another response mode, the parameters are not in the query.
    return returns && !next.hash
      ? authorizationResponse(next.searchParams)
      : { outcome: "pending" };
  }
  if (status >= 300) return { outcome: "pending" };
  if (!answer) {
    return body === undefined || ending !== "complete"
      ? { outcome: "unknown" }
      : { outcome: "malformed", error: "The answer is no JSON object" };
  }
  const needed = NEEDED[step] ?? "";
  if (stringAt(answer, needed)) return { outcome: "ok", answer };
  // Some servers send their errors with status 200.
  if (errorWords(answer)) return { outcome: "refused", answer, error: answerWords(response) };
  return { outcome: "malformed", answer, error: `The answer has no ${needed}` };
}

function authorizationResponse(params: URLSearchParams | undefined): Answer {
  if (!params) return { outcome: "unknown" };
  const answer = Object.fromEntries(params);
  const error = errorWords(answer);
  if (error) return { outcome: "refused", answer, error };
  return answer.code
    ? { outcome: "ok", answer }
    : { outcome: "malformed", answer, error: "The response has neither a code nor an error" };
}
