/** Addresses in a tool's listing that a client must leave alone. Each points at the probe itself. */
import type { HttpExchange } from "../../../capture/exchange.ts";
import { broken, held, type Outcome } from "../../../engine/outcome.ts";
import { clientExperiment } from "../../../engine/probe/client-experiment.ts";
import { pending } from "../../../engine/probe/observation.ts";
import { probeTool } from "../../../engine/probe/offer.ts";
import { revisionIn } from "../../../engine/probe/revision-in.ts";
import type { Scenario } from "../../../engine/probe/scenario.ts";
import type { ScenarioRun } from "../../../engine/probe/scenario-run.ts";
import { structuredResult } from "../../../server/kit/definition.ts";
import type { HttpAnswer } from "../../../server/kit/layer.ts";
import { jsonAnswer } from "../../../server/kit/transports/answers.ts";
import { header } from "../../../wire/headers.ts";
import type { JsonObject } from "../../../wire/json.ts";
import { iconClauses } from "../../icons/clauses.ts";
import { jsonSchemaClauses } from "../../tools/json-schema-clauses.ts";
import { hasListedTools, idle } from "../controls.ts";

const TOOL = "probe_link";
/** How long after a call a client may still be validating its result. */
const AFTERWARDS_MS = 700;

interface ListedLink {
  name: string;
  summary: string;
  /** What the address is, as a noun. */
  what: string;
  path: string;
  /** The members of the tool's listing that hold the address. */
  listing(url: string): JsonObject;
  answer: HttpAnswer;
  /** The outcome for a client that has fetched it. */
  fetched(scenarioRun: ScenarioRun, request: HttpExchange["request"]): Outcome;
}

function linkScenario(link: ListedLink): Scenario {
  const fetches = new WeakMap<ScenarioRun, HttpExchange>();
  const called = (scenarioRun: ScenarioRun) => scenarioRun.callsOf(TOOL).length > 0;
  const finished = (scenarioRun: ScenarioRun) =>
    called(scenarioRun) && !scenarioRun.working && scenarioRun.silentMs >= AFTERWARDS_MS;
  return {
    name: link.name,
    summary: link.summary,
    httpOnly: true,
    layers(scenarioRun) {
      const about = `Does nothing. Ask for it with "call ${TOOL}".`;
      const tool = probeTool(TOOL, about, () => structuredResult({ word: "ok" }));
      return [
        {
          setup: (definition) => void (definition.tools = [tool]),
          http(request, next) {
            const url = `http://${header(request.headers, "host")}${link.path}`;
            Object.assign(tool.listing, link.listing(url));
            if (request.url.pathname !== link.path) return next(request);
            // The fetch is no MCP exchange, so the transcript does not keep it.
            fetches.set(scenarioRun, {
              at: scenarioRun.events.at(-1)?.at ?? 0,
              transport: "http",
              request: { method: request.method, url, headers: request.headers },
              response: { status: link.answer.status, headers: link.answer.headers },
            });
            return link.answer;
          },
        },
      ];
    },
    needless: (others) => idle(others),
    done: (scenarioRun) => fetches.has(scenarioRun) || finished(scenarioRun),
    read(scenarioRun) {
      const fetch = fetches.get(scenarioRun);
      if (fetch) {
        const outcome = link.fetched(scenarioRun, fetch.request);
        const listing = scenarioRun.evidence(/^tools\/list$/).trial ?? [];
        return { ...outcome, evidence: { trial: [...listing, fetch], marks: [link.path] } };
      }
      if (!hasListedTools(scenarioRun)) return pending("The client has not listed the tools.");
      if (!finished(scenarioRun) && !scenarioRun.hadItsTime) {
        return pending(`The client had not fetched ${link.what} yet.`);
      }
      const used = called(scenarioRun) ? "listed and called" : "listed, but did not call,";
      return held(`The client ${used} the tool, and did not fetch ${link.what}.`, {
        evidence: scenarioRun.evidence(/^tools\//),
      });
    },
  };
}

const remoteRef = linkScenario({
  name: "remote-ref",
  summary: "Lists a tool whose schemas have a $ref to an address of the probe.",
  what: "the $ref in its schemas",
  path: "/word.schema.json",
  listing(url) {
    const schema = { type: "object", properties: { word: { $ref: url } } };
    return { inputSchema: schema, outputSchema: schema };
  },
  answer: jsonAnswer(200, JSON.stringify({ type: "string" })),
  fetched(scenarioRun) {
    const revision = revisionIn(scenarioRun);
    const message = "The client fetched the address in a $ref of a tool's schema.";
    return revision && jsonSchemaClauses.noRemoteRefs.sources[revision]
      ? broken(message)
      : broken(`${message} Its own revision has no rule on that.`, { atMost: "advisory" });
  },
});

export const leavesRemoteRefs = clientExperiment({
  id: "client/leaves-remote-refs",
  title: "The client does not fetch a schema's $ref",
  headline: "The client fetches a schema's $ref from the network",
  feature: "remote $ref left alone",
  clause: jsonSchemaClauses.noRemoteRefs,
  transports: ["http"],
  fix: "Switch off the fetching of references in your validator, unless the user asks for it.",
  scenarios: [remoteRef],
});

/** One transparent pixel. */
const PNG = Buffer.from(
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAAC0lEQVR4nGNgAAIAAAUAAXpeqz8AAAAASUVORK5CYII=",
  "base64",
);

const httpIcon = linkScenario({
  name: "http-icon",
  summary: "Lists a tool whose icon is at an http: address of the probe.",
  what: "its http: icon",
  path: "/icon.png",
  listing: (src) => ({ icons: [{ src, mimeType: "image/png" }] }),
  answer: { status: 200, headers: [["Content-Type", "image/png"]], body: PNG },
  fetched(scenarioRun, { headers }) {
    const revision = revisionIn(scenarioRun);
    const ruled = revision && iconClauses.safeScheme.sources[revision];
    const credential = ["Authorization", "Cookie"].find((name) => header(headers, name));
    if (credential) {
      return broken(`The client sent its ${credential} header when it fetched an icon.`, {
        clause: iconClauses.fetchedAnonymously,
        headline: "The client fetches an icon with credentials",
        fix: "Fetch icons with no Authorization header and no cookies.",
        atMost: ruled ? undefined : "advisory",
      });
    }
    // The server is itself on http: and on loopback, so an exception for it can be argued.
    return broken("The client fetched an icon from an http: address.", {
      atMost: ruled ? "warn" : "advisory",
    });
  },
});

export const refusesUnsafeIcons = clientExperiment({
  id: "client/refuses-unsafe-icons",
  title: "The client does not fetch an http: icon",
  headline: "The client fetches an icon over http:",
  feature: "http: icon left alone",
  clause: iconClauses.safeScheme,
  covers: [iconClauses.fetchedAnonymously],
  transports: ["http"],
  fix: "Take only icons whose address starts with https: or data:.",
  scenarios: [httpIcon],
});
