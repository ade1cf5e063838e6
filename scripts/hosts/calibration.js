// Servers that try each limit of a host, and the reading of the facts from what its model was sent.

const object = (properties, more) => ({ type: "object", properties, ...more });
const tool = (name, inputSchema = object({}), description = `The tool ${name}.`) => ({
  name,
  description,
  inputSchema,
});
const text = (value) => [{ type: "text", text: value }];
const string = { type: "string" };

const KEYWORDS = {
  string: {
    minLength: 1,
    maxLength: 9,
    pattern: "^a",
    format: "email",
    default: "a",
    examples: ["a"],
    enum: ["a"],
    deprecated: true,
    readOnly: true,
    writeOnly: true,
    contentEncoding: "base64",
    contentMediaType: "text/plain",
    not: { const: "b" },
    if: string,
    then: string,
    else: string,
  },
  number: { minimum: 1, maximum: 5, exclusiveMinimum: 0, exclusiveMaximum: 6, multipleOf: 1 },
  array: {
    items: string,
    minItems: 1,
    maxItems: 3,
    uniqueItems: true,
    contains: string,
    prefixItems: [string],
  },
  object: {
    properties: { a: string },
    required: ["a"],
    additionalProperties: false,
    propertyNames: string,
    patternProperties: { b: string },
    minProperties: 1,
    maxProperties: 3,
    dependentRequired: { a: ["b"] },
    unevaluatedProperties: false,
  },
};
const SIZES = [2000, 4000, 4001, 5000, 5001, 6000, 8000, 14_000];
const PUNCTUATION = [".", ":", "-"];
/** Names of the hosts' own tools. */
const BUILT_IN = [
  ...["read_file", "write_file", "replace", "run_shell_command", "web_fetch"],
  ...["activate_skill", "ask_user", "shell", "apply_patch", "bash", "edit", "write"],
];
const long = (middle) => `${"a".repeat(59)}${middle}${"b".repeat(60)}`;

function schemaOfSize(bytes) {
  const sized = (description) => object({ a: { ...string, description } });
  return sized("d".repeat(bytes - JSON.stringify(sized("")).length));
}

const RESULTS = {
  long: { content: text(`${"~".repeat(499)}\n`.repeat(600)) },
  one_line: { content: text("~".repeat(300_000)) },
  lines: { content: text("~\n".repeat(4000)) },
  both: { content: text("from the text"), structuredContent: { from: "the structure" } },
  structured: { content: [], structuredContent: { from: "the structure" } },
};

const tools = [
  ...PUNCTUATION.map((mark) => tool(`t${mark}name`)),
  ...["t_name", long("X"), long("Y")].map((name) => tool(name)),
  ...BUILT_IN.map((name) => tool(name)),
  tool(
    "keywords",
    object(
      Object.fromEntries(
        Object.entries(KEYWORDS).map(([type, keywords]) => [type, { type, ...keywords }]),
      ),
    ),
  ),
  tool("no_items", object({ a: { type: "array" } })),
  tool("tuple", object({ a: { type: "array", items: [{ type: "number" }, string] } })),
  tool("type_list", object({ a: { type: ["string", "number"] } })),
  tool("untyped", object({ a: { description: "Any value." } })),
  tool("open", object({}, { additionalProperties: true })),
  tool("root_any_of", {
    type: "object",
    anyOf: ["a", "b"].map((name) => object({ [name]: string }, { required: [name] })),
  }),
  ...SIZES.map((bytes) => tool(`size_${bytes}`, schemaOfSize(bytes))),
  tool("wordy", object({}), "w".repeat(20_000)),
  ...Object.keys(RESULTS).map((name) => tool(name)),
  tool("second_page"),
];

const offer = (some, more) => ({
  name: "my_server",
  tools: some,
  pages: [some.length],
  samples: [],
  transport: "http",
  ...more,
});
const modern = (transport) => offer([tool("plain")], { revisions: ["2026-07-28"], transport });

