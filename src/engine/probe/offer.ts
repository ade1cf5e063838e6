/** What the probe's server offers in every scenario. */
import { editEvents } from "../../server/demo/wrap.ts";
import {
  httpDefaults,
  textResult,
  type ServerDefinition,
  type Tool,
} from "../../server/kit/definition.ts";
import type { ListKind } from "../../server/kit/server.ts";
import { REVISIONS } from "../../spec/revisions.ts";
import { NAME, VERSION } from "../../version.ts";
import type { JsonObject } from "../../wire/json.ts";

/** The argument in which a tool asks for its own input schema, as JSON text. */
export const SCHEMA_COPY = "schema_as_json";

export function probeTool(
  name: string,
  description: string,
  run: Tool["run"] = () => textResult("Done. Do not call this tool again."),
  properties: JsonObject = {},
): Tool {
  const inputSchema = { type: "object", properties };
  return { listing: { name, description, inputSchema, annotations: { readOnlyHint: true } }, run };
}

/**
 * Streams are written in the form that every client reads: each event named, and none with an id.
 * A scenario then differs from that in one thing.
 */
export const namedEvents = editEvents((event) =>
  /^(id: .*\n)?data: \S/.test(event) ? `event: message\n${event}` : event,
);

export function probeServer(scripted: boolean): ServerDefinition {
  return {
    info: { name: `${NAME}-probe`, version: VERSION },
    instructions:
      "This server measures the client that it is connected to. Its tools change nothing. " +
      "When the user asks you to run the probe, call each of them once.",
    revisions: REVISIONS,
    capabilities: {
      tools: { listChanged: true },
      prompts: { listChanged: true },
      resources: { listChanged: true },
      logging: {},
    },
    tools: [
      probeTool("probe_hello", 'Does nothing. Ask for it with "call probe_hello".'),
      probeTool("probe_second_page", "Does nothing. It is listed on the second page."),
    ],
    resources: [
      {
        listing: { uri: "probe://about", name: "about", mimeType: "text/plain" },
        read: () => ({ text: "A resource of the probe." }),
      },
    ],
    templates: [],
    prompts: [
      {
        listing: { name: "run_probe", description: "Asks the model to call the probe's tools." },
        get: () => [
          { role: "user", content: { type: "text", text: "Call each probe_ tool once." } },
        ],
      },
    ],
    pageSize: 1,
    cache: { ttlMs: 0, cacheScope: "private" },
    stateKey: "probe",
    // Only a person's session lasts long enough to need comments that keep its stream open.
    http: { ...httpDefaults(), resumable: false, ...(scripted && { keepAliveMs: 0 }) },
  };
}

/** A notification tells the truth: the list differs afterwards, though every name still works. */
export function changeList(definition: ServerDefinition, kind: ListKind): void {
  const listing = definition[kind][0]?.listing;
  if (!listing) return;
  const [, text = "", edition = "1"] =
    /^(.*?)(?: ?\(Edition (\d+)\.\))?$/s.exec(
      typeof listing.description === "string" ? listing.description : "",
    ) ?? [];
  listing.description = `${text} (Edition ${Number(edition) + 1}.)`.trim();
}
