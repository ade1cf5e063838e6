/** One more session, which experiments take in turns for what would disturb the shared one. */
import type { Session } from "../../client/session.ts";
import type { ExperimentContext } from "../experiment.ts";

interface Spare {
  session?: Session;
  /** Settles when its latest user is done. */
  free: Promise<unknown>;
}

/** A user that ends the session closes it, and the next user then gets a new one. */
export async function inSpareSession<T>(
  context: ExperimentContext,
  use: (session: Session) => Promise<T>,
): Promise<T> {
  const spare = await context.once<Spare>("spare session", () =>
    Promise.resolve({ free: Promise.resolve() }),
  );
  const turn = spare.free.then(async () => {
    if (!spare.session?.ready || spare.session.closing) {
      spare.session = await context.open({ kept: true });
    }
    return use(spare.session);
  });
  spare.free = turn.catch(() => {});
  return turn;
}
