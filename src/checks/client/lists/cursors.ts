/** How a client treats cursors. */
import type { MessageEvent, SessionState } from "../../../capture/events.ts";
import { Recent } from "../../../capture/recent.ts";
import type { Breach } from "../../../engine/check.ts";
import type { Rule } from "../../../engine/rule.ts";
import { listFor, type List } from "../../../spec/lists.ts";
import { brief, stringAt } from "../../../wire/json.ts";
import { resultFor } from "../../common/features.ts";
import { pointAt } from "../../common/json-evidence.ts";
import { paginationClauses } from "../../pagination/clauses.ts";

const CURSORS_KEPT = 10_000;
const UNFOLLOWED_KEPT = 1000;

/** The list that a message asks for or holds, and the cursor that it sends or gives out. */
function cursorIn(event: MessageEvent): { list: List; cursor: string | undefined } | undefined {
  const { message, answers } = event;
  const list = listFor(message.kind === "request" ? message.method : answers?.method);
  if (!list) return undefined;
  const cursor =
    event.from === "client"
      ? stringAt(message.value, "params", "cursor")
      : stringAt(resultFor(event, list.method), "nextCursor");
  return { list, cursor };
}

export const cursorOpaque: Rule = {
  id: "client/cursor-opaque",
  title: "Cursors go back as they came",
  headline: "A cursor goes back changed",
  party: "client",
  clause: paginationClauses.opaque,
  covers: [paginationClauses.sessionBound],
  fix: "Send only a nextCursor from this session, unchanged, and no cursor for the first page.",
  watch(tally) {
    const own = new WeakMap<SessionState, Recent<string, true>>();
    const anyones = new Recent<string, true>(CURSORS_KEPT);
    const whole = tally.capture.source !== "har" && tally.capture.source !== "text";
    return {
      only: ({ method }) => listFor(method) !== undefined,
      message(event) {
        const { cursor, list } = cursorIn(event) ?? {};
        if (cursor === undefined || !list) return;
        const { session } = event;
        const given = own.get(session) ?? new Recent<string, true>(CURSORS_KEPT);
        own.set(session, given);
        if (event.from === "server") {
          given.set(cursor, true);
          anyones.set(cursor, true);
          return;
        }
        // Only a legacy session limits the life of a cursor.
        const bounded = session.era === "legacy" && session.sawStart && !session.ambiguous;
        if ((bounded ? given : anyones).get(cursor)) return tally.saw(event);
        if (!(bounded && whole) && tally.capture.source !== "probe") {
          return tally.unsure(event, "The cursor may come from traffic that the capture lacks.");
        }
        const kept = anyones.get(cursor);
        tally.saw(event, {
          ...pointAt(event, ["params", "cursor"]),
          message: `The client sent ${list.method} the cursor ${brief(cursor)}, which ${kept ? "it was given in another session" : "the server never gave it"}.`,
          clause: kept && paginationClauses.sessionBound,
        });
      },
    };
  },
};

interface Unfollowed {
  event: MessageEvent;
  list: List;
  cursor: string;
  /** The client made another request, so it was still there to read on. */
  wentOn: boolean;
}

function stoppedAt({ event, list, cursor }: Unfollowed): Breach {
  const empty = cursor === "";
  return {
    ...pointAt(event, ["result", "nextCursor"]),
    assertion: undefined,
    message: `The client never asked ${list.method} for the page after the ${empty ? "empty cursor" : `cursor ${brief(cursor)}`}.`,
    clause: empty ? paginationClauses.emptyIsCursor : undefined,
  };
}

export const cursorFollowed: Rule = {
  id: "client/cursor-followed",
  title: "The client reads every page",
  headline: "The client does not read every page",
  observes: "pagination",
  party: "client",
  clause: paginationClauses.followed,
  covers: [paginationClauses.emptyIsCursor],
  // A client may stop early because it has seen enough.
  atMost: "warn",
  fix: "Ask for the next page for as long as the result has a nextCursor, even an empty one.",
  explainedBy: [cursorOpaque.id],
  watch(tally) {
    const open = new Map<SessionState, Map<List, Unfollowed>>();
    return {
      message(event) {
        const { session, message } = event;
        const { cursor, list } = cursorIn(event) ?? {};
        const lists = open.get(session);
        if (event.from === "server") {
          if (!list || cursor === undefined || (!lists && open.size >= UNFOLLOWED_KEPT)) return;
          const wentOn = lists?.get(list)?.wentOn ?? false;
          open.set(
            session,
            (lists ?? new Map<List, Unfollowed>()).set(list, { event, list, cursor, wentOn }),
          );
        } else if (lists && message.kind === "request") {
          if (list && cursor !== undefined && lists.delete(list)) tally.saw(event);
          for (const each of lists.values()) each.wentOn ||= !list || list === each.list;
          if (lists.size === 0) open.delete(session);
        }
      },
      finish() {
        for (const each of [...open.values()].flatMap((lists) => [...lists.values()])) {
          // A server of our own was there until the client left, but a recording can be cut short.
          if (each.wentOn || tally.capture.source === "probe")
            tally.saw(each.event, stoppedAt(each));
          else
            tally.unsure(
              each.event,
              "The traffic ends before the client could ask for the next page.",
            );
        }
      },
    };
  },
};
