/** Cursors. */
import { defineClauses } from "../../spec/define.ts";

export const paginationClauses = defineClauses("pagination", {
  advances: {
    binds: "server",
    at: "7l9ke1",
    level: "SHOULD",
    summary: "`nextCursor` stands for the place after the page that carries it.",
  },
  anyString: {
    binds: "server",
    at: "cg8v1q",
    level: "MAY",
    summary: "Any string can be a cursor, the empty one too.",
  },
  stable: {
    binds: "server",
    at: "0n67pi",
    summary: "A cursor that the server gave out keeps working.",
  },
  invalidRefused: {
    binds: "server",
    at: "htrcmw 0ykriv",
    summary: "A cursor that is not valid gets error -32602.",
  },
  pageSizeFree: {
    binds: "client",
    at: "h08thw",
    summary: "A client counts on no particular size of page.",
    unseen: "A client that stops early may just have seen enough.",
  },
  followed: {
    binds: "client",
    at: "dlhfzi d96bav 2hy57k",
    summary: "A client reads on while there is a `nextCursor`, and stops when there is none.",
  },
  opaque: {
    binds: "client",
    at: "aomix8 57vdo5",
    summary: "A client sends a cursor back exactly as it came.",
  },
  sessionBound: {
    binds: "client",
    at: "b4j9z0",
    summary: "A cursor is used only in the session that gave it out.",
  },
  emptyIsCursor: {
    binds: "client",
    at: "7qpmhu",
    summary: "An empty string is a cursor like any other, and not the end of the list.",
  },
});
