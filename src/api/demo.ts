import { WitnessError } from "../errors.ts";
import { isRevision, REVISIONS, type Revision } from "../spec/revisions.ts";
import { Server } from "../server/kit/server.ts";
import { serveHttp, type HttpOptions } from "../server/kit/transports/http.ts";
import type { Listener } from "../server/listen.ts";
import { FAULTS } from "../checks/faults.ts";
import { FREEDOMS } from "../checks/freedoms.ts";
import { MODULES } from "../server/demo/modules/index.ts";
import type { Book } from "../server/demo/orders/book.ts";
import { ordersServer } from "../server/demo/orders/index.ts";
import { rateLimit } from "../server/demo/orders/rate-limit.ts";
import type { Fault, Freedom, Module, Switch } from "../server/demo/switches.ts";

export interface DemoOptions extends HttpOptions {
  /** The one revision to speak. All of them, unless given. */
  revision?: Revision;
  faults?: readonly (string | Fault)[];
  freedoms?: readonly (string | Freedom)[];
  modules?: readonly (string | Module)[];
  /** The time between comments on a quiet stream; 0 for none. 15 seconds, unless given. */
  keepAliveMs?: number;
  /** The holds and notes to start with, such as those of an earlier demo. */
  book?: Book;
}

export interface Demo extends Listener {
  /** What the tools have written. */
  book: Book;
  server: Server;
}

export function demoServer(options: DemoOptions = {}): Pick<Demo, "book" | "server"> {
  const { revision, keepAliveMs, book = { holds: [], notes: [] } } = options;
  const definition = ordersServer(book);
  if (revision !== undefined && !isRevision(revision)) {
    throw new WitnessError("Unknown revision.", `Give one of ${REVISIONS.join(", ")}.`);
  }
  if (revision) definition.revisions = [revision];
  if (keepAliveMs !== undefined) definition.http.keepAliveMs = keepAliveMs;
  const chosen = [
    ...pick("fault", FAULTS, options.faults),
    ...pick("freedom", FREEDOMS, options.freedoms),
  ];
  const modules = [
    ...pick("module", MODULES, options.modules),
    ...chosen.flatMap((one) => one.modules ?? []),
  ];
  const layers = [...new Set([...chosen, ...modules])].flatMap((one) =>
    one.fresh ? [one, one.fresh()] : [one],
  );
  return { book, server: new Server(definition, [...layers, rateLimit()]) };
}

/** Starts the "orders" server on loopback. */
export async function startDemo(options: DemoOptions = {}): Promise<Demo> {
  const demo = demoServer(options);
  return { ...demo, ...(await serveHttp(demo.server, options)) };
}

function pick(
  kind: string,
  all: readonly Switch[],
  wanted: readonly (string | Switch)[] = [],
): Switch[] {
  return wanted.map((name) => {
    if (typeof name !== "string") return name;
    const found = all.find((one) => one.name === name);
    if (found) return found;
    const word = name.split("/").at(-1) || name;
    const near = all.filter((one) => one.name.includes(word)).map((one) => one.name);
    const hint = near.length > 0 ? `Did you mean ${near.slice(0, 3).join(" or ")}? ` : "";
    throw new WitnessError(
      `There is no ${kind} "${name}".`,
      `${hint}"mcp-witness demo ${kind}s" lists them.`,
    );
  });
}
