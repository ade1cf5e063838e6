import { clientExperiment } from "../../../engine/probe/client-experiment.ts";
import { broken, skipped, held } from "../../../engine/outcome.ts";
import type { ClientConnection } from "../../../engine/probe/connection.ts";
import { sessionClauses } from "../../sessions/clauses.ts";

export async function noteFarewell(connection: ClientConnection): Promise<void> {
  const { scenarioRun, session, transport } = connection;
  if (!session || transport !== "http") return;
  const check = deletesSession;
  connection.note(check, skipped("The client was not seen to leave."));
  await scenarioRun.watch.until(() => connection.over);
  if (!scenarioRun.ending)
    connection.note(check, held("The client ended its session with DELETE."));
  else if (scenarioRun.ending === "left") {
    connection.note(
      check,
      broken("The client exited and left its session open.", {
        evidence: connection.evidence(/./),
      }),
    );
  }
}

export const deletesSession = clientExperiment({
  id: "client/deletes-session",
  title: "The client ends a session that it is done with",
  headline: "The client leaves its session open",
  feature: "DELETE on leaving",
  clause: sessionClauses.deleted,
  transports: ["http"],
  ability: true,
  fix: "Before leaving, send DELETE with the session's id.",
});
