/** The two ways to a server, and what stands in the one but not in the other. */
import type { Answer } from "../../client/answer.ts";
import { Dialer } from "../../client/dialer.ts";
import { setHeader } from "../../client/draft.ts";
import { gist } from "../../client/gist.ts";
import type { Session } from "../../client/session.ts";
import type { ExperimentContext } from "../../engine/experiment.ts";
import { inconclusive, EndAttempt } from "../../engine/outcome.ts";
import { header, headerValues } from "../../wire/headers.ts";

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

const KNOWN: [RegExp, Intermediary][] = [
  [
    /nginx|openresty/i,
    {
      name: "nginx",
      unbuffer: "In nginx, set `proxy_buffering off;` for this location",
      outwait: "In nginx, raise `proxy_read_timeout` for this location",
    },
  ],
  [
    /caddy/i,
    {
      name: "Caddy",
      unbuffer:
        "In Caddy, keep `encode` off this route, remove `buffer_responses` or `response_buffers`, and set `flush_interval -1` in `reverse_proxy`",
      outwait:
        "In Caddy, raise or remove `read_timeout` in the `transport http` block of `reverse_proxy`",
    },
  ],
];

/** What names itself in the answer on the given path, and not on the direct one. */
function intermediaryIn(given?: Answer, direct?: Answer): Intermediary | undefined {
  const marks = (answer?: Answer) =>
    ["server", "via"].flatMap((name) => headerValues(answer?.headers ?? [], name));
  const added = marks(given).filter((mark) => !marks(direct).includes(mark));
  const known = KNOWN.find(([pattern]) => added.some((mark) => pattern.test(mark)));
  if (known) return known[1];
  // Without a control, `Server` may be the server's own. Only a proxy writes `Via`.
  const mark = direct ? added[0] : header(given?.headers ?? [], "via");
  if (!direct && mark === undefined) return undefined;
  return {
    name:
      mark === undefined
        ? "an intermediary that does not name itself"
        : `the intermediary "${mark.slice(0, 40)}"`,
    unbuffer: "Turn off response buffering and compression for text/event-stream in the proxy",
    outwait: "Raise the proxy's idle or read timeout for this route",
  };
}
