import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { openCapture } from "../../src/capture/open.ts";
import { Transcript } from "../../src/capture/transcript.ts";
import { captureHeader } from "../../src/capture/writer.ts";
import { excerptOf } from "../../src/script/excerpt.ts";
import { Player } from "../../src/script/player.ts";
import { TurnReader } from "../../src/settle/read/turns.ts";
import { scratch } from "../support/command.js";

const rpc = (message) => JSON.stringify({ jsonrpc: "2.0", id: 2, ...message });
const ASKED = [rpc({ method: "tools/list" }), rpc({ method: "prompts/list" })];
const ANSWERS = [rpc({ result: { tools: [] } }), rpc({ error: { code: -32603, message: "no" } })];

const header = captureHeader("record");
const frames = [
  { kind: "spawn", command: ["x"] },
  ...ASKED.map((text) => ({ kind: "stdin", text: `${text}\n` })),
  ...ANSWERS.map((text) => ({ kind: "stdout", text: `${text}\n` })),
].map((frame, at) => ({ at, channel: 1, ...frame }));

const READERS = {
  "judge and diff"() {
    const answered = {};
    const transcript = new Transcript(header, ({ answers, message }) => {
      if (answers) answered[answers.method] = JSON.stringify(message.value);
    });
    for (const frame of frames) transcript.push(frame);
    transcript.end();
    return [answered["tools/list"], answered["prompts/list"]];
  },
  settle() {
    const reader = new TurnReader();
    for (const frame of frames) reader.push(frame);
    return reader.turns.map(({ responses }) => JSON.stringify(responses[0].message.value));
  },
  async export() {
    const path = join(scratch(), "capture.jsonl");
    writeFileSync(path, [header, ...frames].map((line) => JSON.stringify(line)).join("\n"));
    const { exchanges } = await excerptOf(await openCapture(path));
    return exchanges.map(({ lines }) => lines.join());
  },
  async "replay and the client"() {
    const program = `process.stdin.on("data", (text) => /prompts/.test(text) && console.log(${JSON.stringify(ANSWERS.join("\n"))}))`;
    const player = new Player({ command: [process.execPath, "-e", program] });
    const steps = ASKED.map((body, at) => ({
      verb: "POST",
      headers: [],
      body,
      pauseMs: 0,
      early: at > 0,
    }));
    const answers = [];
    for await (const { answer } of player.play(steps, { answerMs: 60_000, startMs: 0, bootMs: 0 }))
      answers.push(answer);
    await player.close();
    return answers.map(({ response }) => JSON.stringify(response.value));
  },
};

test.each(Object.entries(READERS))(
  "two requests with one id are answered in order, in %s",
  async (_, read) => {
    expect(await read()).toEqual(ANSWERS);
  },
);
