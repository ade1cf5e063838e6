import { deploymentChecks } from "../../checks/settle/deployment.ts";
import { authorOfPage, refusesHost, settingFor } from "../../client/deployment.ts";
import { isHttp } from "../../client/target.ts";
import { sameName, type Header } from "../../wire/headers.ts";
import { atOpening, proxyNamed, rulingFor, type DisputeContext, type KnownCause } from "./cause.ts";

/** The server works under its own name, and gives the answer in the file under the public one. */
async function shownDirectly({ live, dispute }: DisputeContext): Promise<boolean> {
  const steps = live?.direct && (await live.recorded());
  if (!live?.direct || !steps || !isHttp(live.target)) return false;
  const { host } = new URL(live.target.url);
  const renamed = steps.map((step) => ({
    ...step,
    headers: step.headers.map((line): Header =>
      sameName(line[0], "host") ? [line[0], host] : line,
    ),
  }));
  if ((await live.direct.once(steps)).symptom) return false;
  return (await live.direct.once(renamed)).symptom?.text === dispute.symptom.text;
}

/** The server's guard against DNS rebinding does not know the name under which it is deployed. */
export const hostRefused: KnownCause = async (context) => {
  const { turn, symptom } = context.dispute;
  if (!atOpening(context) || ![400, 403, 421].includes(symptom.status ?? 0)) return undefined;
  const shown = await shownDirectly(context);
  if (!shown && (!refusesHost(symptom.status, turn.text) || authorOfPage(turn.text)))
    return undefined;
  return rulingFor(context, {
    check: deploymentChecks.host,
    message: "The Host header that reaches the server is not among the hosts that it allows.",
    proof: [
      shown &&
        "Sent straight to the server, the request works, and with the public name as its Host it gets that very answer.",
    ],
    fix: settingFor("host", proxyNamed(context)),
  });
};
