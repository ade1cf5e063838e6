import { deploymentChecks } from "../../checks/settle/deployment.ts";
import { header } from "../../wire/headers.ts";
import { rulingFor, type KnownCause } from "./cause.ts";

const ALLOW = "Access-Control-Allow-Origin";

/** The answer arrives, and the browser keeps it from the page that asked. */
export const cors: KnownCause = (context) => {
  const { turn, symptom } = context.dispute;
  const { step, head, url = "" } = turn;
  const origin = header(step.headers, "origin");
  const inBrowser = /^Mozilla\//.test(header(step.headers, "user-agent") ?? "");
  const sameOrigin =
    header(step.headers, "sec-fetch-site") === "same-origin" || url.startsWith(`${origin}/`);
  if (symptom.kind !== "answer" || !head || !inBrowser || sameOrigin || !origin?.startsWith("http"))
    return undefined;
  if (["*", origin].includes(header(head.headers, ALLOW) ?? "")) return undefined;
  return rulingFor(context, {
    check: deploymentChecks.cors,
    message: `The answer has no ${ALLOW} for ${origin}, so by the rules of CORS the page cannot read it.`,
    repro: { expected: { header: ALLOW }, assertion: `.headers["${ALLOW.toLowerCase()}"] != null` },
  });
};
