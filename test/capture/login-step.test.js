import { expect, test } from "vitest";
import { readLoginStep } from "../../src/capture/transcript/login-step.ts";

const BACK = "http://127.0.0.1/callback";
const url = `http://127.0.0.1/authorize?redirect_uri=${BACK}`;
const to = (location) => ({ status: 302, headers: [["Location", location]] });

test.for([
  ["token", { status: 200, body: '{"access_token":"a"}' }, "ok", undefined],
  ["token", { status: 200, body: "{}" }, "malformed", "The answer has no access_token"],
  ["token", { status: 200, body: "<p>" }, "malformed", "The answer is no JSON object"],
  ["token", { status: 200 }, "unknown", undefined],
  ["token", { status: 200, body: '{"error":"no"}' }, "refused", '200 "no"'],
  [
    "refresh",
    { status: 400, body: '{"error":"no","error_description":"Old."}' },
    "refused",
    '400 "no" ("Old.")',
  ],
  ["registration", { status: 403, body: "Forbidden" }, "refused", "403"],
  ["authorization", to(`${BACK}?code=c`), "ok", undefined],
  ["authorization", to(`${BACK}?error=access_denied`), "refused", '"access_denied"'],
  ["authorization", to("/login"), "pending", undefined],
  ["authorization", undefined, "unknown", undefined],
])("%s answered with %j is %s", ([step, response, outcome, error]) => {
  const reading = readLoginStep(step, {
    request: { method: "GET", url, headers: [] },
    response: response && { headers: [], ...response },
    ending: "complete",
  });
  expect([reading.outcome, reading.error]).toEqual([outcome, error]);
});
