/** Finds out which eras and revisions a server speaks, and starts work on each as it is found. */
import { foundSse, gotNoStream, mayBeSse } from "../../client/connect.ts";
import type { Dialer, DialOptions } from "../../client/dialer.ts";
import {
  makeContact,
  makeLegacyContact,
  makeModernContact,
  type Contact,
  type Opener,
} from "../../client/greeting.ts";
import { sleep } from "../../client/link.ts";
import type { Session } from "../../client/session.ts";
import { eraOf, LATEST, REVISIONS, type Revision } from "../../spec/revisions.ts";
import type { CheckOptions } from "./options.ts";
import type { Launcher } from "./launcher.ts";

/** How long a modern probe may lag behind the request that was sent after it. */
const OUT_OF_ORDER_MS = 300;

export interface EraContacts {
  legacy?: Contact;
  modern?: Contact;
}

export class Survey {
  readonly found: EraContacts = {};

  constructor(
    private readonly dialer: Dialer,
    private readonly launcher: Launcher,
    /** Takes over a contact that speaks, and closes its session in the end. */
    private readonly begin: (contact: Contact) => void,
  ) {}

  async run(wanted: CheckOptions["revision"]): Promise<void> {
    const only = wanted === "all" ? undefined : wanted;
    if (this.dialer.transport === "stdio") await this.#overStdio(only);
    else await this.#overHttp(only);
  }

  /** The older revisions that the server accepts, one after another. */
  async *older(): AsyncGenerator<Contact> {
    for (const newest of [this.found.modern, this.found.legacy]) {
      if (!newest?.speaks) continue;
      const { era, revision: spoken } = newest.session;
      for (const revision of REVISIONS.filter(
        (other) => eraOf(other) === era && other < spoken,
      ).reverse()) {
        const contact = await makeContact(this.launcher.open, revision);
        if (contact.speaks && contact.session.revision === revision) yield contact;
        else await contact.session.close();
      }
    }
  }

  async #overHttp(only: Revision | undefined): Promise<void> {
    const { found, dialer } = this;
    const { open } = this.launcher;
    const modernWanted = !only || eraOf(only) === "modern";
    // One after the other: some legacy servers bind themselves to the first request that they get.
    found.legacy = await this.#legacy(only);
    const { speaks, session } = found.legacy;
    const unreachable = session.greeting?.status === undefined;
    if (modernWanted && !unreachable && !dialer.outbox.exhausted) {
      found.modern = await this.#modern(open, only, !speaks);
    }
    if (!speaks && !found.modern?.speaks && mayBeSse(session)) {
      dialer.transport = "sse";
      let old = await this.#legacy(only);
      // One slow answer may be the network's.
      if (gotNoStream(old.session)) {
        await old.session.close();
        old = await this.#legacy(only);
      }
      if (foundSse(old.session)) found.legacy = old;
      else dialer.transport = "http";
    }
    if (!found.legacy.speaks && !found.modern?.speaks && dialer.transport === "http") {
      const respelt = unreachable ? undefined : await this.#legacy(only, true);
      if (respelt?.speaks) found.legacy = respelt;
    }
    await this.#beginOrClose(found.legacy, only);
    if (found.modern) await this.#beginOrClose(found.modern, only);
  }

  async #overStdio(only: Revision | undefined): Promise<void> {
    const { found } = this;
    // Every server answers `initialize` somehow, while a modern probe may kill a legacy one.
    const legacy = (found.legacy = await this.#legacy(only));
    await this.#beginOrClose(legacy, only);
    const failure = legacy.session.greeting?.failure;
    if (only && eraOf(only) === "legacy") return;
    if (failure && failure.kind !== "exited" && !only) return;
    // A process that ends without a word may be a modern server that dies of `initialize`.
    const open = legacy.speaks ? this.#openWithFallback : this.launcher.open;
    found.modern = await this.#modern(open, only);
    await this.#beginOrClose(found.modern, only);
  }

  #legacy(only: Revision | undefined, insist = false): Promise<Contact> {
    const { open } = this.launcher;
    return only && eraOf(only) === "legacy"
      ? makeContact(open, only, insist)
      : makeLegacyContact(open, insist);
  }

  #modern(open: Opener, only: Revision | undefined, insist = false): Promise<Contact> {
    return only ? makeContact(open, only, insist) : makeModernContact(open, insist);
  }

  async #beginOrClose(contact: Contact, only: Revision | undefined): Promise<void> {
    if (contact.speaks && (!only || contact.session.revision === only)) this.begin(contact);
    else await contact.session.close();
  }

  /** Probes a server that we know to be legacy at least, and that may never answer the probe. */
  readonly #openWithFallback: Opener = async (revision, options) => {
    let silent = false;
    const session = await this.launcher.launch(async (more: DialOptions) => {
      const probed = await this.dialer.dial(revision, options);
      const limit = more.greetMs ?? this.dialer.startTimeoutMs;
      const greeting = probed.greet(limit);
      const patience = 2 * (this.launcher.startMs ?? 0) + OUT_OF_ORDER_MS;
      silent = !(await probed.until(() => probed.heard || probed.wire.dead, patience));
      if (silent && !probed.wire.dead) await sendInitialize(probed, greeting, limit);
      await greeting;
      return probed;
    });
    if (!silent || !session.ready) return session;
    // It was only slow, and our `initialize` may since have turned it to the legacy era.
    await session.close();
    return this.launcher.open(revision, options);
  };
}

/** Sends `initialize`, whose answer shows that the process is up and has passed the probe by. */
async function sendInitialize(
  session: Session,
  greeting: Promise<unknown>,
  limit: number,
): Promise<void> {
  const draft = session.draftRequest("initialize", {});
  if (draft.message) draft.message.params = session.handshake(LATEST.legacy);
  const answer = session.dispatch(draft);
  const stop = new AbortController();
  const passed = answer.until(() => false, limit).then(() => sleep(OUT_OF_ORDER_MS, stop.signal));
  const answered = await Promise.race([greeting.then(() => true), passed.then(() => false)]);
  stop.abort();
  if (!answered) await session.close();
}
