/** What a client without a token can learn from a server. It is found once, for all the checks. */
import { refusalIn } from "../../capture/refusals.ts";
import type { Answer } from "../../client/answer.ts";
import { edits, setHeader, type Edit } from "../../client/draft.ts";
import { gist } from "../../client/gist.ts";
import { discoverOAuth, firstList, type Published } from "../../client/oauth/discovery.ts";
import type { Fetched, Found } from "../../client/oauth/documents.ts";
import type { Experiment, ExperimentContext } from "../../engine/experiment.ts";
import { inconclusive, skipped, EndAttempt, working, type Outcome } from "../../engine/outcome.ts";
import { has } from "../../spec/revisions.ts";
import { stringAt } from "../../wire/json.ts";

export interface Discovery extends Published {
  /** The answer that turned us away. */
  gate: Answer;
  /** The server has let us in, so the revision is its own and not only the one that we asked for. */
  dated: boolean;
}

export const anonymous: Edit = (draft) => void (draft.anonymous = true);

/** Goes as far as a list without the user's credentials, and returns the last answer. */
export async function knock(context: ExperimentContext, edit: Edit = () => {}): Promise<Answer> {
  return firstList(await context.dial({ edit: edits(anonymous, edit) }));
}

/** Goes as far as a list with this token alone. */
export const knockWith = (context: ExperimentContext, token: string) =>
  knock(context, setHeader("Authorization", `Bearer ${token}`));

async function mayBeGuarded(context: ExperimentContext): Promise<boolean> {
  if (!context.session.ready) return true;
  if (context.link?.credentials.isEmpty === false) return true;
  return (await context.list("tools")).pages.some(({ status }) => status === 401);
}

async function discover(context: ExperimentContext): Promise<Discovery> {
  const { link } = context;
  const gate = link && (await mayBeGuarded(context)) ? await knock(context) : undefined;
  if (!link || !gate || gate.ok)
    throw new EndAttempt(skipped("The server asks for no credentials."));
  const refusal = refusalIn(gate.exchange);
  if (gate.failure || refusal === "throttled" || refusal === "gateway") {
    throw new EndAttempt(
      inconclusive(`A request without credentials got ${gist(gate)}.`, { answer: gate }),
    );
  }
  const method = stringAt(gate.request, "method") ?? "";
  if (context.session.ready && gate.status !== 401 && method.endsWith("/list")) {
    await working(context.session.request(method));
  }

  const [{ AddressGuard }, { Documents }] = await Promise.all([
    import("../../client/oauth/addresses.ts"),
    import("../../client/oauth/documents.ts"),
  ]);
  const documents = new Documents(link, new AddressGuard(link.url), link.timeoutMs);
  const ownOrigin = !has(context.revision, "protectedResourceMetadata");
  const published = await discoverOAuth(documents, link.url, gate.headers, ownOrigin);
  return { ...published, gate, dated: context.session.ready };
}

export interface AtTheGate extends Omit<Experiment, "run" | "party"> {
  /** It also applies to a server that asks for credentials by other means than OAuth. */
  withoutOAuth?: boolean;
  run: (discovery: Discovery, context: ExperimentContext) => Promise<Outcome> | Outcome;
}

/** An experiment that needs no login. */
export function atTheGate({ withoutOAuth, run, ...declared }: AtTheGate): Experiment {
  return {
    party: "server",
    transports: ["http", "sse"],
    session: "none",
    seesRefusals: true,
    // The documents are fetched once, so a second attempt would show nothing new.
    single: true,
    ...declared,
    async run(context) {
      const discovery = await context.once("OAuth discovery", () => discover(context));
      if (discovery.usesOAuth || withoutOAuth) return run(discovery, context);
      return skipped("The server shows no sign of OAuth.");
    },
  };
}

/** The steps as evidence, with a test of the last one's document if a fixture can reach it. */
export function shown(
  { endpoint }: Pick<Discovery, "endpoint">,
  { steps }: Fetched,
  test?: string,
) {
  const reachable =
    test !== undefined &&
    steps.every(({ request }) => request.url.startsWith(`${endpoint.origin}/`));
  return {
    trial: steps,
    assertion: reachable ? `(.body | try fromjson catch {} | ${test})` : undefined,
  };
}

/** A document that another check reports on when it is missing. */
export function needed(fetched: Fetched | undefined, what: string): Found {
  if (fetched?.kind === "found") return fetched;
  if (fetched?.kind === "unknown")
    throw new EndAttempt(inconclusive(`${fetched.url} ${fetched.why}.`));
  throw new EndAttempt(skipped(`There is no ${what} to judge.`));
}
