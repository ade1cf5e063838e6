import type { Activity } from "../../../engine/experiment.ts";
import { batchReceived } from "./batches.ts";
import { strayCancellation } from "./cancellation.ts";
import { closedAfterAnswer, exitsOnEof } from "./endings.ts";
import { extraResponseIgnored, responsesValidated, stateDistrusted } from "./round-trips.ts";
import { anyRequestFirst, cursorPortable } from "./statelessness.ts";
import { streams } from "./streams.ts";
import { listenServed } from "./subscriptions.ts";

export const protocolActivities: Activity[] = [
  listenServed,
  streams,
  closedAfterAnswer,
  anyRequestFirst,
  cursorPortable,
  exitsOnEof,
  extraResponseIgnored,
  responsesValidated,
  stateDistrusted,
  strayCancellation,
  batchReceived,
];
