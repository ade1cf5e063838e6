import type { Freedom } from "../../server/demo/switches.ts";
import { textResult } from "../../server/kit/definition.ts";
import { promptClauses } from "../prompts/clauses.ts";
import { resourceClauses } from "../resources/clauses.ts";
import { toolClauses } from "../tools/clauses.ts";

export const freedoms: Freedom[] = [
  {
    name: "lists/changing",
    summary: "Gains a tool half a second after it starts, and says so.",
    permittedBy: [toolClauses.setFree],
    fresh() {
      let timer: NodeJS.Timeout | undefined;
      return {
        method(call, next) {
          const grow = () => {
            const listing = { name: "latecomer", inputSchema: { type: "object" } };
            call.server.definition.tools.push({ listing, run: () => textResult("Here.") });
            call.server.listChanged("tools");
          };
          timer ??= setTimeout(grow, 500).unref();
          return next(call);
        },
      };
    },
  },
  {
    name: "empty-lists",
    summary: "Declares tools, prompts and resources, and has none.",
    permittedBy: [toolClauses.setFree, promptClauses.setFree, resourceClauses.setFree],
    setup: (definition) =>
      void Object.assign(definition, { tools: [], prompts: [], resources: [], templates: [] }),
  },
];
