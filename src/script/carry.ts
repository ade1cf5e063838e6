/** Finds the values that a server made up, and puts slots where later steps hand them back. */
import type { Exchange } from "../capture/exchange.ts";
import { HEADER } from "../spec/names.ts";
import { header, sameName, type Header } from "../wire/headers.ts";
import { at, formatPath, type JsonPath } from "../wire/json.ts";
import { messagesIn, isResponse, type Message } from "../wire/jsonrpc.ts";
import { eventsIn, messagesReceived } from "./received.ts";
import { SESSION_ID, slot } from "./slots.ts";
import type { Issued, Step } from "./step.ts";

/** The members of a request that hand a value back, and where a result gives each out. */
const MEMBERS: [Issued["kind"], JsonPath][] = [
  ["cursor", ["result", "nextCursor"]],
  ["requestState", ["result", "requestState"]],
  ["taskId", ["result", "task", "taskId"]],
  ["taskId", ["result", "taskId"]],
];

/** A task id this long is recognised under any name, such as in a list of tasks to follow. */
const UNMISTAKABLE = 8;

/** What the answer of a recorded exchange hands out. */
export function issuedIn(exchange: Exchange): Issued[] {
  const issued: Issued[] = [];
  const add = (kind: Issued["kind"], take: string, value: unknown) => {
    if (isValue(value)) issued.push({ kind, take, value });
  };
  if (exchange.transport === "http") {
    const { url } = exchange.request;
    add("session", SESSION_ID, header(exchange.response?.headers ?? [], HEADER.session));
    eventsIn(exchange).forEach(({ id, event, data }, index) => {
      add("event", `events[${index}].id`, id);
      if (event === "endpoint" && URL.canParse(data, url)) {
        add("endpoint", "endpoint", new URL(data, url).href);
      }
    });
  }
  const messages = messagesReceived(exchange);
  issued.push(...messages.flatMap(issuedByResponse));
  messages
    .filter((message) => message.kind === "request")
    .forEach(({ id }, index) => add("id", `requests[${index}].id`, id));
  return issued;
}

export function issuedByResponse({ value: response }: Message): Issued[] {
  return MEMBERS.flatMap(([kind, path]) => {
    const value = at(response, ...path);
    const take = `body.$${formatPath(path)}`;
    return isValue(value) ? { kind, take, value, responseId: JSON.stringify(response.id) } : [];
  });
}

const isValue = (value: unknown): value is string | number =>
  typeof value === "number" || (typeof value === "string" && value !== "");

export const stepName = (index: number) => `step${index + 1}`;

/** Later answers only repeat such a value, so it is taken from the first. Others may be given anew. */
export const isLasting = (kind: Issued["kind"]) => kind === "session" || kind === "taskId";

interface Carried extends Issued {
  slot: string;
}

/** The steps, with a slot wherever one repeats what an earlier one was `issued`. */
export function withSlots<T extends Step>(steps: readonly T[]): T[] {
  /** By kind and value. */
  const known = new Map<string, Carried>();
  return steps.map((step, index) => {
    const name = step.name ?? stepName(index);
    const carried = [...known.values()];
    for (const issued of step.issued ?? []) {
      const key = `${issued.kind} ${issued.value}`;
      if (known.has(key) && isLasting(issued.kind)) continue;
      const text = slot({ from: name, take: issued.take, recorded: String(issued.value) });
      known.set(key, { ...issued, slot: text });
    }
    return {
      ...step,
      name,
      url:
        carried.find(({ kind, value }) => kind === "endpoint" && value === step.url)?.slot ??
        step.url,
      headers: step.headers.map((line) => inHeader(line, carried)),
      body: step.body && carried.reduce(inBody, step.body),
    };
  });
}

function inHeader([name, sent]: Header, carried: Carried[]): Header {
  const wanted = sameName(name, HEADER.lastEventId) ? "event" : "session";
  // A modern request about a task mirrors its id.
  const mirrors = sameName(name, HEADER.name);
  const found = carried.find(
    ({ kind, value }) =>
      (kind === wanted || (mirrors && kind === "taskId")) && value === sent.trim(),
  );
  return [name, found ? sent.replace(sent.trim(), () => found.slot) : sent];
}

function inBody(body: string, { kind, value, slot }: Carried): string {
  const json = JSON.stringify(value);
  if (!body.includes(json)) return body;
  const quoted = typeof value === "string" ? `"${slot}"` : slot;
  if (kind === "taskId" && json.length >= UNMISTAKABLE + 2) return body.split(json).join(quoted);
  // Only a reply to the server's own request repeats an id that the server chose.
  const replies = () => messagesIn(body).some((one) => isResponse(one) && one.id === value);
  if (kind === "id" ? !replies() : !MEMBERS.some(([member]) => member === kind)) return body;
  const member = new RegExp(String.raw`("${kind}"\s*:\s*)("(?:[^"\\]|\\.)*"|[-+.\w]+)`, "g");
  return body.replace(member, (whole, before: string, text) =>
    text === json ? before + quoted : whole,
  );
}
