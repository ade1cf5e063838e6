/** The four paginated lists that a server offers. */

export interface List {
  method: string;
  /** The capability under which it comes, which also names its `list_changed` notification. */
  capability: "tools" | "prompts" | "resources";
  /** The member of the result that holds a page. */
  member: string;
  /** The member of an entry that identifies it. */
  key: string;
}

export const TOOLS: List = {
  method: "tools/list",
  capability: "tools",
  member: "tools",
  key: "name",
};
export const PROMPTS: List = {
  method: "prompts/list",
  capability: "prompts",
  member: "prompts",
  key: "name",
};
export const RESOURCES: List = {
  method: "resources/list",
  capability: "resources",
  member: "resources",
  key: "uri",
};
export const TEMPLATES: List = {
  method: "resources/templates/list",
  capability: "resources",
  member: "resourceTemplates",
  key: "uriTemplate",
};

export const LISTS = [TOOLS, PROMPTS, RESOURCES, TEMPLATES];

const BY_METHOD = new Map<string | undefined, List>(LISTS.map((list) => [list.method, list]));

export function listFor(method: string | undefined): List | undefined {
  return BY_METHOD.get(method);
}
