/** Stands in for the user of a client that prints the address at which to log in. */
import type { ScenarioRun } from "../../../../engine/probe/scenario-run.ts";
import { originOf } from "../../../../server/oauth/messages.ts";
import type { Layer } from "../../../../server/kit/layer.ts";
import { isLoopback } from "../../../../wire/hosts.ts";
import { webUrl } from "../../../../wire/well-known.ts";

const LOOK_EVERY_MS = 100;
const LIMIT_MS = 5000;
const MOST_VISITS = 20;
/** What follows the address shows that all of it has been printed. */
const ADDRESS = /http:\/\/[\w.:/-]+\/authorize\?[\w%&=+.~*:/-]+(?=[^\w%&=+.~*:/-])/g;

/** It opens only our own authorization endpoint, and follows that only to this machine. */
async function visit(address: string): Promise<void> {
  const get = (url: string | URL) =>
    fetch(url, { redirect: "manual", signal: AbortSignal.timeout(LIMIT_MS) });
  const consent = await get(address);
  await consent.body?.cancel();
  const callback = webUrl(consent.headers.get("location"));
  if (callback && isLoopback(callback.hostname)) await (await get(callback)).body?.cancel();
}

/** `afterMs` is how long the client gets to open the address by itself. */
export function printedAddresses(scenarioRun: ScenarioRun, afterMs: number): Layer {
  const origins = new Set<string>();
  const opened = new Set<string>();
  const printedAt = new Map<string, number>();
  const look = () => {
    if (scenarioRun.ending || opened.size > MOST_VISITS) return clearInterval(timer);
    const { stdout, stderr } = scenarioRun.output;
    for (const [address] of `${stdout}\0${stderr}`.matchAll(ADDRESS)) {
      const url = webUrl(address);
      if (!url || !origins.has(url.origin) || opened.has(url.search)) continue;
      const since = printedAt.get(address) ?? performance.now();
      printedAt.set(address, since);
      // The client waits for us, so its silence is not its own.
      scenarioRun.lastHeardAt = performance.now();
      if (performance.now() - since < afterMs) continue;
      opened.add(url.search);
      // A callback that does not answer shows as a login that goes no further.
      visit(address).catch(() => {});
    }
  };
  const timer = setInterval(look, LOOK_EVERY_MS).unref();
  return {
    http(request, next) {
      const { url } = request;
      const named = webUrl(originOf(request));
      if (named?.port === url.port && isLoopback(named.hostname)) origins.add(named.origin);
      if (url.pathname.endsWith("/authorize")) opened.add(url.search);
      return next(request);
    },
  };
}
