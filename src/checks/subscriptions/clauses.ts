/** `subscriptions/listen`, from 2026-07-28 on. */
import { defineClauses } from "../../spec/define.ts";

export const subscriptionClauses = defineClauses("subscriptions", {
  acknowledgedFirst: {
    binds: "server",
    at: "wk28br amfunb 6htoih",
    summary: "A subscription's first message is its acknowledgment.",
  },
  acknowledgedSubset: {
    binds: "server",
    at: "16p40e",
    level: "MUST",
    summary: "The acknowledgment lists only what the client asked for.",
  },
  onlyRequested: {
    binds: "server",
    at: "g1i5sa p29bf1 luxte6",
    summary: "A subscription carries only the kinds of notification that were asked for.",
  },
  idCarried: {
    binds: "server",
    at: "fqqvfl kt6332",
    places: ["an integer", "a string"],
    summary:
      "Each notification of a subscription names, in `_meta`, the id of the request that opened it.",
  },
  closedGracefully: {
    binds: "server",
    at: "edz79n 3o1drm",
    summary: "A server that ends a subscription first answers the request that opened it.",
  },
  interleaved: {
    binds: "server",
    at: "5ztswf 46he8s",
    summary: "On stdio other subscriptions' messages can come before an acknowledgment.",
  },
  several: {
    binds: "client",
    at: "qg2oe9",
    summary: "A client can hold several subscriptions at once.",
  },
  acknowledgmentChecked: {
    binds: "client",
    at: "b7zrs2",
    summary: "A client compares what was acknowledged with what it asked for.",
    unseen: "The comparison stays inside the client.",
  },
  correlated: {
    binds: "client",
    at: "n7yclp mzymjo",
    summary: "On stdio a client sorts notifications by their subscription id.",
    unseen: "The sorting stays inside the client.",
  },
  reconnect: {
    binds: "client",
    at: "j2nmar",
    summary: "A client can reconnect when a subscription ends without a response.",
  },
  renewed: {
    binds: "client",
    at: "l97e3l",
    summary: "A client subscribes again after it restarts a stdio server.",
    unseen: "The wire does not show whether the client still wants the subscription.",
  },
});
