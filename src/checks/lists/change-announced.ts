/** A change to a list is announced, if the client was listening all the while. */
import type { MessageEvent, SessionState } from "../../capture/events.ts";
import { listAll } from "../../client/lists.ts";
import type { RuleTraffic } from "../../engine/experiment.ts";
import type { Rule } from "../../engine/rule.ts";
import { LISTS } from "../../spec/lists.ts";
import { META } from "../../spec/names.ts";
import { LEGACY } from "../../spec/revisions.ts";
import { at, type Json } from "../../wire/json.ts";
import { announced, authorizationIn, declares } from "../common/features.ts";
import { followPages } from "../common/pages.ts";
import { calls, prompts, reads } from "../common/samples.ts";
import { promptClauses } from "../prompts/clauses.ts";
import { resourceClauses } from "../resources/clauses.ts";
import { toolClauses } from "../tools/clauses.ts";
import { Changes } from "./changes.ts";

/** Shows the rules whether our use changed a list, which a server with `listChanged` has to announce. */
export const secondReading: RuleTraffic = {
  transports: ["stdio", "sse"],
  revisions: LEGACY,
  async run(context) {
    if (context.options.quick) return;
    await Promise.all([reads(context), prompts(context), calls(context)]);
    for (const { member, capability } of [LISTS.tools, LISTS.resources, LISTS.prompts]) {
      const complete = (await context.list(member)).ended === "complete";
      if (complete && declares(context.capabilities, capability, "listChanged"))
        await listAll(context.session, member);
    }
  },
};

const CLAUSES = {
  tools: toolClauses.changeAnnounced,
  prompts: promptClauses.changeAnnounced,
  resources: resourceClauses.changeAnnounced,
};

/** Follows the latest `subscriptions/listen` of each modern session. */
class Listeners {
  readonly #acknowledged = new WeakMap<SessionState, MessageEvent>();

  hear(event: MessageEvent): void {
    const { session, message, answers } = event;
    if (session.era === "legacy") return;
    if (announced(event) === "notifications/subscriptions/acknowledged") {
      this.#acknowledged.set(session, event);
    }
    const cancels = message.kind === "notification" && message.method === "notifications/cancelled";
    const ended = cancels ? message.params?.requestId : answers?.id;
    if (ended !== undefined && ended === this.#idIn(session)) this.#acknowledged.delete(session);
  }

  /** Names the unbroken way on which the server could tell this client of the list, if there is one. */
  wayFor({ session, exchange }: MessageEvent, capability: string): string | undefined {
    // Over legacy HTTP a server need not offer a stream at all.
    if (session.era === "legacy") return session.transport === "http" ? undefined : capability;
    const listen = this.#acknowledged.get(session);
    const wanted = at(listen?.message.value, "params", "notifications", `${capability}ListChanged`);
    if (!listen || !wanted || (listen.exchange.transport === "http" && listen.exchange.ending))
      return undefined;
    const sameUser = authorizationIn(listen.exchange) === authorizationIn(exchange);
    return sameUser ? `${capability} ${listen.at}` : undefined;
  }

  #idIn(session: SessionState): Json | undefined {
    return at(
      this.#acknowledged.get(session)?.message.value,
      "params",
      "_meta",
      META.subscriptionId,
    );
  }
}

export const changeAnnounced: Rule = {
  id: "lists/change-announced",
  title: "A change to a list is announced",
  headline: "A list changes without a notification",
  party: "server",
  clause: CLAUSES.tools,
  covers: [CLAUSES.prompts, CLAUSES.resources],
  fix: "Send the list_changed notification after each change, or do not declare listChanged.",
  traffic: secondReading,
  watch(tally) {
    const pagesIn = followPages();
    const listeners = new Listeners();
    const changes = new Changes(tally);
    return {
      message(event) {
        listeners.hear(event);
        const changed = announced(event)?.match(/^notifications\/(\w+)\/list_changed$/)?.[1];
        if (changed) return changes.announced(event, listeners.wayFor(event, changed) ?? changed);
        const [page] = pagesIn(event) ?? [];
        if (
          !page?.walk.fromStart ||
          page.next !== undefined ||
          page.list === LISTS.resourceTemplates
        )
          return;
        const { capability, method } = page.list;
        const promised = declares(
          event.session.server.capabilities ?? {},
          capability,
          "listChanged",
        );
        const way = promised && listeners.wayFor(event, capability);
        if (!way) return;
        changes.read(event, way, page.walk.depths.keys(), {
          message: `${method} changed between two readings, and no list_changed notification came.`,
          clause: CLAUSES[capability],
        });
      },
      finish: () => changes.finish(),
    };
  },
};
