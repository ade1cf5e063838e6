/** Runs the client once, against the live server or a playback, and keeps the traffic. */
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import * as zlib from "node:zlib";
import type { Frame } from "../../capture/frames.ts";
import { Tape } from "../../capture/tape.ts";
import type { ClientProgram, RunningClient } from "../../client/client-program.ts";
import { isHttp, type Target } from "../../client/target.ts";
import { EXIT, WitnessError } from "../../errors.ts";
import { relayHttp } from "../../record/relay.ts";
import { listen } from "../../server/listen.ts";
import { isObject, objectAt } from "../../wire/json.ts";
import { playback, serverSource, type PlaybackScript } from "./playback.ts";
import { sessionIn } from "./recorded.ts";
import { bridgeTo } from "./stdio-bridge.ts";

export interface RunSettings {
  program: ClientProgram;
  /** A private folder for the files of a run. */
  folder: string;
  /** How long the client may go without traffic before it counts as hanging. */
  hangMs: number;
  /** The same, before its first message. */
  startMs: number;
  failPattern?: RegExp;
  passPattern?: RegExp;
  signal?: AbortSignal;
}

export interface ClientRun {
  /** Missing when the client worked. `how` completes "The client …". */
  failure?: { by: "exit" | "hang" | "output"; how: string };
  output: string;
  frames: Frame[];
  notices: string[];
  /** The longest that it went without traffic, from its first message to its end. */
  longestSilenceMs: number;
}

const POLL_MS = 25;
/** After a pattern has matched, the rest of the message is usually still to come. */
const LAST_WORDS_MS = 200;

/** `patienceMs` is added to the wait for a hang while it is the server's turn, or the user's. */
export async function runAgainst(
  target: Target,
  settings: RunSettings,
  patienceMs = 0,
): Promise<ClientRun> {
  const frames: Frame[] = [];
  const notices: string[] = [];
  let lastAt: number | undefined;
  let longestSilenceMs = 0;
  let over = false;
  const tape = new Tape((frame) => {
    // The server's exit is then our doing.
    if (over && frame.kind === "exit") return;
    frames.push(frame);
    // Keep-alive comments and logs are no sign that the client is getting anywhere.
    const idle =
      frame.kind === "stderr" ||
      (frame.kind === "data" && /^(:.*\s*)+$/.test(frame.text?.slice(0, 200) ?? ""));
    if (idle) return;
    longestSilenceMs = Math.max(longestSilenceMs, frame.at - (lastAt ?? frame.at));
    lastAt = frame.at;
  });
  const server = isHttp(target)
    ? await relayHttp(target, {}, () => ({ tape, notice: (text) => notices.push(text) }))
    : await bridgeTo(target, tape);
  let client: RunningClient | undefined;
  try {
    client = await settings.program.start(
      "url" in server ? { url: server.url } : { command: server.command },
    );
    const { hangMs, startMs } = settings;
    let excused: { at: number; holds: boolean } | undefined;
    const hangs = () => {
      const now = tape.now();
      if (lastAt === undefined) return now > startMs ? "sent nothing and did not exit" : undefined;
      if (now - lastAt > hangMs) {
        if (excused?.at !== lastAt) excused = { at: lastAt, holds: hasReasonToWait(frames) };
        if (!excused.holds || now - lastAt > hangMs + patienceMs) return "hung";
      }
      return now > startMs + 10 * hangMs + patienceMs ? "went on without end" : undefined;
    };
    const failure = (await outcomeOf(client, hangs, settings)) ?? lossOfTools(client, frames);
    longestSilenceMs = Math.max(longestSilenceMs, tape.now() - (lastAt ?? 0));
    return { failure, output: outputOf(client), frames, notices, longestSilenceMs };
  } finally {
    over = true;
    await client?.stop();
    await server.close();
  }
}

/** A host that cannot use a server carries on without it, and exits with 0. */
function lossOfTools(client: RunningClient, frames: Frame[]): ClientRun["failure"] {
  if (!client.lostTools?.()) return undefined;
  const offersNone = sessionIn(frames).answers.some(({ response }) => {
    const { tools, capabilities } = objectAt(response?.message?.value, "result") ?? {};
    return Array.isArray(tools)
      ? tools.length === 0
      : isObject(capabilities) && !capabilities.tools;
  });
  return offersNone
    ? undefined
    : { by: "output", how: "gave its model none of the server's tools" };
}

/** A request has no response yet, or its 401 has sent the user to log in. */
function hasReasonToWait(frames: Frame[]): boolean {
  return sessionIn(frames).answers.some(
    ({ request, response, head, end }) =>
      head?.status === 401 ||
      (request?.kind === "request" && !response && !(head && head.status !== 202 && end)),
  );
}

export async function runPlayback(
  script: PlaybackScript,
  path: string,
  settings: RunSettings,
): Promise<ClientRun> {
  const waits = script.answers.flatMap(({ afterMs, parts }) => [
    afterMs,
    ...parts.map((part) => part.afterMs),
  ]);
  const longest = waits.reduce((most: number, ms = 0) => Math.max(most, ms), 0);
  if (script.transport === "stdio") {
    const file = join(settings.folder, "playback.mjs");
    writeFileSync(file, serverSource(script));
    return runAgainst({ command: [process.execPath, file] }, settings, longest);
  }
  const server = await listen(playback(script, zlib).onRequest, { path });
  try {
    return await runAgainst({ url: server.url }, settings, longest);
  } finally {
    await server.close();
  }
}

const outputOf = ({ output }: RunningClient) =>
  stripVTControlCharacters(`${output.stdout}\n${output.stderr}`).trim();

async function outcomeOf(
  client: RunningClient,
  hangs: () => string | undefined,
  { failPattern, passPattern, signal }: RunSettings,
): Promise<ClientRun["failure"]> {
  const pause = async (ms: number) => {
    let timer: NodeJS.Timeout | undefined;
    const timeout = new Promise<undefined>(
      (resolve) => (timer = setTimeout(resolve, ms, undefined)),
    );
    return Promise.race([client.ended, timeout]).finally(() => clearTimeout(timer));
  };
  for (;;) {
    const ended = await pause(POLL_MS);
    if (signal?.aborted)
      throw new WitnessError(
        "The trial was interrupted.",
        "Run it again for a ruling.",
        EXIT.noVerdict,
      );
    const output = outputOf(client);
    if (failPattern && output.search(failPattern) !== -1) {
      await pause(LAST_WORDS_MS);
      return { by: "output", how: `printed a match for ${failPattern}` };
    }
    if (passPattern && output.search(passPattern) !== -1) return undefined;
    if (ended && !ended.ok) return { by: "exit", how: ended.how };
    if (ended)
      return passPattern && { by: "output", how: `exited without a match for ${passPattern}` };
    const how = hangs();
    if (how) return { by: "hang", how };
  }
}
