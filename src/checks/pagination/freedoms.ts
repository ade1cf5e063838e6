import type { Freedom } from "../../server/demo/switches.ts";
import { onMethod } from "../../server/demo/wrap.ts";
import { paginationClauses } from "./clauses.ts";

const LISTS = /^(tools|prompts|resources|resources\/templates)\/list$/;

const PAGE_2 = ' ?&=/+"\\ ü 💡';

export const freedoms: Freedom[] = [
  {
    name: "pagination/none",
    summary: "Puts each list on one page.",
    setup: (definition) => void (definition.pageSize = Infinity),
  },
  {
    name: "pagination/one-by-one",
    summary: "Puts one item on each page.",
    setup: (definition) => void (definition.pageSize = 1),
  },
  {
    name: "pagination/empty-cursor",
    summary: "Starts each list with an empty page, whose cursor is the empty string.",
    advisories: ["pagination/empty-cursor"],
    permittedBy: [paginationClauses.anyString],
    ...onMethod(LISTS, async (call, proceed) => {
      const { cursor, ...params } = call.params;
      if (cursor === "") return proceed({ ...call, params });
      const page = await proceed();
      if (cursor !== undefined) return page;
      const [member = ""] = Object.keys(page);
      return { [member]: [], nextCursor: "" };
    }),
  },
  {
    name: "odd-cursors",
    summary:
      "Opens its prompts with an empty page, whose cursor holds spaces, quotes and an emoji.",
    permittedBy: [paginationClauses.anyString],
    ...onMethod("prompts/list", (call, proceed) => {
      const { cursor } = call.params;
      if (cursor === undefined) return { prompts: [], nextCursor: PAGE_2 };
      return cursor === PAGE_2 ? proceed({ ...call, params: {} }) : proceed();
    }),
  },
];
