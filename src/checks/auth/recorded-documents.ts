/** Lets a check of the discovery documents also judge those that a client was seen to fetch. */
import type { EventOf } from "../../capture/events.ts";
import type { Fetched } from "../../client/oauth/documents.ts";
import type { Experiment } from "../../engine/experiment.ts";
import { EndAttempt, type Outcome } from "../../engine/outcome.ts";
import type { Rule } from "../../engine/rule.ts";
import { LATEST, type Revision } from "../../spec/revisions.ts";
import { challengeParam } from "../../wire/challenge.ts";
import { arrayAt } from "../../wire/json.ts";
import { serverMetadataUrls, webUrl } from "../../wire/well-known.ts";
import { atTheGate, type AtTheGate, type Discovery } from "./discovery.ts";

export type SeenDocuments = Pick<Discovery, "endpoint" | "resource" | "issuers" | "dated">;

export interface DocumentCheck extends Omit<AtTheGate, "run"> {
  document: "resource-metadata" | "server-metadata";
  /** It compares an address with the server's own, which a recorder hides from the client. */
  comparesOrigins?: boolean;
  run: (seen: SeenDocuments, context: { revision: Revision }) => Outcome;
}

/** A site that answers every path with some JSON has not thereby published metadata. */
const MEMBERS = ["resource", "authorization_servers", "issuer", "token_endpoint"];

/** Undefined unless the client got the document from where the server told it to look. */
function documentsIn(event: EventOf<"login">): SeenDocuments | undefined {
  const { step, login, exchange, answer } = event;
  const { url } = exchange.request;
  const endpoint = webUrl(login.challenge.request.url);
  const found = exchange.response?.status === 200 && MEMBERS.some((name) => answer?.[name]);
  if (!endpoint || !answer || !found) return undefined;
  const fetched: Fetched = { kind: "found", url, steps: [exchange], document: answer };
  if (step === "resource-metadata") {
    const pointer = challengeParam(login.challenge.response?.headers ?? [], "resource_metadata");
    const meant = pointer === undefined || webUrl(pointer)?.pathname === webUrl(url)?.pathname;
    return meant ? { endpoint, resource: fetched, issuers: [], dated: false } : undefined;
  }
  const listed = arrayAt(login.resource?.document, "authorization_servers");
  const name = listed.find((each): each is string => {
    const issuer = webUrl(each);
    return issuer !== undefined && serverMetadataUrls(issuer).includes(url);
  });
  if (listed.length > 0 && name === undefined) return undefined;
  const steps = login.resource ? [login.resource.exchange] : [];
  const resource: Fetched = { kind: "unknown", url, steps, why: "is not judged here" };
  return { endpoint, resource, issuers: [{ name, metadata: fetched }], dated: false };
}

export function ofDocument({
  document,
  comparesOrigins,
  ...check
}: DocumentCheck): Experiment & Rule {
  const judge = (seen: SeenDocuments) => {
    try {
      // The revision that allows the most, since a refused request does not show the server's.
      return check.run(seen, { revision: LATEST.legacy });
    } catch (error) {
      if (error instanceof EndAttempt) return error.outcome;
      throw error;
    }
  };
  return {
    ...atTheGate(check),
    watch: (tally) => ({
      login(event) {
        if (comparesOrigins && tally.capture.source === "record") return;
        const seen = event.step === document && documentsIn(event);
        const outcome = seen ? judge(seen) : undefined;
        if (outcome?.kind === "held") tally.saw(event);
        if (outcome?.kind !== "broken") return;
        const { message, marks, path, atMost, clause } = outcome;
        const after = event.login.resource ? [event.login.resource] : [];
        tally.saw(event, { message, marks, path, atMost, clause, after });
      },
    }),
  };
}
