import type { JsonObject } from "../../wire/json.ts";
import type { ByHandStyle } from "../reduce/by-hand.ts";
import type { Replays } from "../play/replays.ts";
import type { ReplayScript } from "../play/script.ts";
import type { Symptom } from "../outcome/symptom.ts";

export interface ReplaySetup {
  replays: Replays;
  /** To the same server, without the proxy. */
  behind?: Replays;
  script: ReplayScript;
  style: ByHandStyle;
  /** What the file shows. */
  recorded: Symptom;
  capabilities?: JsonObject;
  /** A harmless request stands in for the failing one, so only the same failure counts. */
  standIn: boolean;
  /** The checks that the client fails in the file. */
  broken: string[];
  /** The file does not show how header names were spelled. */
  caseUnknown: boolean;
  repeat?: number;
}
