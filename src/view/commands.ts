import { hasFailed, type TimelineEntry, type Overview } from "./model.ts";

/** The commands that copy, replay or settle an exchange, each with its label. */
export function commandsFor(
  entry: TimelineEntry,
  overview: Overview,
): [label: string, command: string][] {
  const { number, session, breaches } = entry;
  if (number === undefined) return [];
  const exchange = `${overview.fileWord} --exchange ${number}`;
  const against = overview.sessions.find(({ id }) => id === session)?.against ?? "";
  const fixture = `exchange-${number}.http`;
  const commands: [string, string][] = [
    ["Copy it as shell lines", `mcp-witness export ${exchange} --format curl`],
    [
      "Replay it",
      `mcp-witness export ${exchange} --format http -o ${fixture} &&\n  mcp-witness replay ${fixture} ${against}`,
    ],
  ];
  if (hasFailed(entry) || breaches)
    commands.push(["Settle who is at fault", `mcp-witness settle ${exchange} ${against}`]);
  return commands;
}
