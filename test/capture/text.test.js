import fc from "fast-check";
import { expect, test } from "vitest";
import { frameSchema } from "../../src/capture/frames.ts";
import { readPasted } from "../../src/capture/text/read.ts";
import { WitnessError } from "../../src/errors.ts";
import { exchangesIn } from "../support/captures.js";

const PING = '{"jsonrpc":"2.0","id":1,"method":"ping"}';
const PONG = '{"jsonrpc":"2.0","id":1,"result":{}}';
const REQUEST = `POST /mcp HTTP/1.1\nHost: h:1\nContent-Length: 40\n\n${PING}`;
const RESPONSE = `HTTP/1.1 200 OK\nContent-Type: application/json\n\n${PONG}`;
const RAW = `${REQUEST}\n\n${RESPONSE}\n`;
const VERBOSE = `*   Trying 127.0.0.1:1...
> POST /mcp HTTP/1.1
> Host: h:1
> Content-Length: 40
> 
} [40 bytes data]
< HTTP/1.1 200 OK
< Content-Type: application/json
< 
{ [36 bytes data]
${PONG}* Connection #0 to host h left intact
`;
const pasted = (text) => exchangesIn(readPasted("f.txt", text));
const answer = (rest) => pasted(`${REQUEST}\n\nHTTP/1.1 200 OK\n${rest}`)[0];

test.each(
  Object.entries({
    "raw text": RAW,
    CRLF: RAW.replaceAll("\n", "\r\n"),
    "a packet dump": REQUEST + RESPONSE,
    "indented text": RAW.replace(/^/gm, "    "),
    "a quoted email": RAW.replace(/^/gm, "> "),
    "a ticket": `We send:\n\`\`\`http\n${REQUEST}\n\`\`\`\nWe get:\n\`\`\`\n${RESPONSE}\n\`\`\`\nWhy?`,
    "prose after a body": `${REQUEST}\nand then\n${RESPONSE}\nAny ideas?`,
    "100 Continue": `${REQUEST}\n\nHTTP/1.1 100 Continue\n\n${RESPONSE}`,
    "curl -v": `me@box:~$ curl -sv http://h:1/mcp \\\n  -d '${PING}' 2>&1\n${VERBOSE}`,
    "curl -v with double quotes": `C:\\> curl.exe -v --json ${JSON.stringify(PING)} http://h:1/mcp\n${VERBOSE}`,
    "curl -i": `$ curl -i -XPOST http://h:1/mcp --data-raw '${PING}'\n${RESPONSE}%`,
  }),
)("reads %s", (_, text) => {
  expect(pasted(text)).toMatchObject([
    { method: "POST", url: "http://h:1/mcp", sent: PING, status: 200, body: PONG, how: "complete" },
  ]);
});

test("without the command, or with a body from a file, curl's request body is unknown", () => {
  expect(readPasted("f", VERBOSE).warnings[0]).toMatch(/Paste the command/);
  for (const command of [
    "",
    "curl -v http://h:1/mcp -d @body\n",
    'curl -v http://h:1/mcp -d "$BODY"\n',
  ]) {
    expect(pasted(command + VERBOSE)).toMatchObject([{ sent: undefined, body: PONG }]);
  }
});

test("a shortened body is unknown, but one whose length agrees is the peer's own", () => {
  expect(answer('Content-Length: 900\n\n{"jsonrpc":"2.0","result":{...}}')).toMatchObject({
    body: "",
    how: "unknown",
  });
  expect(answer('Content-Length: 6\n\n{"a":,')).toMatchObject({ body: '{"a":,', how: "complete" });
  expect(answer("Content-Length: 0\n\nThanks")).toMatchObject({ body: "", how: "complete" });
});

test("chunks are joined, and a stream gets back its last blank line", () => {
  const chunks = `a\n${PONG.slice(0, 10)}\n1a\n${PONG.slice(10)}\n0\n\n`;
  expect(answer(`Transfer-Encoding: chunked\n\n${chunks}`).body).toBe(PONG);
  const event = `event: message\ndata: ${PONG}\n\n`;
  const stream = "Content-Type: text/event-stream\nTransfer-Encoding: chunked\n\n";
  expect(answer(`${stream}${event.length.toString(16)}\n${event}\n0\n`).body).toBe(event);
  expect(answer(`${stream}${event.trim()}\nSee?`)).toMatchObject({ body: event, how: "unknown" });
});

test("trimmed headers and HTTP/2 prove nothing about what was sent", () => {
  const blind = (text) => readPasted("f", text).header.blind;
  expect(blind(RAW)).toEqual(["timing", "credentials"]);
  expect(blind(RAW.replace("Host: h:1\n", ""))).toContain("headers");
  expect(blind(RAW.replace("Host: h:1\n", "Host: h:1\n...\n"))).toContain("headers");
  expect(blind(RAW.replaceAll("HTTP/1.1", "HTTP/2"))).toContain("header-case");
});

test("any shuffle of such lines gives well-formed frames or a clear error", () => {
  const lines = [
    ...RAW.split("\n"),
    ...VERBOSE.split("\n"),
    "curl http://h -d '",
    "```",
    "5",
    "Transfer-Encoding: chunked",
  ];
  fc.assert(
    fc.property(
      fc.array(fc.oneof(fc.constantFrom(...lines), fc.string()), { maxLength: 40, size: "max" }),
      (chosen) => {
        try {
          for (const frame of readPasted("f", chosen.join("\n")).frames) frameSchema.parse(frame);
        } catch (error) {
          expect(error).toBeInstanceOf(WitnessError);
        }
      },
    ),
    { seed: 1, numRuns: 500 },
  );
});
