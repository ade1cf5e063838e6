// A published client's login fails behind a real proxy, and is recorded and settled.
import { join } from "node:path";
import { expect, test } from "vitest";
import { recordHttp } from "../../src/record/proxy.ts";
import { replay } from "../../src/replay/replay.ts";
import { exitCodeOf } from "../../src/results/summary.ts";
import { settle } from "../../src/settle/settle.ts";
import { root, run, scratch } from "../support/command.js";
import { startProtected } from "../support/protected.js";
import { behindNginx } from "../support/proxies.js";

const PUBLIC_NAME = "proxy_set_header Host $http_host;";

async function settled(settings, server) {
  const inner = await startProtected({}, server);
  const url = await behindNginx(inner.url, PUBLIC_NAME + settings);
  const [file, out] = [join(scratch(), "login.jsonl"), scratch()];
  const proxy = await recordHttp({ url }, { out: file });
  const client = join(root, "test/support/clients/logs-in.js");
  const { code } = await run(process.execPath, [client, "2", proxy.url]);
  await proxy.close();
  expect(code).toBe(1);
  return { ...(await settle(file, { out })).settlement, out, url, direct: inner.url };
}

test("nginx keeps the well-known paths, and the repro tells it from the server", async () => {
  const { party, ruling, out, url, direct } = await settled('if ($uri != "/mcp") { return 404; }');
  expect(party, ruling).toBe("intermediary");
  const repro = async (target) => (await run("sh", [join(out, "repro.sh"), target])).code;
  expect([await repro(url), await repro(direct)]).toEqual([1, 0]);
  const replayed = async (against) =>
    exitCodeOf(await replay([out], { against: { url: against } }));
  expect([await replayed(url), await replayed(direct)]).toEqual([1, 0]);
});

test("nginx drops the token, and the server is not blamed", async () => {
  const { party, ruling } = await settled('proxy_set_header Authorization "";');
  expect(party, ruling).toBe("undetermined");
  expect(ruling).toContain("nginx may not have passed it on");
});

test("the server refuses the token that nginx passes on", async () => {
  const { party, ruling } = await settled("", { resource: { introspect: () => undefined } });
  expect(party, ruling).toBe("server");
});
