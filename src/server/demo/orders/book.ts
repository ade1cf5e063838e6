/** The demo's data: a few orders, and the holds and notes that its tools add. */

export type Order = { id: string; region: string; item: string; quantity: number; open: boolean };
export type Hold = { id: string; order_id: string; idempotency_key: string };
export type Note = { order_id: string; text: string };

export const ORDERS: readonly Order[] = [
  { id: "A-1001", region: "eu-west", item: "Desk lamp", quantity: 2, open: true },
  { id: "A-1002", region: "eu-west", item: "Crème brûlée torch", quantity: 1, open: false },
  { id: "A-1003", region: "us-east", item: "Notebook", quantity: 12, open: true },
  { id: "A-1004", region: "東京", item: "Teapot 🫖", quantity: 1, open: true },
];

export const ORDER_IDS = ORDERS.map(({ id }) => id);
export const REGIONS = [...new Set(ORDERS.map(({ region }) => region))];

export const URIS = { holds: "orders://holds", notes: "orders://notes" } as const;

export interface Book {
  holds: Hold[];
  notes: Note[];
}

export function orderWithId(id: unknown): Order | undefined {
  return ORDERS.find((order) => order.id === id);
}