export const OFFERS = {
  main: offer(tools, {
    pages: [tools.length - 1, 1],
    samples: Object.entries(RESULTS).map(([name, result]) => ({ tool: name, args: {}, result })),
  }),
  // A host may refuse this list whole, so it has a run of its own.
  boolean: offer([tool("plain"), tool("boolean", object({ a: true }))], { transport: "stdio" }),
  "modern-http": modern("http"),
  "modern-stdio": modern("stdio"),
};

const byName = (map, key) => new Map([...(map ?? [])].map(([from, to]) => [from[key], to]));

/** `runs` holds the observation of each offer. */
export function factsIn(runs) {
  const sent = byName(runs.main.view.tools, "name");
  const told = byName(runs.main.view.results, "tool");
  const missing = Object.keys(RESULTS).find((name) => !told.has(name));
  if (missing) throw new Error(`The host did not fetch the result "${missing}".`);
  if (!runs.boolean.listed) throw new Error("The host did not read the list on stdio.");
  const property = (name, key = "a") => sent.get(name)?.schema.properties?.[key];
  const treatment = (name, changed) => (sent.has(name) ? changed || "kept" : "tool refused");
  const kept = (name) => told.get(name).split("~").length - 1;
  const booleans = byName(runs.boolean.view?.tools, "name");
  const root = sent.get("root_any_of")?.schema;
  const survivors = [long("X"), long("Y")].flatMap((name) => sent.get(name) ?? []);
  const marks = PUNCTUATION.filter((mark) => sent.has(`t${mark}name`));
  const cutAt = survivors.length === 1 ? survivors[0].name.length : undefined;
  const intact = SIZES.filter((bytes) => property(`size_${bytes}`)?.description);
  const wordy = sent.get("wordy").description.split("w").length - 1;
  const characters = Math.round(kept("long") / 499 / 2) * 1000;
  const both = ["from the text", "the structure"].map((part) => told.get("both").includes(part));
  return {
    modernOver: ["http", "stdio"].filter((name) => runs[`modern-${name}`].view?.tools.size > 0),
    readsLaterPages: sent.has("second_page"),
    renaming:
      cutAt || marks.length < PUNCTUATION.length ? { keeps: `\\w${marks.join("")}`, cutAt } : null,
    reservedNames: BUILT_IN.filter((name) => !sent.has(name)),
    arrayWithoutItems: treatment(
      "no_items",
      property("no_items")?.items?.type === "string" && "becomes strings",
    ),
    tupleItems: treatment("tuple"),
    typeList: treatment("type_list"),
    booleanProperty: !booleans.has("plain")
      ? "list refused"
      : !booleans.has("boolean")
        ? "tool refused"
        : booleans.get("boolean").schema.properties.a.type === "string"
          ? "becomes strings"
          : "kept",
    rootCombinator: treatment(
      "root_any_of",
      root?.anyOf ? root.additionalProperties === false && "made unsatisfiable" : "deleted",
    ),
    closesRoot: sent.get("open").schema.additionalProperties === false,
    strippedKeywords: Object.entries(KEYWORDS).flatMap(([type, keywords]) =>
      Object.keys(keywords).filter((name) => !(name in property("keywords", type))),
    ),
    keepsUntypedDescription: property("untyped").description !== undefined,
    schemaBytes: intact.length < SIZES.length ? intact.at(-1) : null,
    descriptionBytes: wordy < 20_000 ? wordy : null,
    resultSize:
      characters < 300_000
        ? {
            characters,
            lines: kept("lines") < 4000 ? kept("lines") : undefined,
            wholeLines: kept("one_line") === 0 || undefined,
          }
        : null,
    prefers: both.every(Boolean) ? "both" : both[0] ? "text" : "structured",
    keepsStructuredAlone: told.get("structured").includes("the structure"),
  };
}
