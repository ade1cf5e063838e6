/** The two ways to a server, and what stands in the one but not in the other. */
import type { Answer } from "../../client/answer.ts";
import { proxyIn, settingFor, type DeploymentFault } from "../../client/deployment.ts";
import { Dialer } from "../../client/dialer.ts";
import { setHeader } from "../../client/draft.ts";
import { gist } from "../../client/gist.ts";
import type { Session } from "../../client/session.ts";
import type { ExperimentContext } from "../../engine/experiment.ts";
import { inconclusive, EndAttempt } from "../../engine/outcome.ts";

/** Real clients accept compression, and a proxy that compresses a stream often holds it back. */
export const asRealClientsDo = setHeader("Accept-Encoding", "gzip");

export interface Paths<T> {
  given: T;
  /** With `--direct`. */
  direct?: T;
  /** Known from the greetings, since a stream that is held back may bring no headers at all. */
  proxy: Intermediary | undefined;
}

/** Makes the same measurement on each path, at the same time. */
export async function onEachPath<T>(
  context: ExperimentContext,
  measure: (session: Session, label: string) => Promise<T>,
): Promise<Paths<T>> {
  const { direct: url, signal, timeoutMs } = context.options;
  const session = ready(await context.open(), "The server");
  if (url === undefined) {
    return {
      given: await measure(session, context.revision),
      proxy: intermediaryIn(session.greeting),
    };
  }
  // Its traffic is only the control, so it stays out of what the rules judge.
  const dialer = new Dialer({ ...context.target, url }, { signal, timeoutMs });
  try {
    const other = ready(await dialer.open(context.revision), "The --direct URL");
    const [given, direct] = await Promise.all([
      measure(session, `${context.revision}, proxied`),
      measure(other, `${context.revision}, direct`),
    ]);
    return { given, direct, proxy: intermediaryIn(session.greeting, other.greeting) };
  } finally {
    await dialer.close();
  }
}

function ready(session: Session, who: string): Session {
  if (session.ready) return session;
  const got = session.greeting ? gist(session.greeting) : "nothing";
  throw new EndAttempt(inconclusive(`${who} answered our first request with ${got}.`));
}

export interface Intermediary {
  name: string;
  /** The settings that stop it from holding events back, and from cutting a quiet stream. */
  unbuffer: string;
  outwait: string;
}

/** What names itself in the answer on the given path, and not on the direct one. */
function intermediaryIn(given?: Answer, direct?: Answer): Intermediary | undefined {
  const name = proxyIn(given?.headers ?? [], direct?.headers);
  if (!direct && name === undefined) return undefined;
  const setting = (fault: DeploymentFault) => settingFor(fault, name).replace(/\.$/, "");
  return {
    name: name ?? "an intermediary that does not name itself",
    unbuffer: setting("buffering"),
    outwait: setting("timeout"),
  };
}
