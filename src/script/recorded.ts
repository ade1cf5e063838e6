/** Recorded exchanges as steps, which is what the writers of shell lines and `.http` files take. */
import type { Exchange, HttpExchange, StdioExchange } from "../capture/exchange.ts";
import { issuedIn, stepName, withSlots } from "./carry.ts";
import { partsOf, type Slot } from "./slots.ts";
import type { Issued, Step } from "./step.ts";

export interface RecordedStep<Kind extends Exchange = Exchange> extends Step {
  name: string;
  exchange: Kind;
  /** On stdio, the text of each write. It may hold slots. */
  writes: string[];
  /** The values in its answer that later steps hand back. */
  gives: Issued[];
}

export type RecordedRequest = RecordedStep<HttpExchange>;
export type RecordedLine = RecordedStep<StdioExchange>;

export function recordedSteps<Kind extends Exchange>(
  exchanges: readonly Kind[],
): RecordedStep<Kind>[] {
  const pieces = withSlots(exchanges.flatMap(piecesOf));
  const taken = new Set(pieces.flatMap(slotsIn).map(({ from, take }) => `${from} ${take}`));
  const byName = new Map<string | undefined, Step[]>();
  for (const piece of pieces) byName.set(piece.name, [...(byName.get(piece.name) ?? []), piece]);

  return exchanges.map((exchange, index) => {
    const name = stepName(index);
    const own = byName.get(name) ?? [];
    const last = own.at(-1) ?? EMPTY;
    const gives = (last.issued ?? []).filter(({ take }) => taken.has(`${name} ${take}`));
    const writes = exchange.transport === "stdio" ? own.flatMap(({ body }) => body ?? []) : [];
    // A server that has asked something does not finish its answer before it has the reply.
    const asks = gives.some(({ kind }) => kind === "id");
    const open = asks || (exchange.transport === "http" && exchange.keptOpen);
    return { ...last, name, exchange, writes, gives, open, pauseMs: exchange.pauseMs ?? 0 };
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
