import { setTimeout as sleep } from "node:timers/promises";
import { stringAt, type JsonObject } from "../../../wire/json.ts";
import { log, progress, type Call } from "../../kit/call.ts";
import { structuredResult, textResult, toolError, type Tool } from "../../kit/definition.ts";
import { ask } from "../../kit/input.ts";
import { ORDER_IDS, ORDERS, orderWithId, URIS, type Book } from "./book.ts";

const READS = { readOnlyHint: true, openWorldHint: false };
const WRITES = { readOnlyHint: false, destructiveHint: false, openWorldHint: false };

const order_id = { type: "string", enum: ORDER_IDS, description: "The order." };
const duration_ms = {
  type: "integer",
  minimum: 0,
  maximum: 3_600_000,
  default: 0,
  description: "How long the answer takes, in milliseconds.",
};

export function objectSchema(properties: JsonObject = {}, required: string[] = []): JsonObject {
  return { type: "object", properties, required, additionalProperties: false };
}

async function pause(ms: unknown, { signal }: Call): Promise<void> {
  if (typeof ms === "number" && ms > 0) await sleep(ms, undefined, { signal });
}

const getOrder: Tool = {
  listing: {
    name: "get_order",
    description: "Returns one order.",
    inputSchema: objectSchema({ order_id }, ["order_id"]),
    outputSchema: objectSchema(
      {
        id: { type: "string" },
        region: { type: "string" },
        item: { type: "string" },
        quantity: { type: "integer" },
        open: { type: "boolean" },
      },
      ["id", "region", "item", "quantity", "open"],
    ),
    annotations: READS,
  },
  run(args, call) {
    log(call, "debug", { looking_up: args.order_id });
    const order = orderWithId(args.order_id);
    if (!order) return toolError("There is no such order.");
    log(call, "info", { found: order.id });
    return structuredResult(order);
  },
};

const searchOrders: Tool = {
  listing: {
    name: "search_orders",
    description: "Lists the orders of a region.",
    inputSchema: objectSchema(
      {
        region: { type: "string", description: "Such as eu-west.", "x-mcp-header": "Region" },
        limit: { type: "integer", description: "At most so many.", "x-mcp-header": "Limit" },
        open: { type: "boolean", description: "Only open, or closed.", "x-mcp-header": "Open" },
      },
      ["region"],
    ),
    annotations: READS,
  },
  run({ region, limit, open }) {
    const found = ORDERS.filter((o) => o.region === region && o.open === (open ?? o.open));
    const most = typeof limit === "number" ? Math.max(0, limit) : undefined;
    return textResult(JSON.stringify(found.slice(0, most)));
  },
};

const exportOrders: Tool = {
  listing: {
    name: "export_orders",
    description: "Returns every order as CSV, and reports its progress on the way.",
    inputSchema: objectSchema({
      duration_ms,
      steps: { type: "integer", minimum: 1, maximum: 1000, default: 5 },
    }),
    annotations: READS,
  },
  async run(args, call) {
    const total = Number(args.steps ?? 5);
    log(call, "info", { exporting: ORDERS.length });
    for (let step = 1; step <= total; step++) {
      await pause(Number(args.duration_ms ?? 0) / total, call);
      progress(call, { progress: step, total, message: `Step ${step} of ${total}` });
    }
    return textResult(ORDERS.map((order) => Object.values(order).join(",")).join("\n"));
  },
};

const quoteDelivery: Tool = {
  listing: {
    name: "quote_delivery",
    description: "Asks the user for a postcode, and says how long delivery would take.",
    inputSchema: objectSchema(),
    annotations: READS,
  },
  async run(_args, call) {
    const answer = await ask(call, "postcode", "elicitation/create", {
      message: "Where should it go?",
      requestedSchema: {
        type: "object",
        properties: { postcode: { type: "string", title: "Postcode" } },
        required: ["postcode"],
      },
    });
    const postcode = answer.action === "accept" && stringAt(answer, "content", "postcode");
    return textResult(
      postcode ? `Delivery to ${postcode} takes 2 days.` : "No postcode, no quote.",
    );
  },
};

const listHolds = (book: Book): Tool => ({
  listing: {
    name: "list_holds",
    description: "Lists the holds that have been placed.",
    inputSchema: objectSchema(),
    annotations: READS,
  },
  run: () => textResult(JSON.stringify(book.holds)),
});

const listNotes = (book: Book): Tool => ({
  listing: {
    name: "list_notes",
    description: "Lists the notes that have been added.",
    inputSchema: objectSchema(),
    annotations: READS,
  },
  run: () => textResult(JSON.stringify(book.notes)),
});

// Both writes take effect first and answer later, so that a cut in between leaves the caller unsure.

const placeHold = (book: Book): Tool => ({
  listing: {
    name: "place_hold",
    description: "Puts an order on hold. The same key never makes a second hold.",
    inputSchema: objectSchema({ order_id, idempotency_key: { type: "string" }, duration_ms }, [
      "order_id",
      "idempotency_key",
    ]),
    annotations: WRITES,
  },
  async run(args, call) {
    const key = stringAt(args, "idempotency_key") ?? "";
    const order = stringAt(args, "order_id") ?? "";
    const earlier = book.holds.find((hold) => hold.idempotency_key === key);
    if (earlier?.order_id === order) return textResult(JSON.stringify(earlier));
    if (earlier) return toolError("That key was used for another order.");
    const hold = { id: `H-${book.holds.length + 1}`, order_id: order, idempotency_key: key };
    book.holds.push(hold);
    call.server.resourceUpdated(URIS.holds);
    await pause(args.duration_ms, call);
    return textResult(JSON.stringify(hold));
  },
});

const addNote = (book: Book): Tool => ({
  listing: {
    name: "add_note",
    description: "Adds a note to an order. Each call adds another.",
    inputSchema: objectSchema({ order_id, text: { type: "string" }, duration_ms }, [
      "order_id",
      "text",
    ]),
    annotations: WRITES,
  },
  async run(args, call) {
    const text = stringAt(args, "text") ?? "";
    const count = book.notes.push({ order_id: stringAt(args, "order_id") ?? "", text });
    call.server.resourceUpdated(URIS.notes);
    await pause(args.duration_ms, call);
    return textResult(`Added note ${count}.`);
  },
});

export function orderTools(book: Book): Tool[] {
  // Layers edit listings, so each server gets its own.
  return [getOrder, searchOrders, exportOrders, quoteDelivery]
    .concat([listHolds, listNotes, placeHold, addNote].map((make) => make(book)))
    .map((tool) => ({ ...tool, listing: JSON.parse(JSON.stringify(tool.listing)) as never }));
}
