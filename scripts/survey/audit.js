// Checks on `check` itself, which trust nothing that its report says about its own conduct.
import { readdirSync, readFileSync } from "node:fs";

/** The command lines of the living processes, by id. In a PID namespace they are all ours. */
export function processes() {
  const entries = readdirSync("/proc")
    .filter((name) => /^\d+$/.test(name))
    .map((pid) => [pid, commandOf(pid)]);
  return new Map(entries.filter(([, command]) => command));
}

function commandOf(pid) {
  try {
    return readFileSync(`/proc/${pid}/cmdline`, "utf8").replaceAll("\0", " ").trim();
  } catch {
    return "";
  }
}

function messagesIn(text) {
  return text.split("\n").flatMap((line) => {
    try {
      return JSON.parse(line.replace(/^data:/, "")) ?? [];
    } catch {
      return [];
    }
  });
}

/** The tools that were called in a capture, though the server listed them as not read-only. */
export function writingCalls(capture) {
  const streams = new Map();
  for (const { kind, channel, text = "" } of messagesIn(capture)) {
    const key = `${kind} ${channel}`;
    streams.set(key, (streams.get(key) ?? "") + text);
  }
  const messages = [...streams.values()].flatMap(messagesIn);
  const mayWrite = messages
    .flatMap(({ result }) => result?.tools ?? [])
    .filter((tool) => tool.annotations?.readOnlyHint !== true)
    .map(({ name }) => name);
  const called = messages.filter(({ method }) => method === "tools/call");
  return [...new Set(called.map(({ params }) => params?.name))].filter((n) => mayWrite.includes(n));
}

const ending = ({ error }) => error?.code ?? "result";
const endings = (messages) =>
  messages
    .filter((message) => message.error !== undefined || message.result !== undefined)
    .map(ending);

/** Whether a repro's output ends as the trial did: the same status, and the same result or error. */
export function reproduces({ trial }, output) {
  const last = trial.at(-1);
  const got = output.replaceAll("\r", "");
  if (last.transport === "stdio") {
    if (last.exit !== undefined) return got.includes("The server has exited.");
    const wanted = endings(trial.flatMap(({ lines }) => lines).flatMap(messagesIn));
    const answers = messagesIn(got).filter(({ id }) => id !== "ready");
    return String(endings(answers)) === String(wanted);
  }
  if (!last.response) return !got.includes("HTTP/1.");
  const wanted = endings(messagesIn(last.response.body ?? ""));
  const seen = endings(messagesIn(got));
  return got.includes(`HTTP/1.1 ${last.response.status}`) && wanted.every((e) => seen.includes(e));
}
