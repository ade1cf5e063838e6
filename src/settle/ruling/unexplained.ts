/** The rulings on a session in which no request was refused, and no known cause was proven. */
import { plural } from "../../report/outline.ts";
import { unusualIn } from "../causes/answer-form.ts";
import type { Dispute } from "../outcome/dispute.ts";
import type { SessionOutcome } from "../outcome/outcome.ts";
import { toolsWithErrors } from "../outcome/tool-calls.ts";
import { distinct } from "../read/breaches.ts";
import type { SessionFile } from "../read/session-file.ts";
import { CLIENT_ON_TRIAL, type Ruling } from "./ruling.ts";

export function withoutTraffic({ path, others }: SessionFile): Ruling {
  const cause = `There is no MCP traffic here: ${path} holds ${plural(others, "other HTTP exchange")}.`;
  const next =
    "Capture the failing session with `mcp-witness record`, or export the HAR again once it has failed.";
  return {
    party: "undetermined",
    sentences: ["There is nothing to rule on."],
    problem: { cause, next },
  };
}

export function onFinishedJob({ turns, breaches }: SessionFile, { goal }: SessionOutcome): Ruling {
  const results = distinct(breaches).filter(({ verdict }) => verdict === "fail");
  return {
    party: "none",
    results,
    sentences: [
      `The client set out to ${goal}, and got that far. Of the ${plural(turns.length, "exchange")} in the file, none stopped it.`,
      results.length > 0
        ? "A MUST is broken. The file does not show whether the other side accepted that message."
        : "No MUST is broken.",
      "If the client reported an error all the same, --client shows which answer it refuses.",
    ],
  };
}

export function onPlainAnswer({ turn }: Dispute, { goal, finished }: SessionOutcome): Ruling {
  if (finished) {
    return {
      party: "none",
      sentences: ["That answer breaks no rule, and the client finishes its job."],
    };
  }
  return {
    party: "undetermined",
    sentences: [
      `The client was trying to ${goal}. That answer breaks no MUST, and the file does not show that the client took it.`,
    ],
    differences: unusualIn(turn).map((feature) => ({ description: `the stream has ${feature}` })),
    problem: { cause: "The file does not show why the client stopped.", next: CLIENT_ON_TRIAL },
  };
}

export function onToolErrors(file: SessionFile, { symptom }: Dispute): Ruling {
  const tools = toolsWithErrors(file);
  const first = `The first gets ${symptom.text}.`;
  if (tools.flatMap(({ failed }) => failed).length <= 1) {
    return {
      party: "none",
      sentences: [
        `The call gets ${symptom.text}.`,
        "That is the tool's own answer, and both sides carried it as they should.",
      ],
    };
  }
  const traits = tools.flatMap(({ name, traits }) =>
    traits.map((trait) => `only the failing calls to ${name} ${trait}`),
  );
  return {
    party: "undetermined",
    sentences: [first, "The calls may ask for something that the tool is right to turn down."],
    differences: traits.map((description) => ({ description })),
    problem: {
      cause: "The file does not show whether the tool or its arguments are wrong.",
      next: "Read the tool's error, and record a call of the same tool that works, for comparison.",
    },
  };
}
