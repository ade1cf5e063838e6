/** Roots. */
import { defineClauses } from "../../../spec/define.ts";
import { LEGACY } from "../../../spec/revisions.ts";

export const rootClauses = defineClauses("roots", {
  declared: {
    binds: "client",
    at: "ozkjkl jc4k6l",
    summary: "A client that offers roots says so in its capabilities.",
  },
  fileUri: {
    binds: "client",
    at: "jufhq4",
    summary: "A root is a `file://` URI.",
  },
  changeAnnounced: {
    binds: "client",
    at: "x14uf2",
    summary: "A client that declares `listChanged` tells of each change to its roots.",
  },
  unsupportedRefused: {
    binds: "client",
    at: "p6ydlk",
    summary: "A client without roots answers -32601.",
  },
  internalErrors: {
    binds: "client",
    at: "obpi8e",
    summary: "A client's own failure is error -32603.",
    unseen: "An error does not show its real cause.",
  },
  guarded: {
    binds: "client",
    at: "3lxvr2 w74y4w im5nr4 f4u4ba",
    summary: "A client offers only roots that it has checked, may share and can still reach.",
    unseen: "It concerns the client's file system and permissions.",
  },
  managed: {
    binds: "client",
    at: "uzy62f gzu3ko sgazsd fam8n2",
    summary: "The user consents to roots and manages them, and the client watches them.",
    unseen: "It concerns the client's user interface and file system.",
  },
  capabilityChecked: {
    binds: "server",
    at: "y3ddlj",
    revisions: LEGACY,
    summary: "A server asks for roots only if the client declares them.",
  },
  respected: {
    binds: "server",
    at: "gvesah b3x7av wy3tzk 44c061 2nzuio s2d6p4",
    summary:
      "A server stays within the roots, remembers them, and copes when they change or vanish.",
    unseen: "It concerns what the server does with its file system.",
  },
});
