/** What the rules found in an answer that may have stopped the client. */
import type { Result } from "../../results/result.ts";
import { distinct } from "../read/breaches.ts";
import type { SessionFile } from "../read/session-file.ts";
import type { Turn } from "../read/turns.ts";

/** Findings short of a broken MUST at which published clients are known to stop. */
const STOPS_CLIENTS =
  /^(tools\/(schema-(?!dialect)|structured-(?!as-text)|name-syntax)|pagination\/|shape\/|content\/|hosts\/|lists\/unique-entries|streams\/(no-empty-events|endpoint-event|events-hold-messages))/;

/** The gravest first. */
export function flawsIn(turn: Turn, { breaches }: SessionFile): Result[] {
  const own = breaches.filter((breach) => breach.turn === turn && breach.result.party === "server");
  return distinct(own).filter(
    ({ check, verdict }) => verdict === "fail" || STOPS_CLIENTS.test(check),
  );
}
