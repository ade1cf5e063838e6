/** Icons. */
import { defineClauses } from "../../spec/define.ts";

export const iconClauses = defineClauses("icons", {
  typesSupported: {
    binds: "client",
    at: "ninody aayqhl 3ncw1s u34vat",
    summary: "A client that shows icons reads PNG and JPEG.",
    unseen: "Rendering stays inside the client.",
  },
  moreTypesSupported: {
    binds: "client",
    at: "4mg8rg oexbim zzqpbn sjgmx7",
    summary: "A client that shows icons reads SVG and WebP too.",
    unseen: "Rendering stays inside the client.",
  },
  safeScheme: {
    binds: "client",
    at: "ucniyn 2dhlk3",
    summary: "A client takes only icons whose URI is https or `data:`.",
  },
  safeSchemeOffered: {
    binds: "server",
    at: "ucniyn",
    level: "MAY",
    summary:
      "Clients take only https and `data:` icons, so any other that a server offers goes unseen.",
  },
  fetchedWithCare: {
    binds: "client",
    at: "s3x99d ckeg1a o1efrw q962g4 8u9hie q5ozbi",
    summary:
      "A client fetches icons from the server's origin, within limits, and checks what they hold.",
    unseen: "Icons are fetched and decoded outside the MCP traffic.",
  },
  fetchedAnonymously: {
    binds: "client",
    at: "b0io14",
    summary: "A client sends no credentials when it fetches an icon.",
  },
  restricted: {
    binds: "client",
    at: "2gz9og 2wtb0n 4wr4kn",
    summary: "A client can limit, clean or refuse icons, which may hold scripts.",
  },
});
