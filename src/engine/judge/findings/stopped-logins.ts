/** Logins that did not get the client in. */
import type { Finding } from "../../../results/findings.ts";
import type { Result } from "../../../results/result.ts";
import { blameFor } from "../login/blame.ts";
import { partyWords } from "../login/parties.ts";
import { stopIn } from "../login/stop.ts";
import type { LoginTrails } from "../login/trail.ts";

export function stoppedLogins(trails: LoginTrails, results: readonly Result[]): Finding[] {
  return trails.all().flatMap((trail) => {
    const stop = stopIn(trail);
    if (!stop) return [];
    const blame = blameFor(stop, results);
    const number = stop.refusal?.exchange.number;
    return {
      kind: "fingerprint",
      id: "login-stopped",
      message: stop.summary,
      pointsAt: `${partyWords(blame)}. ${blame.reason} ${blame.fix}`,
      exchanges: number === undefined ? undefined : [number],
    };
  });
}
