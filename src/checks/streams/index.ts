import type { Area } from "../../engine/catalogue.ts";
import { streamClauses } from "./clauses.ts";
import { closedAfterAnswer } from "./closed-after-answer.ts";
import { delivery } from "./delivery.ts";
import { endpointEvent } from "./endpoint-event.ts";
import { eventIdsUnique, replayOwnStream } from "./event-ids.ts";
import { eventsHoldMessages, noEmptyEvents, primed, streamAnswered, unbuffered } from "./events.ts";
import { idle } from "./idle.ts";
import { getUnrelated, noBroadcast, noResponseOnGet, related } from "./routing.ts";

export const area: Area = {
  clauses: [streamClauses],
  checks: [
    closedAfterAnswer,
    delivery,
    idle,
    eventsHoldMessages,
    noEmptyEvents,
    primed,
    unbuffered,
    streamAnswered,
    noResponseOnGet,
    getUnrelated,
    related,
    noBroadcast,
    eventIdsUnique,
    replayOwnStream,
    endpointEvent,
  ],
  faults: () => import("./faults.ts"),
  freedoms: () => import("./freedoms.ts"),
};
