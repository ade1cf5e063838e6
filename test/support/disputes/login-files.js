// Plays a login dispute, and keeps its traffic through the recorder or as a HAR file.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { recordHttp } from "../../../src/record/proxy.ts";
import { settle } from "../../../src/settle/settle.ts";
import { scratch } from "../command.js";
import { harLog } from "../har-log.js";
import { useWithLogin } from "../oauth-client.js";
import { startProtected } from "../protected.js";

const tryIt = (...args) =>
  useWithLogin(...args).then(
    () => true,
    () => false,
  );

export async function recorded(url, quirks) {
  const file = join(scratch(), "login.jsonl");
  const proxy = await recordHttp({ url }, { out: file });
  const worked = await tryIt(proxy.url, quirks);
  await proxy.close();
  return { file, worked };
}

export async function har(url, quirks, keeps) {
  const file = join(scratch(), "login.har");
  const log = harLog(keeps);
  const worked = await tryIt(url, quirks, { send: log.send });
  writeFileSync(file, log.text());
  return { file, worked };
}

export const serve = ({ issuer, resource, layers } = {}) =>
  startProtected({ clientDocument: undefined, ...issuer }, { resource, layers: layers?.() });

export const partyIn = ({ settlement: { party, component } }) =>
  component ? `${party}/${component}` : party;

export async function expectRuling(capture, dispute) {
  const { file, worked } = await capture((await serve(dispute)).url, dispute.quirks);
  expect(worked).toBe(false);
  const out = join(scratch(), "bundle");
  const report = await settle(file, { out });
  const { ruling, failure } = report.settlement;
  expect([partyIn(report), failure?.kind], ruling).toEqual([dispute.party, "login"]);
  expect(ruling).toMatch(dispute.says);
  if (dispute.check) expect(report.results[0].check).toBe(dispute.check);
  expect(readFileSync(join(out, "exchanges.txt"), "utf8")).toContain("/.well-known/");
  if (dispute.repro) expect(existsSync(join(out, "repro.sh"))).toBe(true);
}
