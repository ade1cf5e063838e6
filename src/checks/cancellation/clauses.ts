/** Cancelling a request. */
import { defineClauses } from "../../spec/define.ts";

export const cancellationClauses = defineClauses("cancellation", {
  ownRequest: {
    binds: "both",
    at: "panheu k6rf9d ux3s2w 3shr7a yero2q",
    summary: "A cancellation names a request that its sender made.",
  },
  stillInFlight: {
    binds: "both",
    at: "4imqyu q0x6eq",
    summary: "One cancels only what one believes to be under way.",
    unseen:
      "A response and a cancellation can cross, so the wire does not show what the sender believed.",
  },
  notInitialize: {
    binds: "client",
    at: "v0rfmt ga0ed7",
    summary: "`initialize` is never cancelled.",
  },
  tasksByRequest: {
    binds: "both",
    at: "xypry8 oop7po",
    summary: "A task is cancelled with `tasks/cancel`, not with the notification.",
  },
  byNotification: {
    binds: "client",
    at: "zda3fv gzhgoy l87hhg",
    summary: "On stdio a client cancels with `notifications/cancelled`.",
    unseen: "A client that gives up in silence looks like one that still waits.",
  },
  byDisconnect: {
    binds: "server",
    at: "nsc28c tmo0dr 07jsoi",
    summary:
      "Over HTTP a server takes a closed stream as a cancellation, and sends no more for it.",
    unseen: "The closed stream was the only place where more could show.",
  },
  silenceAfter: {
    binds: "server",
    at: "u1ijpq",
    summary: "On stdio a server sends nothing more for a request once it is cancelled.",
  },
  workStops: {
    binds: "both",
    at: "t04j5b lvvs5o oqcl9o 8amh6y 2ygblh",
    summary: "The receiver of a cancellation stops the work and frees what it held.",
    unseen: "Work and resources stay inside the program.",
  },
  noResponse: {
    binds: "both",
    at: "lfb1jg vsgxqj",
    summary: "A cancelled request gets no response.",
    unseen:
      "The response may have left already, and a request that cannot be cancelled may still be answered.",
  },
  mayIgnore: {
    binds: "both",
    at: "x4u2f4 iemcif 872nbp 4xqpdc 0jip4d rz3uf0",
    summary:
      "A cancellation can be overlooked when its request is unknown, finished or past stopping.",
  },
  lateResponseIgnored: {
    binds: "both",
    at: "crg6dx vpe8fw",
    summary: "Whoever cancelled overlooks a response that still comes.",
    unseen: "What a peer does with a response stays inside it.",
  },
  reasonShown: {
    binds: "both",
    at: "cjyd9w",
    summary: "The reason for a cancellation can be logged or shown.",
  },
  racesHandled: {
    binds: "both",
    at: "7gjau3",
    summary: "A cancellation that comes after the response does no harm.",
  },
  invalidIgnored: {
    binds: "both",
    at: "fcho19 qxq5xt kpotp5",
    summary:
      "A cancellation that is malformed, or names an unknown or finished request, is overlooked.",
  },
  serverOnlyListen: {
    binds: "server",
    at: "wxf95s e640yx xe5hb5",
    summary:
      "A server sends `notifications/cancelled` only to end a `subscriptions/listen` request.",
  },
  teardownAnnounced: {
    binds: "server",
    at: "a1li2h",
    summary: "A server that ends a subscription says so with `notifications/cancelled`.",
  },
});
