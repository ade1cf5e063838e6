/** Recorded exchanges as steps, which is what the writers of shell lines and `.http` files take. */
import type { SessionState } from "../capture/events.ts";
import type { Exchange, HttpExchange, StdioExchange } from "../capture/exchange.ts";
import { isLasting, issuedByResponse, issuedIn, stepName, withSlots } from "./carry.ts";
import { partsOf, type Slot } from "./slots.ts";
import type { Issued, Step } from "./step.ts";

export interface RecordedStep<Kind extends Exchange = Exchange> extends Step {
  name: string;
  exchange: Kind;
  /** On stdio, the text of each write. It may hold slots. */
  writes: string[];
  /** The values in its answer that later steps hand back. */
  gives: Issued[];
  /** The keys of the values that it hands back. */
  needs: string[];
  /** The server asks something in its answer, and no later step replies. So no response will come. */
  stalls: boolean;
}

export type RecordedRequest = RecordedStep<HttpExchange>;
export type RecordedLine = RecordedStep<StdioExchange>;

/** A slot, and the value that it stands for, have the same key. */
export const slotKey = ({ from, take, recorded }: Slot) => `${from} ${take} ${recorded}`;
export const issuedKey = (from: string, { take, value }: Issued) =>
  slotKey({ from, take, recorded: String(value) });

export function recordedSteps<Kind extends Exchange>(
  exchanges: readonly Kind[],
): RecordedStep<Kind>[] {
  const pieces = withSlots(exchanges.flatMap(piecesOf));
  const untaken = new Set(pieces.flatMap(slotsIn).map(slotKey));
  const byName = new Map<string | undefined, Step[]>();
  for (const piece of pieces) byName.set(piece.name, [...(byName.get(piece.name) ?? []), piece]);

  return exchanges.map((exchange, index) => {
    const name = stepName(index);
    const own = byName.get(name) ?? [];
    const last = own.at(-1) ?? EMPTY;
    const gives = (last.issued ?? []).filter((issued) => untaken.delete(issuedKey(name, issued)));
    const needs = own.flatMap(slotsIn).map(slotKey);
    const writes = exchange.transport === "stdio" ? own.flatMap(({ body }) => body ?? []) : [];
    // A server that has asked something does not finish its answer before it has the reply.
    const asks = gives.some(({ kind }) => kind === "id");
    const open = asks || (exchange.transport === "http" && exchange.keptOpen);
    const stalls = (last.issued ?? []).some((one) => one.kind === "id" && !gives.includes(one));
    return {
      ...last,
      name,
      exchange,
      writes,
      gives,
      needs,
      open,
      stalls,
      pauseMs: exchange.pauseMs ?? 0,
    };
  });
}

const EMPTY: Step = { verb: "POST", headers: [], pauseMs: 0, early: false };

/** Each write on stdio gets its slots by itself, so that the cuts between writes stay in place. */
function piecesOf(exchange: Exchange, index: number): Step[] {
  const step = { ...EMPTY, name: stepName(index) };
  const issued = issuedIn(exchange);
  if (exchange.transport === "stdio") {
    return [...exchange.writes.map((body) => ({ ...step, body })), { ...step, issued }];
  }
  const { method, url, headers, body } = exchange.request;
  return [{ ...step, verb: method, url, headers, body, issued }];
}

function slotsIn({ url = "", headers, body = "" }: Step): Slot[] {
  const texts = [url, body, ...headers.map(([, value]) => value)];
  return texts.flatMap(partsOf).filter((part) => typeof part !== "string");
}

/** `wanted`, with those of the `earlier` exchanges that gave out a value which it hands back. */
export function withSources(
  wanted: readonly Exchange[],
  earlier: readonly Exchange[],
  offersOf = issuedIn,
): Exchange[] {
  const all = [...new Set([...earlier, ...wanted])].sort((a, b) => a.at - b.at);
  const needed = new Set(wanted);
  if (needed.size === all.length) return all;
  const offers = all.map((exchange) => offersOf(exchange));
  // A set's iterator also visits what is added on the way, so a chain of cursors is followed.
  for (const exchange of needed) {
    const sources = new Map<string, Exchange>();
    const pieces = piecesOf(exchange, 1);
    const sent = pieces.map(({ url, headers, body }) => [url, headers, body].join()).join();
    all.slice(0, all.indexOf(exchange)).forEach((source, index) => {
      for (const issued of offers[index] ?? []) {
        const { kind, value } = issued;
        const key = `${kind} ${value}`;
        if (sources.has(key) && isLasting(kind)) continue;
        if (!sent.includes(String(value)) && !sent.includes(JSON.stringify(value))) continue;
        const linked = withSlots([{ ...EMPTY, issued: [issued] }, ...pieces]);
        if (linked.some((step) => slotsIn(step).length > 0)) sources.set(key, source);
      }
    });
    for (const source of sources.values()) needed.add(source);
  }
  return all.filter((exchange) => needed.has(exchange));
}

/** `wanted`, with the exchanges that gave out the cursors, tasks and states which it hands back. */
export function withIssuers(
  wanted: readonly Exchange[],
  issuers: SessionState["issuers"],
): Exchange[] {
  const offersOf = (one: Exchange) =>
    issuers.flatMap(({ askedIn, response }) => (askedIn === one ? issuedByResponse(response) : []));
  return withSources(
    wanted,
    issuers.map(({ askedIn }) => askedIn),
    offersOf,
  );
}
