import { describe } from "vitest";
import { NODE_CLIENTS } from "../support/clients/index.js";
import { worksThroughRecord } from "../support/clients/suite.js";

describe.each(Object.entries(NODE_CLIENTS))("%s works through record", (name, client) => {
  worksThroughRecord(client, name.endsWith("auto") ? "2026-07-28" : "2025-11-25");
});
