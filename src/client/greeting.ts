/** Finds the way in which a server lets us in, for one era. */
import { ERROR, HEADER, MODERN_ERRORS } from "../spec/names.ts";
import { eraOf, isRevision, LATEST, LEGACY, MODERN, type Revision } from "../spec/revisions.ts";
import { arrayAt } from "../wire/json.ts";
import type { Answer } from "./answer.ts";
import type { DialOptions } from "./dialer.ts";
import { isLarge, LISTS } from "./lists.ts";
import type { Session } from "./session.ts";
import { SPELLINGS } from "./spellings.ts";

export type Opener = (revision: Revision, options: DialOptions) => Promise<Session>;

export interface Contact {
  session: Session;
  /** The server speaks this era. */
  speaks: boolean;
  /** The answer to the first request after the greeting. */
  first?: Answer;
  /** The first page of a list that was too large to be the usual request. */
  largePage?: Answer;
  /** What later sessions need: the spelling of header names that the server wants. */
  options: DialOptions;
}

/** The spellings to try when ours is not understood. 2025-11-25 writes `MCP-Session-Id`. */
const OTHER_SPELLINGS = [
  SPELLINGS.lower,
  (name: string) => (name === HEADER.session ? "MCP-Session-Id" : name),
  SPELLINGS.title,
];

/** Greets, and sends the first request. `insist` says that a bare refusal is worth another try. */
export async function makeContact(
  open: Opener,
  revision: Revision,
  insist = false,
): Promise<Contact> {
  let usual = await attempt(open, revision, {});
  if (timedOutOverHttp(usual)) {
    await usual.session.close();
    usual = await attempt(open, revision, {});
  }
  if (!mayBeSpelling(usual, insist)) return usual;
  for (const spell of OTHER_SPELLINGS) {
    const other = await attempt(open, revision, { spell });
    const better = other.first?.ok === true;
    await (better ? usual : other).session.close();
    if (better) return other;
  }
  return usual;
}

/** The same, going down to an older revision if the server refuses the newest without an offer. */
export async function makeLegacyContact(open: Opener, insist = false): Promise<Contact> {
  const newest = await makeContact(open, LATEST.legacy, insist);
  for (const revision of newest.speaks ? [] : olderToTry(newest.session.greeting)) {
    await newest.session.close();
    const older = await makeContact(open, revision);
    if (older.speaks) return older;
    await older.session.close();
  }
  return newest;
}

/** The same for the modern era, going down to an older revision that the server names. */
export async function makeModernContact(open: Opener, insist = false): Promise<Contact> {
  const newest = await makeContact(open, LATEST.modern, insist);
  const named = (revision: Revision) => newest.session.greeting?.body.includes(revision);
  const older = MODERN.filter((revision) => revision !== LATEST.modern && named(revision));
  for (const revision of newest.speaks ? [] : older.reverse()) {
    await newest.session.close();
    const contact = await makeContact(open, revision);
    if (contact.speaks) return contact;
    await contact.session.close();
  }
  return newest;
}

/** One slow answer may be the network's, or that of a server that was asleep. */
function timedOutOverHttp({ session, first }: Contact): boolean {
  const { failure } = first ?? session.greeting ?? {};
  return failure?.kind === "timeout" && session.transport !== "stdio" && !!session.around.resends;
}

function olderToTry(refusal: Answer | undefined): Revision[] {
  if (!refusal || refusal.ok || !/version/i.test(refusal.body)) return [];
  const older = LEGACY.filter((revision) => revision !== LATEST.legacy).reverse();
  const named = older.filter((revision) => refusal.body.includes(revision));
  const modern =
    MODERN.some((revision) => refusal.body.includes(revision)) ||
    MODERN_ERRORS.includes(refusal.code ?? 0);
  return named.length > 0 || modern ? named : older;
}

function mayBeSpelling({ session, first, speaks }: Contact, insist: boolean): boolean {
  const { status = 0, code } = (speaks ? first : session.greeting) ?? {};
  if (first?.ok || ![200, 400, 404, 406, 411, 415, 500].includes(status)) return false;
  return speaks || insist || (session.era === "modern" && code === ERROR.headerMismatch);
}

async function attempt(open: Opener, revision: Revision, options: DialOptions): Promise<Contact> {
  const session = await open(revision, options);
  if (!session.ready || (eraOf(revision) === "modern" && !describesModern(session))) {
    const first = eraOf(revision) === "modern" ? await withoutDiscover(session) : undefined;
    return { session, options, speaks: first !== undefined, first };
  }
  const { first, largePage } = await firstRequest(session);
  // A process may settle on a version at its first request, so a repro has to send that too.
  if (session.era === "modern" && session.transport === "stdio")
    session.opening.push(first.exchange);
  return { session, options, speaks: true, first, largePage };
}

/** A legacy server may answer any method with an empty result, or list only legacy revisions. */
function describesModern({ greeting, revision }: Session): boolean {
  const listed = arrayAt(greeting?.result, "supportedVersions").filter(isRevision);
  if (listed.length > 0) return listed.includes(revision);
  return ["resultType", "capabilities"].some((key) => greeting?.result?.[key] !== undefined);
}

/** A modern server that lacks `server/discover` still marks its results as modern. */
async function withoutDiscover(session: Session): Promise<Answer | undefined> {
  if (session.greeting?.code !== ERROR.methodNotFound || session.wire.dead) return undefined;
  const timeoutMs = Math.min(session.around.timeoutMs, 1000);
  const answer = await session.request(LISTS.tools.method, {}, { timeoutMs });
  if (answer.result?.resultType === undefined) return undefined;
  session.usual = LISTS.tools.method;
  return answer;
}

/** Settles the session's `usual` request: the first list that it declares, if that works and is small. */
async function firstRequest(session: Session): Promise<{ first: Answer; largePage?: Answer }> {
  const list = Object.values(LISTS).find(({ capability }) => session.capabilities[capability]);
  const listed = list && (await session.request(list.method));
  const largePage = listed?.ok && isLarge(listed) ? listed : undefined;
  const instead = largePage && (await session.request(session.usual));
  if (instead?.ok) return { first: instead, largePage };
  if (listed && (listed.ok || session.wire.dead)) {
    session.usual = list.method;
    return { first: listed, largePage };
  }
  const plain = await session.request(session.usual);
  return { first: plain.ok ? plain : (listed ?? plain) };
}
