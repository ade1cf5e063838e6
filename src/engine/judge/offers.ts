/** Gathers what a server offers from the traffic that passes. */
import type { MessageEvent, TranscriptEvent } from "../../capture/events.ts";
import type { CaptureHeader } from "../../capture/frames.ts";
import { Recent } from "../../capture/recent.ts";
import { refusalIn } from "../../capture/refusals.ts";
import type { Offers } from "../../results/offers.ts";
import { listFor, LISTS, type List, type ListName } from "../../spec/lists.ts";
import { META } from "../../spec/names.ts";
import { eraOf, isRevision, LEGACY, type Revision } from "../../spec/revisions.ts";
import { at, isObject, objectAt, stringAt, type JsonObject } from "../../wire/json.ts";
import type { Request } from "../../wire/jsonrpc.ts";

/** A longer list is not kept. */
const MAX_ENTRIES = 10_000;

function revisionAskedBy({ method, params }: Request): Revision | undefined {
  const asked =
    method === "initialize" ? at(params, "protocolVersion") : at(params, "_meta", META.version);
  return isRevision(asked) ? asked : undefined;
}

export class OfferCollector {
  readonly #asked = new Set<Revision>();
  readonly #spoken = new Set<Revision>();
  /** Answers such as a 401 or a 502 say nothing about the revision that was asked for. */
  readonly #unclear = new Set<Revision>();
  readonly #capabilities = new Map<Revision, JsonObject>();
  readonly #lists = new Map<ListName, { revision: string; entries: JsonObject[] }>();
  /** The entries so far, by the cursor that leads on from them. */
  readonly #pages = new Recent<string, JsonObject[]>(200);
  #name: string | undefined;

  constructor(private readonly source: CaptureHeader["source"]) {}

  saw(event: TranscriptEvent): void {
    if (event.type === "end" && event.sent?.kind === "messages") {
      const [request] = event.sent.messages;
      const asked = request?.kind === "request" && revisionAskedBy(request);
      const { response } = event.exchange;
      if (asked && (!response || refusalIn(event.exchange))) this.#unclear.add(asked);
    }
    if (event.type !== "message") return;
    const { from, message, answers, session } = event;
    if (from === "client") {
      const asked = message.kind === "request" && revisionAskedBy(message);
      if (asked) this.#asked.add(asked);
    } else if (message.kind === "result" && answers) {
      // Of several servers in one capture, the first is described.
      const name = stringAt(session.server.info, "name");
      this.#name ??= name;
      if (name === undefined || name === this.#name) this.#result(event, answers);
    }
  }

  /** Undefined if the server never gave a result. */
  get offers(): Offers | undefined {
    if (this.#spoken.size + this.#lists.size === 0) return undefined;
    const declared = [...this.#capabilities.values()];
    const lists = Object.values(LISTS).flatMap(({ member, capability }) => {
      const none = declared.length > 0 && declared.every((some) => !some[capability]);
      const entries = this.#lists.get(member)?.entries ?? (none ? [] : undefined);
      return entries ? [[member, entries] as const] : [];
    });
    return {
      revisions: [...this.#spoken].sort(),
      refusedRevisions: this.#refused(),
      capabilities: Object.fromEntries(
        [...this.#capabilities].sort(([a], [b]) => a.localeCompare(b)),
      ),
      ...Object.fromEntries(lists),
    };
  }

  #refused(): Revision[] {
    const refused = [...this.#asked].filter(
      (one) => !this.#spoken.has(one) && !this.#unclear.has(one),
    );
    // A server that turns a version down offers its newest, so it speaks none beyond that.
    const newest = LEGACY.findLastIndex((one) => this.#spoken.has(one));
    const beyond = LEGACY.slice(newest + 1);
    const implied = refused.some((one) => beyond.includes(one)) ? beyond : [];
    return [...new Set([...refused, ...implied])].sort();
  }

  #result({ message, revision, assumed }: MessageEvent, request: Request): void {
    const result = objectAt(message.value, "result");
    const greets = request.method === "initialize" || request.method === "server/discover";
    const capabilities = greets ? objectAt(result, "capabilities") : undefined;
    // A legacy server may answer a modern request without speaking its revision.
    const speaks =
      revision && (eraOf(revision) === "legacy" || at(result, "resultType") !== undefined);
    if (speaks && !assumed) {
      this.#spoken.add(revision);
      if (capabilities && !this.#capabilities.has(revision))
        this.#capabilities.set(revision, capabilities);
    }
    const list = listFor(request.method);
    if (list && result) this.#page(list, request, result, speaks ? revision : "");
  }

  #page({ member }: List, request: Request, result: JsonObject, revision: string): void {
    const cursor = stringAt(request.params, "cursor");
    const keyOf = (text: string) => `${revision} ${member} ${text}`;
    const earlier = cursor === undefined ? [] : this.#pages.get(keyOf(cursor));
    const page = result[member];
    if (!earlier || !Array.isArray(page) || earlier.length + page.length > MAX_ENTRIES) return;
    // Icons are large, and no user depends on one.
    const entries = [
      ...earlier,
      ...page.filter(isObject).map((entry) => ({ ...entry, icons: undefined })),
    ];
    const next = stringAt(result, "nextCursor");
    if (next) return void this.#pages.set(keyOf(next), entries);
    // `check` goes on to list as other kinds of client, so its first list is the one to compare.
    const known = this.#lists.get(member);
    const keepsFirst = this.source === "check" && known && known.revision >= revision;
    if (!keepsFirst) this.#lists.set(member, { revision, entries });
  }
}
