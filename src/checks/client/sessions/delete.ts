import { clientExperiment } from "../../../engine/probe/client-experiment.ts";
import { no, untested, yes } from "../../../engine/probe/reading.ts";
import type { Visit } from "../../../engine/probe/visit.ts";
import { sessionClauses } from "../../sessions/clauses.ts";

export async function noteFarewell(visit: Visit): Promise<void> {
  const { stage, session, transport } = visit;
  if (!session || transport !== "http") return;
  const check = deletesSession;
  visit.note(check, untested("The client was not seen to leave."));
  await stage.watch.until(() => visit.over);
  if (!stage.ending) visit.note(check, yes("The client ended its session with DELETE."));
  else if (stage.ending === "left") {
    visit.note(
      check,
      no("The client exited and left its session open.", { evidence: visit.evidence(/./) }),
    );
  }
}

export const deletesSession = clientExperiment({
  id: "client/deletes-session",
  title: "The client ends a session that it is done with",
  feature: "DELETE on leaving",
  clause: sessionClauses.deleted,
  transports: ["http"],
  ability: true,
  fix: "Before leaving, send DELETE with the session's id.",
});
