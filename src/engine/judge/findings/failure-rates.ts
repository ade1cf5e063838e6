import { brief, stringAt } from "../../../wire/json.ts";
import type { Finding } from "../../../results/findings.ts";
import { Contrast } from "./contrast.ts";
import { Examples } from "./examples.ts";
import { add, commonest, counted, type Finder } from "./finder.ts";

const MAX_TOOLS = 1000;
const MAX_REPORTED = 20;

interface Rate {
  contrast: Contrast;
  failures: Map<string, number>;
  examples: Examples;
}

function describe(tool: string, { contrast, failures, examples }: Rate): Finding {
  const [worked, failed] = contrast.total;
  const message = `${brief(tool)} failed in ${failed.toLocaleString("en")} of ${counted(worked + failed, "call")} (${commonest(failures)}).`;
  const base = {
    kind: "failure-rate",
    id: "tool-failures",
    message,
    ...examples.summary(),
  } as const;
  if (worked === 0) return base;
  const differences = contrast.differences().slice(0, 3);
  return differences.length > 0
    ? { ...base, pointsAt: `only the failing calls ${differences.join(", and ")}` }
    : {
        ...base,
        pointsAt:
          "no argument, size or timing that we compare sets the failing calls apart, so look at the server's own state",
      };
}

export function failureRates(): Finder {
  const tools = new Map<string, Rate>();
  return {
    call(call) {
      const tool =
        call.request.method === "tools/call" ? stringAt(call.request.params, "name") : undefined;
      if (tool === undefined) return;
      let rate = tools.get(tool);
      if (!rate && tools.size < MAX_TOOLS)
        tools.set(
          tool,
          (rate = { contrast: new Contrast(), failures: new Map(), examples: new Examples() }),
        );
      rate?.contrast.add(call);
      if (call.failure) rate?.examples.add(call);
      if (rate && call.failure && (rate.failures.size < 20 || rate.failures.has(call.failure)))
        add(rate.failures, call.failure);
    },
    findings: () =>
      [...tools]
        .filter(([, { failures }]) => failures.size > 0)
        .sort(([, a], [, b]) => b.contrast.total[1] - a.contrast.total[1])
        .slice(0, MAX_REPORTED)
        .map(([tool, rate]) => describe(tool, rate)),
  };
}
