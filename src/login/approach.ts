/** Asks a server for a list, to see whether it lets us in. */
import type { HttpExchange } from "../capture/exchange.ts";
import type { Answer } from "../client/answer.ts";
import { mayBeSse } from "../client/connect.ts";
import { Dialer } from "../client/dialer.ts";
import type { LinkOptions } from "../client/link.ts";
import { firstList } from "../client/oauth/discovery.ts";
import { problemOf } from "../client/problem.ts";
import type { HttpTarget } from "../client/target.ts";
import type { Problem } from "../results/run.ts";
import { LATEST, type Revision } from "../spec/revisions.ts";

export type Approach =
  | { kind: "admitted"; revision: Revision }
  /** A 401 or a 403. */
  | { kind: "refused"; exchange: HttpExchange; answer?: Answer }
  | { kind: "failed"; problem: Problem };

const isRefusal = (status?: number) => status === 401 || status === 403;

/** Tries each era and transport. With `untilRefused`, the first 401 is all that we came for. */
export async function approach(
  target: HttpTarget,
  options: LinkOptions,
  untilRefused = false,
): Promise<Approach> {
  const dialer = new Dialer(target, options);
  let refused: Approach | undefined;
  let failed: Approach | undefined;
  const attempt = async (revision: Revision) => {
    const session = await dialer.open(revision);
    const answer = session.greeting && (await firstList(session));
    const exchange = answer?.exchange ?? session.opening[0];
    if (exchange?.transport === "http" && isRefusal(exchange.response?.status)) {
      refused = { kind: "refused", exchange, answer };
    } else if (session.ready) return { session, admitted: true };
    else if (dialer.transport === "http") failed = { kind: "failed", problem: problemOf(session) };
    return { session, admitted: false };
  };
  try {
    for (const revision of [LATEST.modern, LATEST.legacy]) {
      let { session, admitted } = await attempt(revision);
      if (session.era === "legacy" && mayBeSse(session)) {
        dialer.transport = "sse";
        ({ session, admitted } = await attempt(revision));
      }
      if (admitted) return { kind: "admitted", revision: session.revision };
      if (session.greeting?.failure || (untilRefused && session.latest?.status === 401)) break;
    }
  } finally {
    await dialer.close();
  }
  const outcome = refused ?? failed;
  if (!outcome) throw new Error("No session was tried");
  return outcome;
}
