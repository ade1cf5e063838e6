/** Where a client and a server will fail together, as far as their reports show. */
import type { Result } from "../../results/result.ts";
import { clientHabitsIn } from "../../engine/judge/habits.ts";
import { eraOf, isRevision, type Era } from "../../spec/revisions.ts";
import { groupBy, isFault } from "../outline.ts";
import type { Column } from "./columns.ts";
import { DEMANDS, type Traits } from "./demands.ts";
import type { Pair } from "./format.ts";

type Trouble = Pair["troubles"][number];

const erasIn = (revisions: readonly string[]) => [
  ...new Set(revisions.filter(isRevision).map(eraOf)),
];

function traitsOf({ subject, sightings }: Column): Traits {
  return {
    habits: new Set(sightings.flatMap(({ peer }) => peer?.habits ?? [])),
    capabilities: sightings.map(({ peer }) => peer?.capabilities),
    eras: erasIn(subject.revisions),
  };
}

/** The worst result of each check that went wrong, in an era that the pair can use. */
function faultsOf({ sightings }: Column, eras?: readonly Era[]): Result[] {
  const usable = ({ revision, alsoIn = [] }: Result) =>
    !eras || erasIn([revision, ...alsoIn]).some((era) => eras.includes(era));
  const faults = sightings.flatMap(({ results }) => [...results.values()].flat().filter(isFault));
  return [...groupBy(faults.filter(usable), ({ check }) => check).values()].flatMap(
    (same) => same.find(({ verdict }) => verdict === "fail") ?? same[0] ?? [],
  );
}

function eraTrouble(client: Column, server: Column): Trouble[] {
  const silent = [client, server].find(({ subject }) => erasIn(subject.revisions).length === 0);
  if (silent) {
    const message = `The ${silent.subject.role}'s report shows no revision, so the era is not known.`;
    return [{ outlook: "unknown", message, checks: [] }];
  }
  const speaks = ({ subject: { revisions } }: Column) =>
    `only the ${erasIn(revisions).join()} era (${revisions.join(", ")})`;
  const message = `They will not connect: the client was seen to speak ${speaks(client)}, and the server ${speaks(server)}.`;
  return [{ outlook: "will fail", message, checks: [] }];
}

/** The server's failing trial differs from its control in ways that are all this client's habits. */
function refusedHabits(fault: Result, client: Traits): Trouble[] {
  const { trial, control } = fault.evidence;
  if (!trial || !control) return [];
  const harmless = clientHabitsIn(control);
  const refused = [...clientHabitsIn(trial)].filter((habit) => !harmless.has(habit));
  if (refused.length === 0 || !refused.every((habit) => client.habits.has(habit))) return [];
  const { made, failed } = fault.attempts;
  const message = `The client uses ${refused.join(" and ")}, which the server does not bear. ${fault.message}`;
  return [{ outlook: failed < made ? "may fail" : "will fail", message, checks: [fault.check] }];
}

function unmetDemand({ check, message }: Result, server: Traits): Trouble[] {
  const demand = DEMANDS.get(check);
  const does = demand?.made(server);
  if (!demand || !does) return [];
  const outlook = demand.always ? "will fail" : "may fail";
  return [{ outlook, message: `The server ${does}. ${message}`, checks: [check] }];
}

function wireTrouble({ subject: client }: Column, { subject: server }: Column): Trouble[] {
  if (server.transport === "sse" && client.transport === "http") {
    const message = "The server has only HTTP+SSE, and the client was seen to use Streamable HTTP.";
    return [{ outlook: "may fail", message, checks: [] }];
  }
  if (client.revisions.some((revision) => server.revisions.includes(revision))) return [];
  const message = `They were seen in no common revision (${client.revisions.join(", ")} and ${server.revisions.join(", ")}), so one has to offer an older one.`;
  return [{ outlook: "unknown", message, checks: [] }];
}

/** A broken MUST that we cannot tie to the other side is still a risk. */
function otherFailures(
  role: string,
  faults: readonly Result[],
  told: readonly Trouble[],
): Trouble[] {
  const checks = faults
    .filter(
      ({ verdict, check }) => verdict === "fail" && !told.some((t) => t.checks.includes(check)),
    )
    .map(({ check }) => check);
  if (checks.length === 0) return [];
  const message = `The ${role} breaks a MUST, and the reports do not show whether its peer depends on it.`;
  return [{ outlook: "may fail", message, checks }];
}

function incomplete({ subject: { role, problem } }: Column): Trouble[] {
  return problem
    ? [{ outlook: "unknown", message: `The ${role}'s run is incomplete. ${problem}`, checks: [] }]
    : [];
}

export function pairOf(client: Column, server: Column): Pair {
  const [ours, theirs] = [traitsOf(client), traitsOf(server)];
  const eras = ours.eras.filter((era) => theirs.eras.includes(era));
  // A client that has both eras opens with the modern one.
  const used = eras.length > 1 ? (["modern"] as const) : eras;
  const serverFaults = faultsOf(server, used);
  const tied = [
    ...serverFaults.flatMap((fault) => refusedHabits(fault, ours)),
    ...(eras.length > 0 ? faultsOf(client) : []).flatMap((fault) => unmetDemand(fault, theirs)),
  ];
  const troubles = [
    ...(eras.length > 0 ? wireTrouble : eraTrouble)(client, server),
    ...tied,
    ...otherFailures("server", serverFaults, tied),
    ...otherFailures(
      "client",
      faultsOf(client, used).filter(({ check }) => !DEMANDS.has(check)),
      tied,
    ),
    ...[client, server].flatMap(incomplete),
  ];
  return { client: client.subject.key, server: server.subject.key, eras, troubles };
}
