/** What a repro must not copy: secrets, and values that the server hands out afresh each time. */
import type { Exchange } from "../../capture/exchange.ts";
import { PLACEHOLDER } from "../../placeholders.ts";
import { HEADER } from "../../spec/names.ts";
import { header, sameName } from "../../wire/headers.ts";
import { readSse } from "../../wire/sse.ts";
import type { Part } from "../../script/shell/words.ts";

const REDACTED = new RegExp(PLACEHOLDER, "g");

/** Members of a result that a later request hands back. */
const HANDLES = { taskId: "TASK", nextCursor: "CURSOR", requestState: "STATE" };

/** A value in one answer that later requests repeat. */
export interface Carried {
  variable: string;
  value: string;
  /** Where it may stand later: in a header of this name, as a JSON string, or as the URL. */
  place: { header: string } | "json" | "url";
  /** The shell filter that picks it out of the answer. */
  filter: string;
}

const lastMatch = (pattern: string) => `sed -n 's/${pattern}/\\1/p' | tail -n 1`;

function handlesIn(text: string): Carried[] {
  return Object.entries(HANDLES).flatMap(([member, variable]) => {
    const found = [...text.matchAll(new RegExp(`"${member}": *"([^"]+)"`, "g"))].at(-1);
    const filter = lastMatch(`.*"${member}": *"\\([^"]*\\)".*`);
    return found?.[1] ? [{ variable, value: found[1], place: "json" as const, filter }] : [];
  });
}

function offeredBy(exchange: Exchange): Carried[] {
  if (exchange.transport === "stdio") return handlesIn(exchange.lines.join("\n"));
  const { headers = [], body = "" } = exchange.response ?? {};
  const offered = handlesIn(body);
  const offer = (variable: string, value = "", place: Carried["place"], filter: string) => {
    if (value) offered.push({ variable, value, place, filter: `tr -d '\\r' | ${filter}` });
  };
  const session = `grep -i '^mcp-session-id:' | sed 's/[^:]*: *//;q'`;
  offer("SESSION", header(headers, HEADER.session), { header: HEADER.session }, session);
  const events = readSse(body).filter((item) => item.kind === "event");
  const ids = events.flatMap((event) => event.id ?? []);
  ids.forEach((value, index) => {
    const filter = `sed -n 's/^id: *//p' | sed -n ${index + 1}p`;
    offer("EVENT", value, { header: HEADER.lastEventId }, filter);
  });
  const endpoint = events.find(({ event }) => event === "endpoint")?.data;
  offer("ENDPOINT", endpoint, "url", `sed -n 's/^data: *//p' | sed -n 1p`);
  return offered;
}

function repeats(exchange: Exchange, { value, place }: Carried): boolean {
  if (exchange.transport === "stdio") return exchange.writes.join("").includes(`"${value}"`);
  const { url, headers, body = "" } = exchange.request;
  if (place === "json") return body.includes(`"${value}"`);
  if (place === "url") return url.endsWith(value);
  return headers.some(([name, sent]) => sameName(name, place.header) && sent === value);
}

export class Variables {
  readonly #carried: Carried[] = [];
  readonly #secrets = new Map<string, string>();
  readonly #taken = new Set<string>();

  /** The environment variables that stand for redacted values. */
  get secrets(): string[] {
    return [...this.#secrets.values()];
  }

  /** What this answer hands to the later steps. From here on, those values are variables. */
  carry(exchange: Exchange, later: readonly Exchange[]): Carried[] {
    const carried = offeredBy(exchange)
      .filter((offer) => !this.#carried.some(({ value }) => value === offer.value))
      .filter((offer) => later.some((step) => repeats(step, offer)))
      .map((offer) => ({ ...offer, variable: this.#fresh(offer.variable) }));
    this.#carried.push(...carried);
    return carried;
  }

  endpoint(url: string): Carried | undefined {
    return this.#carried.find(({ place, value }) => place === "url" && url.endsWith(value));
  }

  inHeader(name: string, sent: string): Part[] {
    const carried = this.#carried.find(
      ({ place, value }) =>
        value === sent && typeof place === "object" && sameName(place.header, name),
    );
    if (carried) return [{ variable: carried.variable }];
    return this.inText(sent, sameName(name, "authorization") ? "TOKEN" : name);
  }

  inJson(text: string): Part[] {
    let parts: Part[] = [text];
    for (const { variable, value } of this.#carried.filter(({ place }) => place === "json")) {
      parts = parts.flatMap((part) => {
        if (typeof part !== "string") return part;
        const between = part.split(`"${value}"`);
        return between.flatMap((piece, index): Part[] => {
          const quoted = `${index > 0 ? '"' : ""}${piece}${index < between.length - 1 ? '"' : ""}`;
          return index > 0 ? [{ variable }, quoted] : [quoted];
        });
      });
    }
    return parts.flatMap((part) => (typeof part === "string" ? this.inText(part) : part));
  }

  /** `hint` names the variable, when the text holds a secret. */
  inText(text: string, hint = "SECRET"): Part[] {
    const found = text.match(REDACTED) ?? [];
    return text.split(REDACTED).flatMap((piece, index): Part[] => {
      const placeholder = found[index];
      return placeholder ? [piece, { variable: this.#secret(placeholder, hint) }] : [piece];
    });
  }

  #secret(placeholder: string, hint: string): string {
    const stem = `MCP_${hint.toUpperCase().replace(/\W/g, "_").replace(/^MCP_/, "")}`;
    const name = this.#secrets.get(placeholder) ?? this.#fresh(stem);
    this.#secrets.set(placeholder, name);
    return name;
  }

  #fresh(stem: string): string {
    let name = stem;
    for (let count = 2; this.#taken.has(name); count++) name = `${stem}_${count}`;
    this.#taken.add(name);
    return name;
  }
}
