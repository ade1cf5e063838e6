import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { frameSchema } from "../../src/capture/frames.ts";
import { readCapture } from "../../src/capture/open.ts";
import { exchangesIn } from "../support/captures.js";
import { witness } from "../support/command.js";
import { harDir } from "../support/outside.js";

test.each(readdirSync(harDir).filter((name) => name.endsWith("har")))(
  "%s opens, and holds no MCP",
  async (name) => {
    const capture = await readCapture(join(harDir, name));
    expect(capture.warnings).toEqual([]);
    for (const frame of capture.frames) frameSchema.parse(frame);
    const [{ url, status, headers }] = exchangesIn(capture);
    expect(url).toMatch(/^https?:\/\//);
    expect(status).toBeGreaterThanOrEqual(200);
    expect(headers.filter(([header]) => header.startsWith(":"))).toEqual([]);
    const { code, stdout, stderr } = await witness(["judge", join(harDir, name)]);
    expect(code).toBe(3);
    expect(stdout + stderr).toMatch(/no MCP traffic here/i);
  },
);
