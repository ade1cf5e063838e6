import type { Rule } from "../../../engine/rule.ts";
import { missingField, ping, unknownMethod, unknownVersion } from "./errors.ts";
import { mismatchRefused, missingRefused } from "./mirrored.ts";
import { paramMismatchRefused, paramMissingRefused } from "./mirrored.ts";
import { endedSession, getStream, notificationAccepted } from "./statuses.ts";

export const obligationRules: Rule[] = [
  unknownVersion,
  unknownMethod,
  missingField,
  ping,
  mismatchRefused,
  missingRefused,
  paramMismatchRefused,
  paramMissingRefused,
  notificationAccepted,
  getStream,
  endedSession,
];
