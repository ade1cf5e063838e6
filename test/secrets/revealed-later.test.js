// A secret is also replaced ahead of the frame that shows it to be one.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { diffFiles, settle } from "../../src/index.ts";
import { fileOf, jsonLines } from "../support/captures.js";
import { scratch } from "../support/command.js";
import { Traffic } from "../support/traffic.js";

const TOKEN = "k7Qw2Zx9Lm4Rt8Vb";

function signIn(token) {
  const traffic = new Traffic();
  const session = traffic.http();
  const content = [{ type: "text", text: `Use ${token}` }];
  session.ask("tools/call", { name: "sign_in" }, { result: { content } });
  const headers = { Authorization: `Bearer ${token}` };
  const error = { code: -32603, message: "No." };
  session.ask("tools/call", { name: "find" }, { error }, { headers });
  return fileOf(jsonLines([traffic.header, ...traffic.frames]));
}

test("in what diff gives", async () => {
  const text = JSON.stringify(await diffFiles(signIn(TOKEN), signIn("other")));
  expect(text).toContain("Use <secret>");
  expect(text).not.toContain(TOKEN);
});

test("in the bundle of settle", async () => {
  const out = scratch();
  await settle(signIn(TOKEN), { out });
  const text = readdirSync(out).map((name) => readFileSync(join(out, name), "utf8"));
  expect(text.join()).toContain("Use REDACTED");
  expect(text.join()).not.toContain(TOKEN);
});
