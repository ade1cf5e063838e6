import { expect, test } from "vitest";
import { withHost } from "../hosts/with-host.js";
import { witness } from "../support/command.js";
import { fixedServer } from "../support/fixed-server.js";

const plain = (name, properties = {}) => ({ name, inputSchema: { type: "object", properties } });

test("settle --host finds the schema for which a host drops every tool and exits with 0", async () => {
  const { url } = await fixedServer({ tools: [plain("one"), plain("other", { any: true })] });
  const { env, leftovers } = withHost("works");
  const flags = ["--against", url, "--repeat", "1", "--timeout", "60", "--format", "json"];
  const { stdout } = await witness(["settle", "--host", "opencode", ...flags], { env });
  const { settlement } = JSON.parse(stdout);
  expect(settlement.ruling).toContain("none of the server's tools");
  expect(JSON.stringify(settlement.differences)).toContain("any");
  expect(leftovers()).toEqual([]);
});
