import { deploymentChecks } from "../../checks/settle/deployment.ts";
import { authorOfPage, settingFor } from "../../client/deployment.ts";
import type { Step } from "../../script/step.ts";
import { header } from "../../wire/headers.ts";
import { MIB } from "../../files.ts";
import type { LiveServer } from "../play/live-server.ts";
import { failsAlike, proxyNamed, rulingFor, type KnownCause } from "./cause.ts";

const LARGEST_PROBE = 32 * MIB;

/** A harmless request of the same size, since the real one may write, or its body is unknown. */
function padded(live: LiveServer, size: number): Step[] {
  const steps = live.byHand(["tools/list"]);
  return steps.map((step) => {
    const { body = "" } = step;
    if (step !== steps.at(-1)) return step;
    return { ...step, body: `{${" ".repeat(Math.max(0, size - body.length))}${body.slice(1)}` };
  });
}

/** HTTP 413. */
export const bodyLimit: KnownCause = async (context) => {
  const { dispute, live } = context;
  const { step, text } = dispute.turn;
  if (dispute.symptom.status !== 413) return undefined;
  const size = Number(header(step.headers, "content-length") ?? Buffer.byteLength(step.body ?? ""));
  const steps = live && size > 0 && size <= LARGEST_PROBE ? padded(live, size) : undefined;
  const front = steps && (await live?.front.once(steps));
  const confirmed = failsAlike(front, dispute);
  const direct = confirmed && steps ? await live?.direct?.once(steps) : undefined;
  const author = authorOfPage(text);
  const byProxy = author !== undefined || (direct !== undefined && !failsAlike(direct, dispute));
  const proxy = byProxy ? (author ?? proxyNamed(context)) : undefined;
  const body = size > 0 ? `body of ${size.toLocaleString("en")} bytes` : "body";
  return rulingFor(context, {
    check: deploymentChecks.bodyLimit,
    party: byProxy ? "intermediary" : "server",
    message: `The request's ${body} is over the size limit of ${byProxy ? (proxy ?? "the proxy") : "the server"}.`,
    proof: [
      author && `The error page is ${author}'s own.`,
      confirmed && "A harmless request of the same size gets the same answer.",
      byProxy && direct && "Sent straight to the server, it does not.",
      "No clause limits what a client may send.",
    ],
    fix: settingFor("bodyLimit", proxy),
    trial: confirmed ? front.turns : undefined,
  });
};
