/** Sentences of the front page and the changelogs that no other area takes up. */
import { defineClauses } from "../../spec/define.ts";

export const generalClauses = defineClauses("general", {
  keywords: {
    binds: "both",
    at: "s448vt 31ua2j",
    summary:
      "Requirement words in capitals have their BCP 14 meaning, and a revision can change one.",
    unseen: "It speaks of the document, and asks nothing of a peer.",
  },
  issuerChangelog: {
    binds: "client",
    at: "g7ygwa w4ep1u",
    summary: "A client checks `iss`, and keeps credentials apart by the issuer that gave them.",
    unseen: "It takes a login and the client's store of credentials.",
  },
});
