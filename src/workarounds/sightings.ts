/** Which peers the traffic shows, and how each fared under the checks that the ledger names. */
import type { Side, TranscriptEvent } from "../capture/events.ts";
import { openCapture } from "../capture/open.ts";
import { Judge } from "../engine/judge/engine.ts";
import type { Report } from "../results/report.ts";
import type { Rule } from "../engine/rule.ts";
import { RULES } from "../checks/index.ts";
import { META } from "../spec/names.ts";
import { objectAt, stringAt, type JsonObject } from "../wire/json.ts";
import { messagesIn } from "../wire/jsonrpc.ts";

export interface Sighting {
  side: Side;
  name: string;
  version: string | undefined;
  /** By check: how often it was put to the test, and how often it committed the fault. */
  checks: Map<string, { made: number; failed: number }>;
}

export class Sightings {
  readonly #byPeer = new Map<string, Sighting>();

  constructor(private readonly checks: ReadonlySet<string>) {}

  of(side: Side, name: string): Sighting[] {
    return [...this.#byPeer.values()].filter((seen) => seen.side === side && seen.name === name);
  }

  /** Returns the capture's warnings. */
  async addCapture(path: string): Promise<string[]> {
    const { header, frames, warnings } = await openCapture(path);
    const rules = RULES.filter(({ id }) => this.checks.has(id)).map((rule) => this.#counting(rule));
    const judge = new Judge(header, {
      rules,
      onEvent: (event) => {
        if (event.type === "message") this.#peer(event.from, infoOf(event, event.from));
      },
    });
    for await (const batch of frames) for (const frame of batch) judge.push(frame);
    judge.finish();
    return warnings;
  }

  /** Some faults show only under an experiment, which a report of `check` or `probe` records. */
  addReport(report: Report): void {
    const runs = report.fleet?.servers ?? [{ ...report, name: undefined }];
    for (const run of runs) {
      const peers = {
        client: this.#peer("client", run.client),
        server: this.#peer("server", run.server),
      };
      for (const { check, party, verdict, attempts, server } of report.results) {
        const judged = verdict !== "skip" && verdict !== "inconclusive";
        if (!judged || server !== run.name || party === "intermediary") continue;
        const failed = verdict === "pass" ? 0 : Math.max(1, attempts.failed);
        count(peers[party], check, Math.max(1, attempts.made), failed);
      }
    }
  }

  /** A rule counts for the whole capture. Here each event goes to the account of its own peer. */
  #counting(rule: Rule): Rule {
    const side = rule.party === "client" ? "client" : "server";
    return {
      ...rule,
      watch: ({ capture }) =>
        rule.watch({
          capture,
          saw: (event, breach) =>
            count(this.#peer(side, infoOf(event, side)), rule.id, 1, breach ? 1 : 0),
          unsure: () => {},
        }),
    };
  }

  #peer(side: Side, info: unknown): Sighting | undefined {
    const name = stringAt(info, "name");
    if (name === undefined) return undefined;
    const version = stringAt(info, "version");
    const key = JSON.stringify([side, name, version]);
    const sighting = this.#byPeer.get(key) ?? { side, name, version, checks: new Map() };
    this.#byPeer.set(key, sighting);
    return sighting;
  }
}

function count(peer: Sighting | undefined, check: string, made: number, failed: number): void {
  const earlier = peer?.checks.get(check) ?? { made: 0, failed: 0 };
  peer?.checks.set(check, { made: earlier.made + made, failed: earlier.failed + failed });
}

/** Where several clients may share a session, only the request itself says whose it is. */
function infoOf({ session, exchange }: TranscriptEvent, side: Side): JsonObject | undefined {
  if (side === "server") return session.server.info;
  if (exchange.transport === "stdio" || (session.client.info && !session.ambiguous)) {
    return session.client.info;
  }
  const params = objectAt(messagesIn(exchange.request.body ?? "")[0]?.value, "params");
  return objectAt(params, "_meta", META.clientInfo) ?? objectAt(params, "clientInfo");
}
