// The manual's table of what each host was measured to do.

const number = (value) => value.toLocaleString("en-US");
const code = (names) => names.map((name) => `\`${name}\``).join(", ");

function resultSize(size) {
  if (!size) return "kept";
  const lines = size.lines ? ` or ${number(size.lines)} lines` : "";
  return `cut to about ${number(size.characters)} characters${lines}`;
}

const ROWS = {
  "Only 2026-07-28": ({ modernOver }) =>
    modernOver.length > 0 ? `works on ${modernOver.join(" and ")}` : "not usable",
  "A second page of tools": (facts) => (facts.readsLaterPages ? "read" : "not read"),
  "`t.name` and `t_name`": ({ renaming }) =>
    !renaming || renaming.keeps.includes(".") ? "both kept" : "one is lost",
  "Two names of 120 characters that differ in the middle": ({ renaming }) =>
    renaming?.cutAt ? `cut to ${renaming.cutAt}, and one is lost` : "both kept",
  "A tool named like one of the host's own": ({ reservedNames: names }) =>
    names.length > 0 ? `hides ${code(names)}` : "kept",
  "An array without `items`": (facts) => facts.arrayWithoutItems,
  "A list in `items`": (facts) => facts.tupleItems,
  "A list in `type`": (facts) => facts.typeList,
  "`true` as a property's schema": (facts) => facts.booleanProperty,
  "`anyOf` at the root": (facts) => facts.rootCombinator,
  "`additionalProperties: true` at the root": (facts) =>
    facts.closesRoot ? "set to `false`" : "kept",
  "Bounds and other keywords": ({ strippedKeywords: names }) =>
    names.length > 0 ? `${names.length} are stripped` : "kept",
  "A description with no type beside it": (facts) =>
    facts.keepsUntypedDescription ? "kept" : "stripped",
  "A schema of 14,000 bytes": ({ schemaBytes: bytes }) =>
    bytes ? `descriptions stripped above ${number(bytes)} bytes` : "kept",
  "A tool description of 20,000 bytes": ({ descriptionBytes: bytes }) =>
    bytes ? `cut to ${number(bytes)}` : "kept",
  "A result of 300,000 characters in 600 lines": (facts) => resultSize(facts.resultSize),
  "The same in one line": ({ resultSize: size }) =>
    size?.wholeLines ? "nothing is left" : size ? "cut" : "kept",
  "Text and `structuredContent`": ({ prefers }) =>
    prefers === "both" ? "both" : `${prefers} only`,
  "`structuredContent` alone": (facts) =>
    facts.keepsStructuredAlone ? "sent as JSON" : "nothing is left",
  "`MCP-Protocol-Version` on calls": (_, host) => (host.sendsVersionHeader ? "sent" : "never sent"),
};

export function matrixOf(measured) {
  const hosts = Object.entries(measured);
  const line = (cells) => `| ${cells.join(" | ")} |`;
  const stripped = hosts
    .filter(([, { values }]) => values.strippedKeywords.length > 0)
    .map(([id, { values }]) => `\n${id} strips ${code(values.strippedKeywords)}.`);
  return [
    line(["The server gives", ...hosts.map(([id, host]) => `${id} ${host.version}, ${host.date}`)]),
    line(Array(hosts.length + 1).fill("---")),
    ...Object.entries(ROWS).map(([label, cell]) =>
      line([label, ...hosts.map(([, host]) => cell(host.values, host))]),
    ),
    ...stripped,
  ].join("\n");
}

/** The page with new text between the marks of one of its generated parts. */
export function withPart(page, name, text) {
  const part = new RegExp(`(<!-- ${name} -->\n).*?(<!-- end -->)`, "s");
  return page.replace(part, (_, start, end) => `${start}\n${text}\n\n${end}`);
}
