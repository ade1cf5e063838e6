/** What `check` sends as a host that shows apps. It reads them, and never runs one. */
import { isLarge, listAll } from "../../client/lists.ts";
import type { ExperimentContext, RuleTraffic } from "../../engine/experiment.ts";
import { META } from "../../spec/names.ts";
import { at, type JsonObject } from "../../wire/json.ts";
import { declares } from "../common/features.ts";
import { callEach } from "../common/samples.ts";
import { appOf, APPS, isAppOnly, SHOWS_APPS } from "./links.ts";

const MAX_APPS = 20;
const MAX_CALLED = 3;

/** A server may hide its apps from other clients, but to serve one it needs tools and resources. */
async function mayHaveApps(context: ExperimentContext): Promise<boolean> {
  const { capabilities } = context;
  if (!declares(capabilities, "tools")) return false;
  if (at(capabilities, "extensions", APPS)) return true;
  const { items, pages } = await context.list("tools");
  return items.some(appOf) || (declares(capabilities, "resources") && !isLarge(...pages));
}

export const asAHost: RuleTraffic = {
  session: "own-handshake",
  async run(context) {
    if (!(await mayHaveApps(context))) return;
    const modern = context.era === "modern";
    const session = modern ? context.session : await context.open({ capabilities: SHOWS_APPS });
    if (!session.ready) return;
    const meta = modern ? { [META.clientCapabilities]: SHOWS_APPS } : {};
    const params: JsonObject = modern ? { _meta: meta } : {};

    const { items } = await listAll(session, "tools", params);
    // Asked to read any other address, a server might go and fetch it.
    const uris = [...new Set(items.flatMap((tool) => appOf(tool) ?? []))].filter((uri) =>
      uri.startsWith("ui://"),
    );
    if (uris.length > MAX_APPS) context.note(`We read ${MAX_APPS} of the ${uris.length} apps.`);
    for (const uri of uris.slice(0, MAX_APPS)) {
      await session.request("resources/read", { uri, ...params });
    }

    const withApps = items.filter((tool) => appOf(tool) && !isAppOnly(tool));
    const names = new Set(withApps.map(({ name }) => name));
    const callables = context.calls.callable(items).filter(({ name }) => names.has(name));
    await callEach(context, session, callables.slice(0, MAX_CALLED), meta);
  },
};
