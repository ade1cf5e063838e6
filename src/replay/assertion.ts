/** Decides whether a fixture's answers are the right ones. */
import { basename } from "node:path";
import type { Exchange } from "../capture/exchange.ts";
import { WitnessError } from "../errors.ts";
import { at, brief } from "../wire/json.ts";
import { messagesSent } from "../capture/pairing.ts";
import type { Received } from "../script/received.ts";
import type { Jq } from "./jq.ts";
import type { Fixture } from "./load.ts";
import { Stop } from "./stop.ts";

type Filter = NonNullable<Fixture["filter"]>;

export async function requireValid({ path, text }: Filter, jq: Jq): Promise<void> {
  const outcome = await jq.run(text);
  if (outcome.kind !== "invalid") return;
  throw new WitnessError(
    `${path}:${outcome.line}: ${outcome.message.replace(/^Top-level.*/, "it holds no filter")}.`,
    "Write a jq filter that is true when the server behaves, such as: .response.result != null",
  );
}

/** The filter holds when it yields something, and nothing that is `false` or `null`. */
export async function assertFilter(filter: Filter, answers: Received[], jq: Jq): Promise<void> {
  const last = answers.at(-1) as Received;
  const outcome = await jq.run(filter.text, { ...last, answers });
  if (outcome.kind === "gave-up") {
    throw new Stop(
      "inconclusive",
      `${filter.path} gave no verdict: ${outcome.message}.`,
      "Look for a loop in the filter. If it is only slow, raise --timeout.",
    );
  }
  const name = basename(filter.path);
  const got = `The last request got ${describe(last)}`;
  if (outcome.kind !== "outputs") {
    throw new Stop("fail", `${got}, and ${name} stopped: ${outcome.message.slice(0, 300)}`);
  }
  const { lines } = outcome;
  const wrong = lines.findIndex((line) => line === "false" || line === "null");
  if (lines.length === 0) throw new Stop("fail", `${got}, for which ${name} yields nothing.`);
  if (wrong === -1) return;
  const which = lines.length > 1 ? `output ${wrong + 1} of ${name}` : name;
  throw new Stop("fail", `${got}, for which ${which} is ${lines[wrong]}.`);
}

/** Without a filter, every request must simply succeed. */
export function assertSuccess(answers: Received[], exchanges: Exchange[]): void {
  exchanges.forEach((exchange, index) => {
    const answer = answers[index] as Received;
    const { status, response, exit } = answer;
    const { method = "POST", body = "" } =
      exchange.transport === "http" ? exchange.request : { body: exchange.writes.join("") };
    // A server need not offer the GET stream, nor let a client end a session.
    const declined = status === 405 && (method === "GET" || method === "DELETE");
    const refused = status !== null && status >= 300 && !declined;
    const unanswered =
      messagesSent(body).some(({ kind }) => kind === "request") && response?.result === undefined;
    if (refused || unanswered || exit !== null) {
      throw new Stop("fail", `Request ${index + 1} got ${describe(answer)}.`);
    }
  });
}

export function describe({ status, response, exit, body }: Received): string {
  const error = at(response, "error");
  const content = error
    ? `error ${brief(at(error, "code"))} ${brief(at(error, "message"))}`
    : response
      ? "a result"
      : body.trim() === ""
        ? undefined
        : brief(body.trim());
  if (status !== null) return content ? `${status} with ${content}` : String(status);
  return `${content ?? "no answer"}${exit ? ` (the process exited with ${exit})` : ""}`;
}
