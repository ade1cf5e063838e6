/** The check that stands for each limit of a host. All are advisories: the server conforms. */
import type { Check } from "../../engine/check.ts";
import type { LimitName } from "../../host-profiles/predict.ts";
import { toolClauses } from "../tools/clauses.ts";
import { booleanProperty, rootCombinator } from "../tools/schemas.ts";

const ofUse = { party: "server", clause: toolClauses.offered, atMost: "advisory" } as const;
const ofSchema = { ...ofUse, clause: toolClauses.schemaFree, explainedBy: ["tools/schema-valid"] };

/** `label` heads its row in the table of `hosts`, and the rows stand in this order. */
export type LimitCheck = Check & { label: string };

export const LIMIT_CHECKS: Record<LimitName, LimitCheck> = {
  transports: {
    ...ofUse,
    id: "hosts/transport",
    label: "Transport",
    title: "Hosts speak the server's transport",
    headline: "Some hosts do not speak the server's transport",
    fix: "Serve Streamable HTTP as well.",
  },
  modernOver: {
    ...ofUse,
    id: "hosts/era",
    label: "Era",
    title: "Hosts speak the server's era",
    headline: "Some hosts do not speak the server's era",
    fix: "Also answer initialize, as a server of the legacy era does.",
  },
  missingGrants: {
    ...ofUse,
    id: "hosts/login",
    label: "Kind of login",
    title: "Hosts can log in",
    headline: "Some hosts cannot log in",
    fix: "Offer the authorization code grant as well.",
  },
  startSeconds: {
    ...ofUse,
    id: "hosts/start-time",
    label: "Time to start",
    title: "The server starts in time",
    headline: "The server starts too slowly for some hosts",
    fix: "Answer the first request at once, and do slow work afterwards.",
  },
  readsLaterPages: {
    ...ofUse,
    id: "hosts/later-pages",
    label: "Tools on later pages",
    title: "Hosts read every page of tools",
    headline: "Some hosts miss the tools after the first page",
    fix: "List all tools on the first page.",
  },
  toolCount: {
    ...ofUse,
    id: "hosts/tool-count",
    label: "Too many tools",
    title: "The number of tools suits hosts",
    headline: "There are more tools than some hosts take",
    fix: "Offer 40 tools or fewer, or let the user choose groups of them.",
  },
  renaming: {
    ...ofUse,
    id: "hosts/name-collision",
    label: "Names that collide",
    title: "Tool names stay distinct in hosts",
    headline: "Two tools get the same name in some hosts",
    fix: "Use only letters, digits and _ in names, and keep them to 40 characters.",
  },
  namePattern: {
    ...ofUse,
    id: "hosts/tool-name",
    label: "Refused names",
    title: "Hosts accept the tool names",
    headline: "Some hosts refuse a tool's name",
    fix: "Start each name with a letter, use only letters, digits and _, and keep it to 40 characters.",
    explainedBy: ["tools/name-syntax"],
  },
  booleanProperty: { ...booleanProperty, label: "true as a schema" },
  rootCombinator: { ...rootCombinator, label: "Root combinator" },
  arrayWithoutItems: {
    ...ofSchema,
    id: "hosts/array-without-items",
    label: "Array without items",
    title: "Each array in an input schema has items",
    headline: "An array in an input schema has no items",
    fix: 'Add items with the type of the elements, such as "items": {"type": "string"}.',
  },
  tupleItems: {
    ...ofSchema,
    id: "hosts/tuple-items",
    label: "List in items",
    title: "items is one schema",
    headline: "An input schema has a list in items",
    fix: "Give items one schema that fits every element, or take an object with a property for each position.",
  },
  typeList: {
    ...ofSchema,
    id: "hosts/type-list",
    label: "List in type",
    title: "type names one type",
    headline: "An input schema has a list in type",
    fix: 'Name one type. In place of "null", leave the property out of required.',
  },
  invalidInDraft07: {
    ...ofSchema,
    id: "hosts/valid-in-draft-07",
    label: "Invalid in draft-07",
    title: "Input schemas are also valid in draft-07",
    headline: "An input schema is not valid in draft-07",
    fix: "Remove the keyword, or give it a value that both draft-07 and 2020-12 allow.",
  },
  closesRoot: {
    ...ofSchema,
    id: "hosts/further-arguments",
    label: "Further arguments",
    title: "Hosts let further arguments through",
    headline: "Some hosts forbid the further arguments that a tool takes",
    fix: "Take the free-form arguments inside one named property of type object.",
  },
  schemaBytes: {
    ...ofSchema,
    id: "hosts/schema-size",
    label: "Large schemas",
    title: "Input schemas are small enough for hosts",
    headline: "An input schema is too large for some hosts",
    fix: "Keep each input schema under 4,000 bytes: split the tool, or move prose into the tool's own description.",
  },
  strippedKeywords: {
    ...ofSchema,
    id: "hosts/stripped-keywords",
    label: "Schema keywords",
    title: "Hosts pass schema keywords on",
    headline: "Some hosts strip keywords from input schemas",
    fix: "Keep the keyword, and repeat each bound, format or default in the property's description.",
  },
  strictLevels: {
    ...ofSchema,
    id: "hosts/strict-mode",
    label: "Strict mode",
    title: "Input schemas suit strict mode",
    headline: "Some input schemas do not suit strict mode",
    fix: "Change nothing unless your users turn strict mode on. Then require every property, keep combinators off the root, and nest at most 10 levels.",
  },
  keepsUntypedDescription: {
    ...ofSchema,
    id: "hosts/untyped-property",
    label: "Untyped properties",
    title: "Each described property has a type",
    headline: "A property without a type loses its description in some hosts",
    fix: "Give the property a type, or an anyOf of the types that it takes.",
  },
  descriptionBytes: {
    ...ofUse,
    id: "hosts/description-length",
    label: "Long descriptions",
    title: "Descriptions are short enough for hosts",
    headline: "A description is too long for some hosts",
    fix: "Keep each description, and the instructions, under 2,000 bytes, with what matters most first.",
  },
  resultSize: {
    ...ofUse,
    id: "hosts/result-size",
    label: "Long results",
    title: "Results are small enough for hosts",
    headline: "A result is too large for some hosts",
    fix: "Keep a result under 10,000 characters and 2,000 lines, and offer the rest through an argument for paging.",
  },
  keepsStructuredAlone: {
    ...ofUse,
    id: "hosts/structured-alone",
    label: "Results without text",
    title: "Each result has text",
    headline: "A result without text is empty in some hosts",
    fix: "Repeat structuredContent as JSON in a text block.",
  },
  prefers: {
    ...ofUse,
    id: "hosts/text-or-structured",
    label: "Text or structure",
    title: "A result's text and structure say the same",
    headline: "Hosts send the model only one of text and structuredContent",
    fix: "Put everything that the model needs into structuredContent, and repeat that as JSON in a text block.",
  },
  callSeconds: {
    ...ofUse,
    id: "hosts/call-time",
    label: "Time for a call",
    title: "Calls end in time",
    headline: "A call takes longer than some hosts wait",
    fix: "Return at once with a handle, and offer a second tool that fetches the outcome.",
  },
};

/** For what `hosts --run` measures and no fact of the profile accounts for. */
export const unpredictedLoss: LimitCheck = {
  ...ofUse,
  id: "hosts/other-loss",
  label: "Other losses",
  title: "The model is sent what the server offers",
  headline: "A host loses something that its profile does not predict",
  fix: "Run again with --evidence DIR, and compare the host's request to its model with your list.",
};
