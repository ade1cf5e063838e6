import type { Rule } from "../../../engine/rule.ts";
import { schemaClauses } from "../../shape/clauses.ts";
import { watchingStructure } from "../../shape/inspection.ts";
import { serverShape } from "../../shape/server-messages.ts";

export const clientShape: Rule = {
  id: "client/message-shape",
  title: "Messages have the shape of their revision",
  headline: "A message of the client has the wrong shape for its revision",
  party: "client",
  clause: schemaClauses.followed,
  fix: serverShape.fix,
  watch: watchingStructure("client"),
};
