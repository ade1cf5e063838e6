/** Reads what a server offers: its tools, and one result of a few that are read-only. */
import type { Answer } from "../client/answer.ts";
import type { Dialer } from "../client/dialer.ts";
import { gist } from "../client/gist.ts";
import type { Contact } from "../client/greeting.ts";
import { listAll } from "../client/lists.ts";
import { AddressGuard } from "../client/oauth/addresses.ts";
import { discoverOAuth } from "../client/oauth/discovery.ts";
import { Documents } from "../client/oauth/documents.ts";
import type { Session } from "../client/session.ts";
import { succeeded } from "../checks/common/samples.ts";
import { Launcher } from "../engine/runner/launcher.ts";
import { peerOf, problemIn } from "../engine/runner/server-summary.ts";
import { Survey } from "../engine/runner/survey.ts";
import type { SafeCalls } from "../engine/safe-calls.ts";
import {
  isListedTool,
  offerOf,
  type ServerOffer,
  type ToolSample,
} from "../host-profiles/offer.ts";
import type { Peer, Problem } from "../results/run.ts";
import { arrayAt, at, stringAt, type JsonObject } from "../wire/json.ts";

const MAX_LAUNCHES = 6;

export interface OfferReading {
  /** With a `problem`, it holds only what we learnt on the way. */
  offer: ServerOffer;
  server?: Peer;
  problem?: Problem;
  /** The answers that list the tools, page by page. */
  pages: Answer[];
}

/** The grants of the server's authorization servers, if it asks for a login. */
async function grantsOf({ link, target }: Dialer, answers: (Answer | undefined)[]) {
  const refusal = answers.find((answer) => answer?.status === 401);
  if (!link || !(refusal ?? ("login" in target && target.login))) return undefined;
  const documents = new Documents(link, new AddressGuard(link.url), link.timeoutMs);
  const { issuers } = await discoverOAuth(documents, link.url, refusal?.headers ?? []);
  const grants = issuers.flatMap(({ metadata }) => {
    if (metadata.kind !== "found") return [];
    const named = arrayAt(metadata.document, "grant_types_supported");
    return named.length > 0
      ? named.filter((name) => typeof name === "string")
      : ["authorization_code"];
  });
  return grants.filter((grant) => grant !== "refresh_token");
}

async function samplesOf(session: Session, tools: JsonObject[], calls: SafeCalls) {
  const samples: ToolSample[] = [];
  for (const callable of calls.callable(tools)) {
    if (at(callable.tool, "execution", "taskSupport") === "required") continue;
    const answer = await calls.call(session, callable);
    const { result, tookMs } = answer;
    if (result && succeeded(answer))
      samples.push({ tool: callable.name, args: callable.args, result, tookMs });
  }
  return samples;
}

export async function readOffer(dialer: Dialer, calls: SafeCalls): Promise<OfferReading> {
  const launcher = new Launcher(dialer, MAX_LAUNCHES);
  const contacts: Contact[] = [];
  let reading: Promise<Omit<OfferReading, "server">> | undefined;
  const read = async ({ session }: Contact) => {
    const listing = session.capabilities.tools ? await listAll(session, "tools") : undefined;
    const { items = [], pages = [], ended = "complete" } = listing ?? {};
    const last = pages.at(-1);
    const offer = {
      ...offerOf(items.filter(isListedTool)),
      pages: pages.map(({ result }) => arrayAt(result, "tools").filter(isListedTool).length),
      instructions: stringAt(session.greeting?.result, "instructions"),
      samples: ended === "complete" ? await samplesOf(session, items, calls) : [],
      startMs: session.transport === "stdio" ? launcher.startMs : undefined,
    };
    if (ended === "complete" || !last) return { offer, pages };
    const why = ended === "failed" ? `got ${gist(last)}` : "never came to its last page";
    const next = "Run mcp-witness check on the server to see why.";
    return { offer, pages, problem: { cause: `tools/list ${why}.`, next } };
  };
  // The legacy contact comes first, and that is the era that most hosts speak.
  const survey = new Survey(dialer, launcher, (contact) => {
    contacts.push(contact);
    if (!reading) reading = read(contact).finally(() => contact.session.close());
    else void contact.session.close();
  });
  await survey.run(undefined);
  const found = (await reading) ?? {
    offer: offerOf([]),
    pages: [],
    problem: problemIn(survey.found),
  };
  const server = peerOf(contacts);
  const revisions = contacts.map(({ session }) => session.revision);
  const grants = await grantsOf(dialer, [survey.found.legacy?.session.greeting, ...found.pages]);
  return {
    ...found,
    server,
    offer: { ...found.offer, transport: server?.transport, revisions, grants },
  };
}
