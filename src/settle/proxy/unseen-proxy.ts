/** What can be said of a proxy when there is no way around it to compare with. */
import { settleChecks } from "../../checks/settle/rulings.ts";
import { authorOfPage, settingFor } from "../../client/deployment.ts";
import { proxyNamed, rulingFor, type DisputeContext } from "../causes/cause.ts";
import type { Ruling } from "../ruling/ruling.ts";

/** The server is not named for what the proxy in front of it may have done. */
export function allowingForProxy(ruling: Ruling, context: DisputeContext): Ruling {
  const { dispute, live } = context;
  const { kind, status = 0 } = dispute.symptom;
  const author = authorOfPage(dispute.turn.text);
  const proxy = author ?? proxyNamed(context, ...(live?.front.runs ?? []));
  if (!proxy || ruling.party === "client" || ruling.party === "intermediary") return ruling;
  if (author && status < 500 && status !== 401) {
    const own = rulingFor(context, {
      check: { ...settleChecks.relayed, atMost: "warn" },
      message: `The error page is ${author}'s own, so the request is turned away before it reaches the server.`,
      attempts: ruling.attempts,
    });
    const tested = ruling.attempts?.failed ? (ruling.differences ?? []) : [];
    const when = tested.map(({ description }) => ({ description, party: "intermediary" as const }));
    const narrowed = when.length > 0 ? ruling.sentences.slice(0, 2) : [];
    return {
      ...own,
      sentences: [...narrowed, ...own.sentences],
      differences: [...when, ...(own.differences ?? [])],
    };
  }
  const inTransit = kind === "silence" || kind === "cut" || status >= 502;
  if (!inTransit) {
    const note = `The answers pass through ${proxy}, which counts as part of the server here. --upstream tells the two apart.`;
    return { ...ruling, notes: [...(ruling.notes ?? []), note] };
  }
  const lead =
    status >= 502
      ? "Check that the server is up, and that the proxy points at it."
      : `If it is the proxy: ${settingFor(kind === "cut" ? "timeout" : "buffering", proxy)}`;
  return {
    party: "undetermined",
    sentences: [
      `Either the server or ${proxy} in front of it can cause that, and nothing here tells them apart.`,
    ],
    differences: ruling.differences?.map(({ description }) => ({ description })),
    attempts: ruling.attempts,
    cases: ruling.cases?.map((repro) => ({ ...repro, result: undefined })),
    problem: {
      cause: `The answers pass through ${proxy}.`,
      next: `Add --upstream with the server's own URL. ${lead}`,
    },
  };
}
