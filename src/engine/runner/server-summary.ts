/** What a run has to say besides its results: who the server is, and whom it cannot serve. */
import type { Contact } from "../../client/greeting.ts";
import { problemOf } from "../../client/problem.ts";
import { isHttp, type Target } from "../../client/target.ts";
import type { Peer, Problem, ReportTarget } from "../../results/run.ts";
import { MODERN_ERRORS } from "../../spec/names.ts";
import { LATEST, type Revision } from "../../spec/revisions.ts";
import { stringAt } from "../../wire/json.ts";
import type { EraContacts } from "./survey.ts";

export function reportTargetOf(target: Target): ReportTarget {
  if (isHttp(target)) return { kind: "http", url: target.url };
  const env = Object.keys(target.env ?? {});
  return {
    kind: "stdio",
    command: target.command,
    cwd: target.cwd,
    ...(env.length > 0 && { env }),
  };
}

export function peerOf(contacts: Contact[]): Peer | undefined {
  const sessions = contacts.filter(({ speaks }) => speaks).map(({ session }) => session);
  const [first] = sessions;
  if (!first) return undefined;
  const info = sessions.find(({ serverInfo }) => serverInfo)?.serverInfo;
  return {
    name: stringAt(info, "name"),
    version: stringAt(info, "version"),
    revisions: [...new Set(sessions.map(({ revision }) => revision))].sort(),
    transport: first.transport,
    capabilities: first.capabilities,
  };
}

export function notesOnClientsServed({ legacy, modern }: EraContacts): string[] {
  const notes: string[] = [];
  if (legacy?.speaks && legacy.session.transport === "sse") {
    notes.push(
      "It speaks only HTTP+SSE, so it cannot serve clients that speak only Streamable HTTP.",
    );
  } else if (legacy?.speaks && modern && !modern.speaks) {
    notes.push(
      `It speaks only the legacy era, so it cannot serve clients that speak only ${LATEST.modern}.`,
    );
    if (modern.session.greeting?.failure?.kind === "exited") {
      notes.push("It dies of server/discover, so a client that tries that first must restart it.");
    }
  } else if (modern?.speaks && !legacy?.speaks) {
    notes.push(
      `It speaks only the modern era, so it cannot serve legacy clients (${LATEST.legacy} and earlier), which open with initialize.`,
    );
  }
  if (legacy?.speaks && legacy.session.transport === "http") {
    if (legacy.session.revision === "2024-11-05") {
      notes.push("It offers only 2024-11-05, which has no Streamable HTTP to judge it by.");
    }
  }
  return notes;
}

/** Why no revision could be checked. */
export function problemIn({ legacy, modern }: EraContacts, wanted?: Revision): Problem | undefined {
  const spoken = [legacy, modern].find((contact) => contact?.speaks)?.session.revision;
  if (wanted && spoken) {
    return {
      cause: `The server does not speak ${wanted}; it offers ${spoken}.`,
      next: "Leave out --revision, or name one that it speaks.",
    };
  }
  // Of two refusals, the one in the server's own era says more.
  const isModern = MODERN_ERRORS.includes(legacy?.session.greeting?.code ?? 0);
  const clearest = (isModern && modern) || legacy;
  return clearest && problemOf(clearest.session);
}
