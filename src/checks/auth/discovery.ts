/** What a client without a token can learn from a server. It is found once, for all the checks. */
import { refusalIn } from "../../capture/refusals.ts";
import type { Answer } from "../../client/answer.ts";
import { edits, type Edit } from "../../client/draft.ts";
import { gist } from "../../client/gist.ts";
import { DEFAULT_TIMEOUT_MS } from "../../client/link.ts";
import type { Documents, Fetched, Found } from "../../client/oauth/documents.ts";
import { headersOf, isHttp } from "../../client/target.ts";
import type { Experiment, ExperimentContext } from "../../engine/experiment.ts";
import { inconclusive, skipped, EndAttempt, working, type Outcome } from "../../engine/outcome.ts";
import { has } from "../../spec/revisions.ts";
import { challengeParam } from "../../wire/challenge.ts";
import { arrayAt, stringAt } from "../../wire/json.ts";
import { resourceMetadataUrls, serverMetadataUrls, webUrl } from "../../wire/well-known.ts";

const MAX_ISSUERS = 3;

export interface Issuer {
  /** As the resource's metadata lists it. Undefined for the MCP server's own origin. */
  name: string | undefined;
  metadata: Fetched;
}

export interface Discovery {
  endpoint: URL;
  /** The answer that turned us away. */
  gate: Answer;
  /** The server has let us in, so the revision is its own and not only the one that we asked for. */
  dated: boolean;
  /** The challenge's `resource_metadata`. */
  pointer: string | undefined;
  resource: Fetched;
  issuers: Issuer[];
  /** It shows some part of OAuth discovery. One that shows none may use plain keys, as it is free to. */
  usesOAuth: boolean;
  documents: Documents;
}

export const anonymous: Edit = (draft) => void (draft.anonymous = true);

/** Goes as far as a list without the user's credentials, and returns the last answer. */
export async function knock(context: ExperimentContext, edit: Edit = () => {}): Promise<Answer> {
  const session = await context.dial({ edit: edits(anonymous, edit) });
  const greeting = await session.greet();
  if (!session.ready) return greeting;
  // Some servers shake hands with anyone, and guard only what they offer.
  const offered = ["tools", "resources", "prompts"].find((name) => session.capabilities[name]);
  return session.request(offered ? `${offered}/list` : session.usual);
}

async function mayBeGuarded(context: ExperimentContext): Promise<boolean> {
  const { target, session } = context;
  if (!session.ready) return true;
  if (isHttp(target) && (headersOf(target).length > 0 || new URL(target.url).username)) return true;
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
  const endpoint = link.url;
  const documents = new Documents(
    link,
    new AddressGuard(endpoint),
    context.options.timeoutMs ?? DEFAULT_TIMEOUT_MS,
  );
  const pointer = challengeParam(gate.headers, "resource_metadata");
  const resource = await documents.first(
    pointer === undefined ? resourceMetadataUrls(endpoint) : [pointer],
  );
  const described = resource.kind === "found" && has(context.revision, "protectedResourceMetadata");
  const names = described
    ? arrayAt(resource.document, "authorization_servers").slice(0, MAX_ISSUERS)
    : [undefined];
  const issuers: Issuer[] = [];
  for (const name of names) {
    const url = name === undefined ? new URL(endpoint.origin) : webUrl(name);
    if (url)
      issuers.push({
        name: name as string | undefined,
        metadata: await documents.first(serverMetadataUrls(url)),
      });
  }
  // A site that answers every path with some JSON has not thereby published metadata.
  const published = ({ metadata }: Issuer) =>
    metadata.kind === "found" && metadata.document.token_endpoint !== undefined;
  const usesOAuth =
    pointer !== undefined ||
    (resource.kind === "found" &&
      (resource.document.resource ?? resource.document.authorization_servers) !== undefined) ||
    issuers.some(published);
  return {
    endpoint,
    gate,
    dated: context.session.ready,
    pointer,
    resource,
    issuers,
    usesOAuth,
    documents,
  };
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
export function shown({ endpoint }: Discovery, { steps }: Fetched, test?: string) {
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
