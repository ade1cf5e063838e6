import type { Exchange } from "../../../capture/exchange.ts";
import type { Finding } from "../../../results/findings.ts";
import { errorTextOf } from "../../../wire/error-text.ts";
import type { Response } from "../../../wire/jsonrpc.ts";

/** How many exchange numbers a finding or a result keeps. */
const EXCHANGES_KEPT = 50;

const TEXTS_KEPT = 20;
const TEXTS_REPORTED = 5;

/** What a failed exchange said about its failure, if anything. */
export function errorTextIn(exchange: Exchange, response?: Response): string | undefined {
  if (response) return errorTextOf(response);
  const answer = exchange.transport === "http" ? exchange.response : undefined;
  return answer && answer.status >= 400 ? errorTextOf(undefined, answer.body) : undefined;
}

/** Adds the exchange's number to a list, unless it is there or the list is full. */
export function noteNumber(numbers: number[], { number }: Exchange): void {
  if (number !== undefined && numbers.length < EXCHANGES_KEPT && !numbers.includes(number))
    numbers.push(number);
}

const ascending = (numbers: number[]) => numbers.toSorted((a, b) => a - b);

interface Example {
  exchange: Exchange;
  response?: Response;
}

/** The exchanges that show a finding, and what their errors said. */
export class Examples {
  readonly #numbers: number[] = [];
  readonly #errors = new Map<string, { count: number; exchanges: number[] }>();

  constructor(first: readonly Example[] = []) {
    for (const example of first) this.add(example);
  }

  add({ exchange, response }: Example): void {
    noteNumber(this.#numbers, exchange);
    const text = errorTextIn(exchange, response);
    if (text === undefined || (this.#errors.size >= TEXTS_KEPT && !this.#errors.has(text))) return;
    const error = this.#errors.get(text) ?? { count: 0, exchanges: [] };
    this.#errors.set(text, error);
    error.count++;
    noteNumber(error.exchanges, exchange);
  }

  summary(): Pick<Finding, "exchanges" | "errors"> {
    const errors = [...this.#errors]
      .map(([text, { count, exchanges }]) => ({ text, count, exchanges: ascending(exchanges) }))
      .sort((a, b) => b.count - a.count)
      .slice(0, TEXTS_REPORTED);
    return { exchanges: ascending(this.#numbers), ...(errors.length > 0 && { errors }) };
  }
}
