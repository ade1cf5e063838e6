import type { Rule } from "../../engine/rule.ts";
import { hasScheme } from "../../spec/shapes/formats.ts";
import { schemaClauses } from "../shape/clauses.ts";
import { arguable, watching } from "../shape/inspection.ts";
import { resourceClauses } from "./clauses.ts";

export const resourceUris: Rule = {
  id: "resources/uri-syntax",
  title: "A resource's URI is a URI",
  headline: "A resource's URI is not a valid URI",
  party: "server",
  clause: resourceClauses.uriSyntax,
  fix: "Start the URI with a scheme, and percent-encode spaces and other characters that RFC 3986 lacks.",
  // The clause names custom schemes and embedded resources, and most parsers take stray characters.
  watch: watching("server", "resource-uri", ({ found }, { answers, revision }) => {
    const page = revision && resourceClauses.uriSyntax.sources[revision]?.page;
    // The older revisions say it of prompts alone, and leave the rest to the schema.
    const elsewhere = page === "server/prompts" && answers?.method !== "prompts/get";
    return {
      ...(hasScheme(found as string) && arguable),
      ...(elsewhere && { clause: schemaClauses.followed }),
    };
  }),
};

export const uriTemplates: Rule = {
  id: "resources/template-syntax",
  title: "A resource template follows RFC 6570",
  headline: "A resource template does not follow RFC 6570",
  party: "server",
  clause: resourceClauses.templateSyntax,
  fix: "Close each brace, and name variables with letters, digits, underscores and dots only.",
  watch: watching("server", "uri-template"),
};
