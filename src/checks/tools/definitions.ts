/** A tool's name and its `x-mcp-header` annotations. */
import type { Rule } from "../../engine/rule.ts";
import type { Clause } from "../../spec/clause.ts";
import { annotationsIn, type AnnotationFlaw } from "../../wire/annotations.ts";
import { brief } from "../../wire/json.ts";
import { suggestsSecret } from "../common/features.ts";
import { headerClauses } from "../headers/clauses.ts";
import { toolClauses } from "./clauses.ts";
import { eachTool } from "./listed-tools.ts";

export const toolNames: Rule = {
  id: "tools/name-syntax",
  title: "Tool names are short and plain",
  headline: "A tool name is too long or has unusual characters",
  party: "server",
  clause: toolClauses.names,
  fix: "Name the tool with 1 to 128 of A-Z, a-z, 0-9, _, - and . and put the rest in its title.",
  watch: eachTool(({ name }) => {
    if (typeof name !== "string") return undefined;
    const stray = /[^\w.-]/u.exec(name)?.[0];
    const problem = stray
      ? `has ${brief(stray)} in its name`
      : `has a name of ${name.length} characters`;
    return !/^[\w.-]{1,128}$/.test(name) && { path: ["name"], problem };
  }),
};

const FLAWS: Record<AnnotationFlaw, [problem: string, clause: Clause]> = {
  "not-a-string": ["is no string", headerClauses.annotationName],
  empty: ["is empty", headerClauses.annotationName],
  "control-character": ["holds a control character", headerClauses.annotationName],
  "not-a-token": ["cannot be part of a header's name", headerClauses.annotationName],
  duplicate: ["repeats another, if case is ignored", headerClauses.annotationUnique],
  "not-primitive": ["is not on a string, integer or boolean", headerClauses.annotationType],
  unreachable: ["is not reached through properties alone", headerClauses.annotationReachable],
};

export const headerAnnotations: Rule = {
  id: "tools/header-annotations",
  title: "x-mcp-header annotations are valid",
  headline: "An x-mcp-header annotation is invalid",
  party: "server",
  clause: headerClauses.annotationName,
  covers: [
    headerClauses.annotationUnique,
    headerClauses.annotationType,
    headerClauses.annotationReachable,
  ],
  fix: "Give each mirrored parameter its own header token, and mirror only strings, integers and booleans that sit under properties. Until then HTTP clients drop the tool.",
  watch: eachTool(({ inputSchema }) => {
    const annotations = annotationsIn(inputSchema);
    const bad = annotations.find(({ flaw }) => flaw);
    if (!bad?.flaw) return annotations.length > 0 ? false : undefined;
    const [why, clause] = FLAWS[bad.flaw];
    const problem = `has the x-mcp-header ${brief(bad.name)}, which ${why}`;
    return { path: ["inputSchema", ...bad.path], problem, clause };
  }),
};

export const headerSecrets: Rule = {
  id: "tools/header-secrets",
  title: "No secret is mirrored into a header",
  headline: "A secret is mirrored into a header",
  party: "server",
  clause: toolClauses.secretsNotMirrored,
  fix: "Remove the annotation, since every proxy on the way can read and log headers.",
  watch: eachTool(({ inputSchema }) => {
    const annotations = annotationsIn(inputSchema);
    const secret = annotations.find(({ property }) => suggestsSecret(property.at(-1) ?? ""));
    if (!secret) return annotations.length > 0 ? false : undefined;
    const problem = `mirrors ${brief(secret.property.join("."))}, which by its name is a secret`;
    return { path: ["inputSchema", ...secret.path], problem };
  }),
};
