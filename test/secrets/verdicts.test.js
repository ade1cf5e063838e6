// Redaction changes no verdict and no structure, even when a secret is a word or a number that the
// traffic also holds for another reason.
import fc from "fast-check";
import { expect, test } from "vitest";
import { redactFrames, redactorFor } from "../../src/capture/redact.ts";
import { messagesIn } from "../../src/wire/jsonrpc.ts";
import { notification, Traffic } from "../support/traffic.js";

/** A session that uses much of the protocol. With `faulty`, the server breaks several rules. */
function session(transport, revision, faulty) {
  const traffic = new Traffic();
  const server = { tools: {}, resources: {}, prompts: {} };
  const talk = traffic[transport](revision, { server });
  const cached = talk.modern ? { ttlMs: 300000, cacheScope: "private" } : {};
  const ask = (method, params, result, options) => talk.ask(method, params, { result }, options);
  const properties = { limit: { type: "integer" }, region: { type: "string", enum: ["europe"] } };
  const schema = { type: "object", properties, required: ["limit", "region"] };
  const data = { limit: faulty ? "128000" : 128000, region: "europe", key: "sk-4f9Qx72LmZ01pTbc" };
  const tool = { name: "search_orders", inputSchema: schema, outputSchema: schema };
  ask("tools/list", {}, { tools: [tool], nextCursor: "second-page", ...cached });
  ask("tools/list", { cursor: "second-page" }, { tools: faulty ? [tool] : [], ...cached });
  const progressToken = "progress-1";
  const before = (faulty ? [250000, 128000] : [128000, 250000]).map((progress) =>
    notification("notifications/progress", { progressToken, progress, total: 500000 }),
  );
  ask(
    "tools/call",
    { name: tool.name, arguments: data, _meta: { progressToken } },
    { content: [{ type: "text", text: JSON.stringify(data) }], structuredContent: data },
    { before },
  );
  const uri = "orders://archive/123456";
  ask("resources/list", {}, { resources: [{ uri, name: "archive", size: 128000 }], ...cached });
  const blob = faulty ? "not base64!" : "c2VjcmV0cw==";
  ask("resources/read", { uri }, { contents: [{ uri, mimeType: "text/plain", blob }], ...cached });
  const code = talk.modern ? -32602 : -32002;
  talk.ask("resources/read", { uri: "orders://absent" }, { error: { code, message: "Absent." } });
  return traffic;
}

const SESSIONS = ["http", "stdio"].flatMap((transport) =>
  ["2025-11-25", "2026-07-28"].flatMap((revision) =>
    [false, true].map((faulty) => [transport, revision, faulty]),
  ),
);

/** These judge the spelling of one value. Once it is replaced they may say nothing, and no more. */
const ON_A_REPLACED_VALUE =
  /^(skip|inconclusive) (resources\/uri-syntax|content\/base64|sessions\/id-\w+)$/;

const verdictsOf = (traffic) => traffic.judge().map(({ check, verdict }) => `${verdict} ${check}`);

/** Each message with its values replaced by their types. */
function structureOf(frames) {
  const typed = (_, value) => (typeof value === "object" ? value : typeof value);
  return frames
    .flatMap(({ text = "" }) => text.split("\n"))
    .flatMap((line) => messagesIn(line.replace(/^data: /, "")))
    .map(({ value }) => JSON.stringify(value, typed));
}

function redacted(traffic, secrets) {
  const env = Object.fromEntries(secrets.map((value, index) => [`PASSWORD_${index}`, value]));
  const frames = redactFrames(traffic.frames, redactorFor({ env }));
  return Object.assign(new Traffic(), { frames });
}

test.each(SESSIONS)("over %s in %s, faulty: %s", (transport, revision, faulty) => {
  const traffic = session(transport, revision, faulty);
  const [verdicts, structure] = [verdictsOf(traffic), structureOf(traffic.frames)];
  expect(verdicts.some((line) => line.startsWith("fail"))).toBe(faulty);

  const all = traffic.frames
    .flatMap(({ text = "", headers = [] }) => [text, ...headers.flat()])
    .join(" ");
  const words = [/[A-Za-z]{3,}|\d{3,}/g, /[\w./:=+-]{3,}/g].flatMap((word) => all.match(word));
  const slice = fc
    .tuple(fc.nat(all.length - 30), fc.integer({ min: 3, max: 30 }))
    .map(([from, length]) => all.slice(from, from + length));
  const secret = fc.oneof({ arbitrary: fc.constantFrom(...new Set(words)), weight: 4 }, slice);
  let changed = 0;
  fc.assert(
    fc.property(fc.array(secret, { minLength: 1, maxLength: 12, size: "max" }), (secrets) => {
      const after = redacted(traffic, secrets);
      if (/REDACTED|999000999/.test(JSON.stringify(after.frames))) changed++;
      expect(structureOf(after.frames)).toEqual(structure);
      expect(verdictsOf(after).filter((line) => !verdicts.includes(line))).toSatisfy((lines) =>
        lines.every((line) => ON_A_REPLACED_VALUE.test(line)),
      );
    }),
    { seed: 12, numRuns: 40 },
  );
  expect(changed).toBeGreaterThan(5);
});

test("a limit and a word in the environment leave the messages readable", () => {
  const traffic = session("stdio", "2025-11-25", false);
  const env = { TOKEN_LIMIT: "128000", DB_PASSWORD: "server" };
  const text = JSON.stringify(redactFrames(traffic.frames, redactorFor({ env })));
  expect(text).toContain('\\"limit\\":128000');
  expect(text).toContain("serverInfo");
});
