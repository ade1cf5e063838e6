/** Sessions over Streamable HTTP, from 2025-03-26 to 2025-11-25. */
import { defineClauses } from "../../spec/define.ts";
import { IN_A_SESSION } from "../../spec/places.ts";

export const sessionClauses = defineClauses("sessions", {
  assigned: {
    binds: "server",
    at: "5pzlar",
    summary: "A server can hand out a session id with its answer to `initialize`.",
  },
  idUnguessable: {
    binds: "server",
    at: "rhsp1b",
    summary: "A session id is unique and cannot be guessed.",
  },
  idVisibleAscii: {
    binds: "server",
    at: "g8lgu9",
    summary: "A session id is made of printable ASCII, without spaces.",
  },
  idGuarded: {
    binds: "client",
    at: "a6asb1",
    summary: "A client keeps the session id safe.",
    unseen: "How a client stores the id does not show in its traffic with the server.",
  },
  idSent: {
    binds: "client",
    at: "u9v4bq",
    summary: "A client that was given a session id sends it with every later request.",
  },
  missingIdRefused: {
    binds: "server",
    at: "wf9ri1",
    summary: "A server that needs a session id answers a request without one with 400.",
  },
  mayEnd: {
    binds: "server",
    at: "birkuu",
    level: "MAY",
    summary: "A server can end a session whenever it likes.",
  },
  endedGets404: {
    binds: "server",
    at: "birkuu",
    places: IN_A_SESSION,
    summary: "A request in a session that has ended gets status 404.",
  },
  restartedAfter404: {
    binds: "client",
    at: "uee50z",
    summary: "A client whose session gets 404 begins again with `initialize`, without the old id.",
  },
  deleted: {
    binds: "client",
    at: "vcgsz0",
    summary: "A client ends a session that it is done with by DELETE.",
  },
  deleteRefused: {
    binds: "server",
    at: "rxg2jz",
    summary: "A server can turn down DELETE with 405.",
  },
});
