import { join } from "node:path";
import { expect, test } from "vitest";
import { run } from "../support/command.js";
import { DISPUTES, settled } from "../support/disputes/cases.js";

const repro = (out, { url, command = [url] }) => run("sh", [join(out, "repro.sh"), ...command]);

test.for(DISPUTES)("repro.sh shows $name, until it is mended", async (dispute) => {
  const { out, against, mend } = await settled({
    ...dispute,
    stream: DISPUTES.indexOf(dispute) % 2 === 0,
  });
  expect(await repro(out, against)).toMatchObject({ code: 1 });
  expect(await repro(out, mend())).toMatchObject({ code: 0, stderr: "" });
});

test("repro.sh gives no verdict on a server that is not there", async () => {
  const { out, against, shop } = await settled(DISPUTES[0]);
  shop.close();
  expect(await repro(out, against)).toMatchObject({ code: 3 });
});
