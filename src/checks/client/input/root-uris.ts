import type { Rule } from "../../../engine/rule.ts";
import { watching } from "../../shape/inspection.ts";
import { rootClauses } from "./roots-clauses.ts";

export const rootUris: Rule = {
  id: "client/root-uris",
  title: "Roots are file:// URIs",
  headline: "A root is not a file:// URI",
  party: "client",
  clause: rootClauses.fileUri,
  fix: "Turn each path into a file:// URI, such as with pathToFileURL.",
  watch: watching("client", "root-uri"),
};
