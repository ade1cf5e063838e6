const head = (first, headers) => [first, ...headers.map((pair) => pair.join(": "))].join("\n");
const bytes = ({ text, base64 = "" }) => (text ? Buffer.from(text) : Buffer.from(base64, "base64"));

const WRITERS = {
  request: (frame) =>
    `${head(`${frame.method} ${new URL(frame.url).pathname}`, frame.headers)}\n\n${bytes(frame)}\n`,
  response: (frame) => `${head(`HTTP ${frame.status} ${frame.statusText}`, frame.headers)}\n\n`,
  data: bytes,
  stdin: (frame) => `${bytes(frame)}`.replace(/^(?=.)/gm, "> "),
  stdout: bytes,
  stderr: (frame) => `${bytes(frame)}`.replace(/^(?=.)/gm, "stderr "),
  eof: () => "\nEOF\n",
  exit: ({ code }) => `\nEXIT ${code}\n`,
  end: ({ how }) => `\nEND ${how}\n`,
};

/** Frames as plain texts to search: one for each HTTP exchange and each process. */
export function wireTexts(frames) {
  const channels = new Map();
  for (const frame of frames) {
    if (!channels.has(frame.channel)) channels.set(frame.channel, []);
    channels.get(frame.channel).push(Buffer.from(WRITERS[frame.kind]?.(frame) ?? ""));
  }
  return [...channels.values()].map((pieces) => Buffer.concat(pieces).toString());
}
