import type { Rule } from "../../../engine/rule.ts";
import * as eras from "./eras.ts";
import * as handshake from "./handshake.ts";
import * as http from "./http.ts";
import * as ids from "./ids.ts";
import * as metadata from "./metadata.ts";
import * as negotiated from "./negotiated.ts";
import * as roundTrips from "./round-trips.ts";
import * as sessions from "./sessions.ts";
import * as streams from "./streams.ts";

export const clientRules: Rule[] = [
  handshake,
  negotiated,
  ids,
  http,
  sessions,
  streams,
  metadata,
  eras,
  roundTrips,
].flatMap((file) => Object.values<Rule>(file));
