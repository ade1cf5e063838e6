import { conductChecks } from "../../checks/settle/conduct.ts";
import { requestsDeclared } from "../../checks/capabilities/client-features.ts";
import { brief } from "../../wire/json.ts";
import { idKey, isResponse, messagesIn, type Request } from "../../wire/jsonrpc.ts";
import { sessionIdOf } from "../outcome/session.ts";
import type { Turn } from "../read/turns.ts";
import { casesOfBreach } from "../ruling/repro-case.ts";
import { rulingFor, type KnownCause } from "./cause.ts";

/** The requests that the server sent the client while this turn waited. */
function askedDuring(turn: Turn, turns: Turn[]): Request[] {
  const texts =
    turn.url === undefined
      ? turn.text.split("\n")
      : turns
          .filter(
            (other) =>
              other === turn ||
              other === turn.stream ||
              (other.step.verb === "GET" &&
                sessionIdOf(other) !== undefined &&
                sessionIdOf(other) === sessionIdOf(turn)),
          )
          .flatMap(({ events = [] }) => events)
          .filter(({ at }) => at >= turn.at && at <= (turn.gaveUpAt ?? Infinity))
          .flatMap(({ item }) => (item.kind === "event" ? item.data : []));
  return texts.flatMap((text) => messagesIn(text)).filter((message) => message.kind === "request");
}

/** Each side waits for the other: the server has asked something, and the client does not reply. */
export const unansweredRequest: KnownCause = (context) => {
  const { file, dispute } = context;
  const { turn, symptom } = dispute;
  if (symptom.kind !== "silence") return undefined;
  const replied = file.turns
    .filter(({ at }) => at >= turn.at)
    .flatMap(({ sent }) => sent.filter(isResponse).map(({ id }) => idKey(id)));
  const open = askedDuring(turn, file.turns).find(({ id }) => !replied.includes(idKey(id)));
  if (!open) return undefined;
  const waits = `The server waits for the client's response to ${brief(open.method)}`;
  const undue = file.breaches.find(
    ({ result }) => result.check === requestsDeclared.id && result.verdict === "fail",
  )?.result;
  if (undue) {
    return {
      party: "server",
      sentences: [`${waits}, which it had no right to send.`, undue.message],
      differences: [{ description: undue.message, party: "server", clause: undue.clause }],
      results: [undue],
      cases: casesOfBreach(undue, file),
    };
  }
  return rulingFor(context, {
    check: conductChecks.goesOn,
    message: `${waits}, and the client sends none.`,
    fix: "Answer each request of the server while a call is under way, with an error if nothing else.",
    repro: false,
  });
};
