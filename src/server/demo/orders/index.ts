/** The clean "orders" server. */
import { REVISIONS } from "../../../spec/revisions.ts";
import { VERSION } from "../../../version.ts";
import { brief, type Json, type JsonObject } from "../../../wire/json.ts";
import {
  httpDefaults,
  type ServerDefinition,
  type Prompt,
  type Resource,
  type ResourceTemplate,
} from "../../kit/definition.ts";
import { ORDER_IDS, ORDERS, orderWithId, REGIONS, URIS, type Book } from "./book.ts";
import { orderTools } from "./tools.ts";

/** A PNG of one pixel. */
export const PIXEL =
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNkYPhfDwAChwGA60e6kgAAAABJRU5ErkJggg==";
const POLICY = "Orders may be returned within 30 days.\nA held order is not shipped.\n";
const JSON_TYPE = "application/json";

const asJson = (value: Json): JsonObject => ({ text: JSON.stringify(value) });
const fromUser = (text: string): JsonObject => ({ role: "user", content: { type: "text", text } });

const resources = (book: Book): Resource[] => [
  {
    listing: { uri: "orders://policy", name: "policy", mimeType: "text/plain" },
    read: () => ({ text: POLICY }),
  },
  {
    listing: { uri: "orders://logo", name: "logo", mimeType: "image/png" },
    read: () => ({ blob: PIXEL }),
  },
  {
    listing: { uri: URIS.holds, name: "holds", mimeType: JSON_TYPE },
    read: () => asJson(book.holds),
  },
  {
    listing: { uri: URIS.notes, name: "notes", mimeType: JSON_TYPE },
    read: () => asJson(book.notes),
  },
];

const templates = (): ResourceTemplate[] => [
  {
    listing: { uriTemplate: "orders://order/{id}", name: "order", mimeType: JSON_TYPE },
    suggestions: { id: ORDER_IDS },
    read({ id }) {
      const order = orderWithId(id);
      return order && asJson(order);
    },
  },
];

const prompts = (): Prompt[] => [
  {
    listing: {
      name: "summarize_order",
      description: "Asks for a summary of one order.",
      arguments: [{ name: "order_id", description: "The order.", required: true }],
    },
    suggestions: { order_id: ORDER_IDS },
    get: ({ order_id }) => [fromUser(`Look up the order ${brief(order_id)} and summarize it.`)],
  },
  {
    listing: {
      name: "daily_report",
      description: "Asks for a report on the open orders.",
      arguments: [{ name: "region", description: "All regions, unless given." }],
    },
    suggestions: { region: REGIONS },
    get({ region }) {
      const open = ORDERS.filter((o) => o.open && o.region === (region ?? o.region));
      return [fromUser(`Report on these orders: ${JSON.stringify(open)}`)];
    },
  },
  {
    listing: { name: "explain_policy", description: "Asks to explain the returns policy." },
    get: () => [
      {
        role: "user",
        content: {
          type: "resource",
          resource: { uri: "orders://policy", mimeType: "text/plain", text: POLICY },
        },
      },
      fromUser("Explain this policy in one sentence."),
    ],
  },
  {
    listing: { name: "describe_logo", description: "Asks to describe the shop's logo." },
    get: () => [
      { role: "user", content: { type: "image", data: PIXEL, mimeType: "image/png" } },
      fromUser("Describe this logo."),
    ],
  },
];

export function ordersServer(book: Book): ServerDefinition {
  return {
    info: { name: "orders", version: VERSION },
    instructions: "A shop's orders. Look them up, put them on hold, and add notes.",
    revisions: REVISIONS,
    capabilities: {
      tools: { listChanged: true },
      resources: { listChanged: true, subscribe: true },
      prompts: { listChanged: true },
      completions: {},
      logging: {},
    },
    tools: orderTools(book),
    resources: resources(book),
    templates: templates(),
    prompts: prompts(),
    pageSize: 3,
    // Holds and notes change with each write, so nothing is promised to stay fresh.
    cache: { ttlMs: 0, cacheScope: "public" },
    // The state guards nothing here, and a fixed key lets any process finish a round trip.
    stateKey: "orders",
    http: httpDefaults(),
  };
}
