/** The transport-free heart of the kit: text in, text out. */
import { ERROR } from "../../spec/names.ts";
import { has, MODERN } from "../../spec/revisions.ts";
import { at, parseJson, type Json, type JsonObject } from "../../wire/json.ts";
import { toMessage, type Message } from "../../wire/jsonrpc.ts";
import { spellingAt } from "../../wire/spelling.ts";
import type { ServerDefinition } from "./definition.ts";
import { dispatch, failure } from "./dispatch.ts";
import { nest, type Context, type Layer, type ReplyRoute } from "./layer.ts";
import { isModern, newest } from "./modern.ts";
import { errorResponse, isId, notification } from "./rpc.ts";
import type { ServerSession } from "./session.ts";

export type ListKind = "tools" | "prompts" | "resources";

/** An open `subscriptions/listen` request. */
export interface ServerSubscription {
  /** What the server agreed to send. */
  filter: JsonObject;
  notify(method: string, params?: JsonObject): void;
  /** Ends it gracefully. */
  end(): void;
}

export interface Reply {
  /** The response, as text; none for a notification or a cancelled request. */
  texts: string[];
  status: number;
}

export class Server {
  readonly sessions = new Set<ServerSession>();
  readonly subscriptions = new Set<ServerSubscription>();

  constructor(
    readonly definition: ServerDefinition,
    readonly layers: readonly Layer[] = [],
  ) {
    for (const layer of [...layers].reverse()) layer.setup?.(definition);
  }

  /** Handles one line or one HTTP body. */
  async receive(text: string, route: ReplyRoute): Promise<Reply> {
    const parsed = parseJson(text);
    if (!parsed.ok) return this.refuse(route, null, ERROR.parse, `Not JSON: ${parsed.detail}`);
    if (!Array.isArray(parsed.value)) return this.#one(parsed.value, route, text);
    const revision = route.session?.revision;
    if (!revision || !has(revision, "batches") || parsed.value.length === 0) {
      return this.refuse(route, null, ERROR.invalidRequest, "Send one message, not an array.");
    }
    const replies = await Promise.all(
      parsed.value.map(async (item) =>
        at(item, "method") === "initialize"
          ? this.refuse(route, idOf(item), ERROR.invalidRequest, "Send initialize by itself.")
          : this.#one(item, route),
      ),
    );
    const texts = replies.flatMap((reply) => reply.texts);
    return { texts: texts.length > 0 ? [`[${texts.join(",")}]`] : [], status: 200 };
  }

  /** The error for input that never became a request. */
  refuse(route: ReplyRoute, id: Json | undefined, code: number, message: string): Reply {
    return { texts: spell(errorResponse(id, code, message), this.context(route)), status: 400 };
  }

  context(route: ReplyRoute, message?: Message): Context {
    const modern = isModern(this.definition, message, route);
    const context: Context = {
      ...route,
      server: this,
      revision: modern ? newest(this.definition, MODERN) : route.session?.revision,
      request: message?.kind === "request" ? message : undefined,
      send: (outgoing) => spell(outgoing, context).forEach((text) => route.deliver(text)),
    };
    return context;
  }

  /** Sends a legacy client a message that belongs to no request of its own. */
  push(session: ServerSession, message: JsonObject): void {
    if (session.route && !session.ended.aborted) this.context(session.route).send(message);
  }

  listChanged(kind: ListKind): void {
    if (at(this.definition.capabilities, kind, "listChanged") !== true) return;
    const method = `notifications/${kind}/list_changed`;
    for (const session of this.sessions) {
      if (session.initialized) this.push(session, notification(method));
    }
    for (const subscription of this.subscriptions) {
      if (subscription.filter[`${kind}ListChanged`]) subscription.notify(method);
    }
  }

  resourceUpdated(uri: string): void {
    const method = "notifications/resources/updated";
    for (const session of this.sessions) {
      if (session.subscribed.has(uri)) this.push(session, notification(method, { uri }));
    }
    for (const subscription of this.subscriptions) {
      const uris = subscription.filter.resourceSubscriptions;
      if (Array.isArray(uris) && uris.includes(uri)) subscription.notify(method, { uri });
    }
  }

  /** Keeps a session until it ends. */
  adopt(session: ServerSession): void {
    this.sessions.add(session);
    session.ended.addEventListener("abort", () => this.sessions.delete(session));
  }

  /** Ends subscriptions and sessions, leaving a moment for their last messages to go out. */
  async close(): Promise<void> {
    for (const subscription of this.subscriptions) subscription.end();
    await new Promise(setImmediate);
    for (const session of this.sessions) session.end();
    await new Promise(setImmediate);
  }

  async #one(value: Json, route: ReplyRoute, source?: string): Promise<Reply> {
    const message = toMessage(value);
    if (!message) return this.refuse(route, idOf(value), ERROR.invalidRequest, "Not a message.");
    const context = this.context(route, message);
    const handle = nest<Message, Promise<JsonObject | undefined>>(
      this.layers,
      (inner) => dispatch(inner, context),
      (layer, next) => layer.message && (async (inner) => layer.message?.(inner, next, context)),
    );
    const response = await handle(message).catch((error) => failure(idOf(value), error, context));
    if (!response) return { texts: [], status: 202 };
    const texts = spell(response, context).map((text) => withExactId(text, value, source));
    return { texts, status: (response.error !== undefined && context.status) || 200 };
  }
}

function idOf(value: Json): Json {
  const id = at(value, "id");
  return isId(id) ? id : null;
}

/** The texts that go out for a message, once the layers have had their say. */
export function spell(message: JsonObject, context: Context): string[] {
  const { layers } = context.server;
  const edits = layers.filter((layer) => layer.outgoing !== undefined);
  // The layers edit a copy, since results share their parts with the definition.
  const first = edits.length > 0 ? (JSON.parse(JSON.stringify(message)) as JsonObject) : message;
  return edits
    .reduceRight((all, layer) => all.flatMap((m) => layer.outgoing?.(m, context) ?? [m]), [first])
    .map((m) =>
      layers.reduceRight((text, layer) => layer.text?.(text, context) ?? text, JSON.stringify(m)),
    );
}

/** A double cannot hold every integer, so an id beyond its range is echoed as it was spelt. */
function withExactId(text: string, request: Json, source: string | undefined): string {
  const id = at(request, "id");
  if (typeof id !== "number" || Math.abs(id) <= Number.MAX_SAFE_INTEGER || !source) return text;
  return text.replace(`"id":${JSON.stringify(id)}`, `"id":${spellingAt(source, ["id"])}`);
}
