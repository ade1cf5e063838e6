/** The paginated lists that a server offers. */

export type ListName = "tools" | "resources" | "resourceTemplates" | "prompts";

export interface List {
  /** The member of the result that holds a page. */
  member: ListName;
  method: string;
  /** The capability under which it comes, which also names its `list_changed` notification. */
  capability: "tools" | "resources" | "prompts";
  /** The member of an entry that identifies it. */
  key: string;
}

export const LISTS: Record<ListName, List> = {
  tools: { member: "tools", method: "tools/list", capability: "tools", key: "name" },
  resources: { member: "resources", method: "resources/list", capability: "resources", key: "uri" },
  resourceTemplates: {
    member: "resourceTemplates",
    method: "resources/templates/list",
    capability: "resources",
    key: "uriTemplate",
  },
  prompts: { member: "prompts", method: "prompts/list", capability: "prompts", key: "name" },
};

const BY_METHOD = new Map<string | undefined, List>(
  Object.values(LISTS).map((list) => [list.method, list]),
);

export function listFor(method: string | undefined): List | undefined {
  return BY_METHOD.get(method);
}
