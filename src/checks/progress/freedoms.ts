import type { Freedom } from "../../server/demo/switches.ts";
import { editParams } from "../../server/demo/wrap.ts";
import { progressClauses } from "./clauses.ts";

export const freedoms: Freedom[] = [
  {
    name: "progress/none",
    summary: "Reports no progress, whatever the request asks.",
    permittedBy: [progressClauses.optional],
    outgoing: ({ method }) => (method === "notifications/progress" ? [] : undefined),
  },
  {
    name: "progress/fractions",
    summary: "Reports progress in fractions, with no total and no message.",
    permittedBy: [progressClauses.fractions, progressClauses.optional],
    ...editParams("notifications/progress", (params) => {
      Object.assign(params, { progress: Number(params.progress) / 8 });
      delete params.total;
      delete params.message;
    }),
  },
];
