import { deploymentChecks } from "../../checks/settle/deployment.ts";
import { settingFor } from "../../client/deployment.ts";
import { header, withoutHeader } from "../../wire/headers.ts";
import { carrierOf } from "../read/turns.ts";
import { proxyNamed, rulingFor, type KnownCause } from "./cause.ts";
import { heardNothing, heldBack } from "./held-stream.ts";

/** A compressor keeps events until it has a block's worth. */
export const compression: KnownCause = async (context) => {
  const { dispute, live } = context;
  const { step, head } = carrierOf(dispute.turn);
  const accepted = header(step.headers, "accept-encoding") !== undefined;
  const plainHead = head && header(head.headers, "content-encoding") === undefined;
  const steps = heardNothing(context) && accepted && !plainHead && (await live?.recorded());
  if (!live || !steps) return undefined;
  const plain = steps.map((one) => ({
    ...one,
    headers: withoutHeader(one.headers, "Accept-Encoding"),
  }));
  const [held, free] = [await live.front.once(steps), await live.front.once(plain)];
  const timing = heldBack(context, held, free, "without Accept-Encoding");
  if (!timing) return undefined;
  const direct = await live.direct?.once(steps);
  const byProxy = direct !== undefined && heldBack(context, held, direct, "") !== undefined;
  const proxy = proxyNamed(context, free);
  const unsure = !direct && proxy !== undefined;
  const ruling = rulingFor(context, {
    check: deploymentChecks.delivery,
    party: byProxy ? "intermediary" : "server",
    message: `Compression ${unsure ? "" : `in the ${byProxy ? "proxy" : "server"} `}holds the stream's events back.`,
    proof: [timing],
    fix: settingFor("compression", byProxy ? proxy : undefined),
    trial: held.turns,
    control: free.turns,
  });
  if (!unsure) return ruling;
  const cause = `Either ${proxy} or the server behind it compresses the stream.`;
  const next = "Add --upstream with the server's own URL.";
  return {
    party: "undetermined",
    sentences: ruling.sentences,
    cases: ruling.cases,
    problem: { cause, next },
  };
};
